"""Bet on the sign of one signal each day, and score the bets."""

import csv
import json
import os
import sys

signal = sys.argv[1]
with open(os.environ.get("PROCTOR_HOLDOUT", "past.csv")) as table:
    days = list(csv.DictReader(table))
gains = [float(day["move"]) * (1 if float(day[signal]) > 0 else -1) for day in days]

with open("scores.csv", "w") as scores:
    scores.write("day,gain\n")
    scores.writelines(f"{day['day']},{gain}\n" for day, gain in zip(days, gains, strict=True))
with open("metrics.json", "w") as metrics:
    json.dump({"gain": sum(gains) / len(gains), "n": len(gains)}, metrics)
