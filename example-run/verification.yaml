assumptions:
  - assumption: The arms are paired fairly.
    holds: true
    basis: code/run.py gives both arms the same samples for each seed.
  - assumption: The seeds are independent cases.
    holds: true
    basis: Each seed starts its own generator, though all draw from one population.
limitations: ["One population, one sample size and one kind of outlier were tried."]
