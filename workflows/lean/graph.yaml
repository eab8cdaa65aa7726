# The lean workflow: plan, implement, experiment, write.
# Edges follow from needs, produces and after. A unit with a role is done by one provider call,
# or by hand followed by `proctor seal`. A unit with `run` is done only by proctor.
format: 1

artifacts:
  plan:
    path: plan.yaml
    schema: schemas/plan.schema.json
    description: What will be run and how it will be judged, fixed before any result exists.
  code:
    path: code/
    description: The experiment. Its entry script is code/run.py.
  results:
    path: results/rows.csv
    rows: schemas/row.schema.json
    description: One row for each arm, seed and condition of the plan, failed runs included.
  paper:
    path: paper.md
    description: The report, in Markdown.

units:
  plan:
    role: planning
    needs: [study]
    produces: [plan]
    description: Turn the study's question into one small experiment that could refute an answer.
  implement:
    role: execution
    needs: [plan]
    after: [protocol]
    produces: [code]
    description: Write the code that carries out the plan.
  experiment:
    run: [python3, code/run.py]
    needs: [plan, code]
    produces: [results]
    timeout: 2h
  write:
    role: synthesis
    needs: [study, plan, results]
    produces: [paper]
    description: Report what was planned, what was found, and what that does and does not show.
