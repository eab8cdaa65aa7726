"""Estimate the population's mean from small samples, with and without trimming."""

import csv
import json
import math
import random
from pathlib import Path
from statistics import fmean

SAMPLES, SIZE, CUT = 300, 25, 5

grid = json.loads(Path("protocol.json").read_text())["grid"]
population = [float(line) for line in Path("data/population.csv").read_text().split()[1:]]
truth = fmean(population)


def draw(noise: str, generator: random.Random) -> float:
    value = population[int(generator.random() * len(population))]
    return value * 10 if noise == "contaminated" and generator.random() < 0.1 else value


def estimate(arm: str, sample: list[float]) -> float:
    return fmean(sorted(sample)[CUT:-CUT] if arm == "trimmed" else sample)


with open("results/rows.csv", "w", newline="") as file:
    rows = csv.writer(file, lineterminator="\n")
    rows.writerow(["arm", "noise", "seed", "rmse"])
    for noise in grid["conditions"]["noise"]:
        for seed in grid["seeds"]:
            generator = random.Random(seed)
            samples = [[draw(noise, generator) for _ in range(SIZE)] for _ in range(SAMPLES)]
            for arm in grid["arms"]:
                rmse = math.sqrt(fmean((estimate(arm, s) - truth) ** 2 for s in samples))
                rows.writerow([arm, noise, seed, f"{rmse:.6f}"])
