"""Error control over many tests, under any dependence between them."""

import math
from collections.abc import Sequence

EULER = 0.5772156649015329


def harmonic(count: int) -> float:
    if count > 200:
        return math.log(count) + EULER + 1 / (2 * count) - 1 / (12 * count**2)
    return math.fsum(1 / k for k in range(1, count + 1))


def level(rule: str, alpha: float, budget: int | None, turn: int, discoveries: int) -> float:
    """Alpha spending, or the reshaped LOND of Xu and Ramdas (2024). Turns count from 1."""
    weight = (turn <= budget) / budget if budget else 1 / (turn * (turn + 1))
    return alpha * weight * ((discoveries + 1) / harmonic(turn) if rule == "lond" else 1)


def benjamini_yekutieli(p_values: Sequence[float], tests: int) -> list[float]:
    """Adjusted p-values. The tests beyond those given count with p = 1."""
    adjusted, ceiling, factor = [1.0] * len(p_values), 1.0, tests * harmonic(tests)
    ranked = sorted(range(len(p_values)), key=p_values.__getitem__)
    for rank, index in reversed(list(enumerate(ranked, 1))):
        adjusted[index] = ceiling = min(ceiling, factor * p_values[index] / rank)
    return adjusted
