"""Estimate the centre of noisy samples in three ways, and write results/errors.csv."""

import csv
import math
import random
import statistics
from pathlib import Path

SIZE, REPEATS, SEEDS = 41, 200, range(1, 6)


def trimmed_mean(sample: list[float]) -> float:
    cut = len(sample) // 5
    return statistics.fmean(sorted(sample)[cut:-cut])


def draw(noise: str, generator: random.Random) -> float:
    spread = 10 if noise == "contaminated" and generator.random() < 0.1 else 1
    return generator.gauss(0, spread)


ESTIMATORS = {"mean": statistics.fmean, "median": statistics.median, "trimmed": trimmed_mean}

with (Path(__file__).parent / "results" / "errors.csv").open("w", newline="") as file:
    rows = csv.writer(file, lineterminator="\n")
    rows.writerow(["noise", "estimator", "seed", "rmse"])
    for noise in ("gaussian", "contaminated"):
        for name, estimate in ESTIMATORS.items():
            for seed in SEEDS:
                generator = random.Random(seed)
                samples = ([draw(noise, generator) for _ in range(SIZE)] for _ in range(REPEATS))
                rmse = math.sqrt(statistics.fmean(estimate(sample) ** 2 for sample in samples))
                rows.writerow([noise, name, seed, f"{rmse:.6f}"])
