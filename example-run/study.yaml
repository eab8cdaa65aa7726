question: Does trimming a sample protect its mean from outliers at no cost on clean data?
responsible: the example's build script
workflow: full
notice: >-
  Scripted example: its agent steps, reviews and decisions were played by a script, and no person or
  model made them. The experiment and every check are real.
scope: {in: [the mean, the trimmed mean], out: [other robust estimators]}
constraints: [the standard library only]
metric: rmse
direction: lower
baseline: untrimmed
minimum_evidence: 10
forbidden_shortcuts: [choosing the share to trim after seeing results]
ceiling: reproduced
