# The full workflow: twelve units in five stages.
# A unit with a role is done by one provider call, or by hand followed by `proctor seal`.
# A unit with `run` or `use` is done only by proctor.
format: 1

artifacts:
  sources: {path: sources.yaml, schema: schemas/sources.schema.json}
  texts:
    path: sources/
    description: A copy of each source that is quoted, as text, Markdown, HTML or PDF.
  evidence: {path: evidence.yaml, schema: schemas/evidence.schema.json}
  hypotheses: {path: hypotheses.yaml, schema: schemas/hypotheses.schema.json}
  design: {path: design.yaml, schema: schemas/design.schema.json}
  protocol: {path: protocol.json, schema: schemas/protocol.schema.json}
  code:
    path: code/
    description: The experiment. Its entry script is code/run.py, which reads protocol.json and data/.
  environment:
    path: environment.txt
    description: The Python version, and each library that the code needs at its exact version.
  data:
    path: data/
    description: What the experiment reads; for a simulation, its parameters. The run must fail without it.
  results:
    path: results/rows.csv
    rows: schemas/run.schema.json
    description: One row for each seed, arm and condition of the protocol, with a column for each outcome.
  reproduction: {path: analysis/reproduction.json, schema: schemas/reproduction.schema.json}
  estimates: {path: analysis/estimates.json, schema: schemas/estimates.schema.json}
  verification: {path: verification.yaml, schema: schemas/verification.schema.json}
  figures: {path: figures.yaml, schema: schemas/figures.schema.json}
  pictures:
    path: figures/
    description: The figures themselves, as SVG, PNG or PDF.
  paper:
    path: paper.md
    description: >-
      The manuscript, in Markdown. Cite a source as [@id]. Show a figure as ![its caption](its file),
      and refer to it as Figure N.
  claims: {path: claims.yaml, schema: schemas/claims.schema.json}

units:
  # Retrieve
  search:
    role: retrieval
    needs: [study]
    after: [scope]
    produces: [sources, texts]
    requires: [web]
    description: Search the literature on the study's question, and store what you will quote.
  evidence:
    role: retrieval
    needs: [study, sources, texts]
    produces: [evidence]
    description: Quote what the sources say about the question, for and against.

  # Plan
  hypotheses:
    role: planning
    needs: [study, evidence]
    after: [coverage]
    produces: [hypotheses]
    description: State the predictions that this study will test.
  design:
    role: planning
    needs: [study, hypotheses]
    after: [hypotheses]
    produces: [design]
    description: Design experiments that together test every hypothesis.
  protocol:
    role: planning
    needs: [study, hypotheses, design]
    after: [design]
    produces: [protocol]
    description: Fix the grid of runs, the outcomes and every comparison. Use at least five seeds.

  # Execute
  implement:
    role: execution
    needs: [study, design, protocol]
    after: [protocol]
    produces: [code, environment, data]
    description: Write the code that carries out the protocol, with its environment and its data.
  experiment:
    run: [python3, code/run.py]
    needs: [protocol, code, environment, data]
    produces: [results]
    timeout: 2h

  # Verify
  reproduction:
    use: {reproduce: {results: results, without: [data]}}
    needs: [results]
    produces: [reproduction]
  statistics:
    use: {statistics: {protocol: protocol, results: results}}
    needs: [protocol, results]
    after: [integrity]
    produces: [estimates]
  verification:
    role: verification
    needs: [study, design, protocol, code, results, reproduction, estimates]
    produces: [verification]
    description: Test the assumptions behind the estimates, and list what limits them.

  # Write
  figures:
    role: synthesis
    needs: [protocol, results, estimates]
    after: [statistics]
    produces: [figures, pictures]
    description: Draw the figures from the results and the estimates, with a program.
  write:
    role: synthesis
    needs: [study, sources, evidence, hypotheses, design, protocol, results, estimates, verification, figures, pictures]
    produces: [paper, claims]
    description: Write the manuscript, and map each of its claims to its evidence.
