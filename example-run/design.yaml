experiments:
  - hypotheses: [h1, h2]
    method: >-
      For each seed, draw 300 samples of 25 values from data/population.csv. Under contaminated noise,
      each value is multiplied by 10 with probability 0.1. Both arms estimate the population's mean
      from the same samples; the trimmed arm first drops the 5 highest and 5 lowest values.
    threats: [One population and one kind of outlier are tried.]
