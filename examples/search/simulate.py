"""Write two years of made-up days. Only `tide` says anything about the day's move."""

import random

random.seed(7)
for name, first in (("past.csv", 1), ("future.csv", 366)):
    with open(name, "w") as table:
        table.write("day,moon,tide,move\n")
        for day in range(first, first + 365):
            moon, tide, noise = (random.gauss(0, 1) for _ in range(3))
            table.write(f"{day},{moon:.3f},{tide:.3f},{0.5 * tide + noise:.3f}\n")
