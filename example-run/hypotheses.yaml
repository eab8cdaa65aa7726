hypotheses:
  - id: h1
    statement: With outliers, the trimmed mean has a lower RMSE than the mean.
    refuted_if: The interval of the difference does not lie below zero.
    evidence: [e1]
  - id: h2
    statement: On clean data, trimming changes the RMSE by less than 0.005.
    refuted_if: The interval of the difference reaches beyond 0.005 on either side.
    evidence: [e2]
