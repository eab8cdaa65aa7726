figures:
  - {file: figures/differences.svg, caption: "Trimmed less untrimmed RMSE, with its interval."}
