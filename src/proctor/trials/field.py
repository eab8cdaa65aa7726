"""A trial beside the others that were scored on as many cases. It describes, and gates nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from proctor.ledger.events import Plan
from proctor.stats.selection import confidence_p, overfitting

MOST_TRIALS = 200


@dataclass(frozen=True)
class Field:
    compared: int
    confidence_set: list[str]
    overfitting: float | None


def field_of(plan: Plan, scores: Mapping[str, Sequence[float]]) -> Field:
    matrix = np.array(list(scores.values())).T
    matrix /= np.abs(matrix).max() or 1.0
    p_values = confidence_p(matrix, ordered=plan.cases == "ordered")
    kept = [name for name, p in zip(scores, p_values, strict=True) if p >= plan.alpha]
    return Field(len(scores), kept, overfitting(matrix))
