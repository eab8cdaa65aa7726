evidence:
  - id: e1
    source: outliers
    quote: One value far from the rest can move the mean of a sample by any amount.
    locator: section Sensitivity
    shows: The mean is fragile under outliers.
  - id: e2
    source: efficiency
    quote: Trimming throws information away when no value is an outlier.
    locator: line 7
    shows: Trimming may have a cost on clean data.
