"""Choosing among runs. Scores are a matrix with a row for each case and a column for each run."""

from itertools import combinations

import numpy as np

from proctor.stats.mean_test import Vector
from proctor.stats.resampling import block_length, resamples

BLOCKS = 10


def _sharpes(rows: Vector) -> Vector:
    return np.asarray(rows.mean(axis=0) / np.maximum(rows.std(axis=0, ddof=1), 1e-150))


def overfitting(scores: Vector) -> float | None:
    """How often the best run of one half is below the median in the other (Bailey et al. 2017)."""
    cases, runs = scores.shape
    if runs < 2 or cases < BLOCKS:
        return None
    blocks, shares = scores[cases % BLOCKS :].reshape(BLOCKS, -1, runs), []
    for half in combinations(range(BLOCKS), BLOCKS // 2):
        chosen = np.isin(range(BLOCKS), half)
        inside, outside = (_sharpes(blocks[side].reshape(-1, runs)) for side in (chosen, ~chosen))
        lead = np.sign(outside[inside.argmax()] - outside).sum()
        shares.append((1 - np.sign(lead)) / 2)
    return float(np.mean(shares))


def confidence_p(scores: Vector, *, ordered: bool, draws: int = 1000) -> list[float]:
    """Each run's p-value for the model confidence set (Hansen, Lunde and Nason 2011)."""
    distinct, twin = np.unique(scores, axis=1, return_inverse=True)
    means = distinct.mean(axis=0)
    gaps = distinct - distinct[:, [means.argmax()]]
    block = round(max(map(block_length, gaps.T))) if ordered else 1
    noise = np.array([distinct[r].mean(axis=0) for r in resamples(len(scores), block, draws)])
    noise -= means
    spreads = np.array([np.sqrt(np.mean((noise.T - own) ** 2, axis=1)) for own in noise.T])
    spreads = np.maximum(spreads, 1e-12 * (np.abs(distinct).max() or 1.0))
    behind = (means[None, :] - means[:, None]) / spreads
    left, removed = list(range(len(means))), []
    while len(left) > 1:
        worst = behind[np.ix_(left, left)].max(axis=1)
        removed.append((left.pop(int(worst.argmax())), worst.max()))
    # The sets are nested, so the widest gap of each draw is built up from the smallest set.
    widest, raw = np.zeros(draws), {}
    for run, statistic in reversed(removed):
        pairs = np.abs(noise[:, left] - noise[:, [run]]) / spreads[run, left]
        widest = np.maximum(widest, pairs.max(axis=1))
        raw[run] = float(np.mean(widest > statistic))
        left.append(run)
    p_values, highest = [1.0] * len(means), 0.0
    for run, _ in removed:
        p_values[run] = highest = max(highest, raw[run])
    return [p_values[index] for index in twin.ravel()]
