"""The power of a planned test, from an effect that is shrunk for having been picked."""

from collections.abc import Sequence

from proctor.stats.distributions import noncentral_t_probability, t_quantile


def shrinkage(t_values: Sequence[float]) -> float:
    """The James-Stein factor over all tests so far. Fewer than three are not shrunk."""
    if len(t_values) < 3:
        return 1.0
    total = sum(t * t for t in t_values)
    return max(0.0, 1 - (len(t_values) - 2) / total) if total else 0.0


def power(effect: float, freedom: float, level: float) -> float:
    """`effect` is in standard errors."""
    if level <= 0:
        return 0.0
    return 1 - noncentral_t_probability(-t_quantile(level, freedom), freedom, effect)
