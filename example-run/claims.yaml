claims:
  - id: c1
    text: Under contaminated noise, trimming lowers the RMSE by 0.421 (95% CI of the difference [-0.440, -0.402]).
    level: reproduced
    comparisons: {contaminated: better}
  - id: c2
    text: Under clean noise, trimming raises the RMSE by 0.014 (95% CI of the difference [0.011, 0.017]).
    level: reproduced
    comparisons: {clean: worse}
  - id: c3
    text: A single outlier can move a mean by any amount
    level: descriptive
    evidence: [e1]
