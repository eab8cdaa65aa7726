# The gates of the lean workflow. Before the first run or decision, edit freely and run
# `proctor init`; after that, a change needs `proctor amend`.
format: 1

limits:
  provider_timeout: 30m
  # usd_per_day: 20   # also usd_per_study, and the same for tokens and calls

gates:
  protocol:
    kind: human
    description: Fixes the plan before any code is written or run.
    inputs: [plan]
    freezes: [plan]
    checks:
      - assert: {artifact: plan, pointer: /seeds, min_items: 5}
    questions:
      - The plan can answer the study's question, and could come out against the hypothesis
      - The metric, seeds and stopping rule are fixed before any run
    revise: {budget: 3, to: {default: plan}}

  claims:
    kind: challenge
    description: Holds the paper against the plan, the code and the results.
    role: reviewer
    after: [protocol]
    inputs: [plan, code, results, paper]
    checks:
      - grid: {protocol: plan, results: results}
      - numbers: {manuscript: paper, results: [results]}
    questions:
      - The code carries out the plan, and computes its results instead of stating them
      - Failed runs, if there are any, are reported in the paper
      - Every claim and number in the paper follows from the results
    separation: {required: context, preferred: provider}
    revise: {budget: 3, to: {default: write, code_defect: implement, plan_defect: plan}}

  release:
    kind: release
    description: The responsible person's decision to let the paper out.
    after: [claims]
    inputs: [plan, results, paper]
    questions:
      - I have read the paper and the findings above, and I stand behind its claims
    revise: {budget: 3, to: {default: write, narrow: write}}
