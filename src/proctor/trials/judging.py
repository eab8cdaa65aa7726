"""From the files that a trial wrote to its judgement."""

import math
from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

from proctor.errors import Unreadable
from proctor.files import tables
from proctor.files.documents import DOCUMENT_LIMIT, parse_document, read_limited
from proctor.files.layout import METRICS, SCORES
from proctor.findings import listed
from proctor.ledger.events import Judgement, Measured, Plan
from proctor.trials.criteria import parse_criterion

RECOMPUTED = ("n", "mean", "p", "lower_bound", "sharpe")
"""What a criterion can name as `scores.NAME`."""


def read_scores(path: str, name: str, column: str) -> list[float]:
    """A case with no score is refused: leaving it out could hide a loss."""
    scores: list[float] = []
    lines: list[int] = []
    for line, row in tables.read_rows(Path(path), name, tables.Columns([column])):
        if column not in row:
            fix = f"Its columns are {listed(row)}."
            raise Unreadable(name, f"no column is named `{column}`", fix, line)
        if type(row[column]) not in (int, float):
            message = f"`{column}` is {row[column] or 'missing'} here, and not a finite number"
            raise Unreadable(name, message, "Give every case a score.", line, "not-finite")
        scores.append(float(row[column]))
        lines += [line] * (len(row) == 1)
    steps = {later - earlier: earlier + 1 for earlier, later in pairwise(lines)}
    if len(steps) > 1:
        message = "in a table of one column, an empty row may be a missing score"
        raise Unreadable(
            name,
            message,
            "Give every case a score, or add a column of ids.",
            steps[max(steps)],
            "not-finite",
        )
    return scores


def read_metrics(path: str, name: str) -> dict[str, float]:
    """Nested keys are joined by points."""
    value = parse_document(read_limited(Path(path), name, DOCUMENT_LIMIT), name, finite=False).value
    if not isinstance(value, dict):
        raise Unreadable(name, "it is not a JSON object", 'Write {"metric": number, ...}.')
    return dict(_flat(value, ""))


def _flat(value: dict[str, Any], prefix: str) -> Iterator[tuple[str, float]]:
    for key, inner in value.items():
        if isinstance(inner, dict):
            yield from _flat(inner, f"{prefix}{key}.")
        elif isinstance(inner, int | float) and abs(inner) < 1e308:
            yield f"{prefix}{key}", float(inner)


def recomputed(scores: Measured) -> dict[str, float]:
    values = {f"scores.{key}": getattr(scores, key) for key in RECOMPUTED}
    return {name: float(value) for name, value in values.items() if value is not None and scores.n}


def judge(
    plan: Plan, criterion: str, files: Mapping[str, str], folder: str, *, holdout: bool = False
) -> Judgement:
    """`files` gives the path of each file by its name, which starts with `folder`."""
    from proctor.stats.mean_test import mean_test

    metrics_file, scores_file = f"{folder}{METRICS}", f"{folder}{SCORES}"
    scores = Measured(note=f"the trial wrote no {SCORES}")
    if scores_file in files:
        values = read_scores(files[scores_file], scores_file, plan.score)
        scores = Measured(**mean_test(values, plan.cases)._asdict())
    written = read_metrics(files[metrics_file], metrics_file)
    metrics = {k: v for k, v in written.items() if not k.startswith("scores.")} | recomputed(scores)
    parsed = parse_criterion(criterion)
    unmet = list(parsed.unmet(metrics))
    for scenario in plan.scenarios:
        own = {n: written.get(f"scenarios.{scenario}.{n}") for n in parsed.metrics}
        stressed = {n: value for n, value in own.items() if value is not None} | recomputed(scores)
        unmet += [f"in the scenario `{scenario}`, {why}" for why in parsed.unmet(stressed)]
    if holdout and scores.p > plan.alpha:
        unmet.append(f"p is {scores.p:.3g} on the holdout, above {plan.alpha:g}")
    used = {name: metrics[name] for name in (*parsed.metrics, plan.best_by) if name in metrics}
    return Judgement(unmet=tuple(dict.fromkeys(unmet)), metrics=used, scores=scores)


def differences(recorded: Judgement, true: Judgement) -> Iterator[str]:
    """Another platform's last digits are no difference."""
    if bool(recorded.unmet) != bool(true.unmet):
        yield f"its files make it a {'fail' if true.unmet else 'pass'}"
    said, right = (j.metrics | j.scores.model_dump(exclude={"note"}) for j in (recorded, true))
    for key in said | right:
        old, new = said.get(key), right.get(key)
        if old != new and (old is None or new is None or not _close(old, new)):
            yield f"{key} is recorded as {old}, and its files give {new}"


def _close(old: float, new: float) -> bool:
    return math.isclose(old, new, rel_tol=1e-6, abs_tol=1e-12)
