# The ten gates of the full workflow. Before the first run or decision, edit freely and run
# `proctor init`; after that, a change needs `proctor amend`.
format: 1

limits:
  provider_timeout: 30m
  # usd_per_day: 20   # also usd_per_study, and the same for tokens and calls

gates:
  scope:
    kind: human
    inputs: [study]
    questions:
      - The question, scope and constraints are the ones I mean
      - Any ethics review and data rules that apply are in place

  sources:
    kind: challenge
    inputs: [study, sources, texts, evidence]
    checks:
      - sources: {sources: sources}
      - quotes: {quotes: evidence, sources: sources, texts: texts}
    questions:
      - Each stored text is the source that it is said to be
      - Each quote, read in its context, shows what it is said to show
    separation: &apart {required: context, preferred: provider}
    revise: {budget: 3, to: {default: evidence, evidence_gap: search}}

  coverage:
    kind: human
    after: [sources]
    inputs: [sources, evidence]
    questions: ["The search covers the work that I know to matter, and the evidence against"]
    revise: {budget: 3, to: {default: search, evidence_gap: search}}

  hypotheses:
    kind: human
    inputs: [hypotheses]
    checks:
      - links:
          from: {artifact: hypotheses, pointer: /hypotheses/*/evidence/*}
          to: {artifact: evidence, pointer: /evidence/*/id}
    questions: ["Each hypothesis is worth testing, and could be refuted"]
    revise: {budget: 3, to: {default: hypotheses, hypothesis_defect: hypotheses, evidence_gap: search}}

  design:
    kind: challenge
    inputs: [study, hypotheses, design]
    checks:
      - links:
          from: {artifact: design, pointer: /experiments/*/hypotheses/*}
          to: {artifact: hypotheses, pointer: /hypotheses/*/id}
          every: true
    questions:
      - Each experiment could refute its hypotheses, against a fair baseline
      - The design takes none of the brief's forbidden shortcuts
    separation: *apart
    revise: {budget: 3, to: {default: design, plan_defect: design, hypothesis_defect: hypotheses}}

  protocol:
    kind: human
    inputs: [hypotheses, protocol]
    freezes: [hypotheses, protocol]
    checks:
      - protocol: {protocol: protocol}
      - links:
          from: {artifact: protocol, pointer: /comparisons/*/hypothesis}
          to: {artifact: hypotheses, pointer: /hypotheses/*/id}
          every: true
    questions: ["The grid, the comparisons and the stopping rule are fixed before any run"]
    revise: {budget: 3, to: {default: protocol, plan_defect: protocol, hypothesis_defect: hypotheses}}

  integrity:
    kind: challenge
    inputs: [study, design, protocol, code, environment, data, results, reproduction]
    checks:
      - grid: {protocol: protocol, results: results}
      - reproduced: {results: results, without: [data]}
    questions:
      - The code carries out the design, and computes its results from the data
      - Nothing leaks from test data into training, and no forbidden shortcut is taken
    separation: *apart
    revise: {budget: 3, to: {default: implement, code_defect: implement, plan_defect: protocol}}

  statistics:
    kind: challenge
    inputs: [protocol, results, estimates, verification]
    checks:
      - estimates: {protocol: protocol, results: results, estimates: estimates}
    questions: ["The assumptions that the estimates need were examined, and any that fails is admitted"]
    separation: *apart
    revise: {budget: 3, to: {default: verification, assumption_violated: protocol, code_defect: implement}}

  claims:
    kind: challenge
    inputs: [study, evidence, protocol, results, estimates, verification, figures, pictures, paper, claims]
    checks:
      - numbers: {manuscript: paper, results: [estimates, results]}
      - citations: {manuscript: paper, sources: sources}
      - figures: {figures: figures, files: pictures, manuscript: paper, data: [results]}
      - claims: {claims: claims, manuscript: paper, protocol: protocol, results: results, quotes: evidence}
    questions:
      - The claim map holds every claim that the manuscript makes
      - Each figure shows what its caption says
      - The limitations that the verification lists are admitted
    separation: *apart
    revise: {budget: 3, to: {default: write, claim_gap: write, figure_defect: figures, evidence_gap: search}}

  release:
    kind: release
    after: [claims]
    inputs: [protocol, results, estimates, paper, claims]
    questions: ["I have read the paper and the findings above, and I stand behind its claims"]
    revise: {budget: 3, to: {default: write, claim_gap: write, narrow: write}}
