"""Tail probabilities of the usual test statistics. SciPy loads only when one is asked for."""

import math
from collections.abc import Sequence


def p_value(test: str, statistic: float, freedom: Sequence[float]) -> float:
    """Two-sided for t, r and z; the upper tail for F and chi2."""
    from scipy import special

    statistic = abs(statistic)
    match test:
        case "z":
            return math.erfc(statistic / math.sqrt(2))
        case "t":
            return float(2 * special.stdtr(freedom[0], -statistic))
        case "r":
            if statistic >= 1:
                return 0.0
            return p_value("t", statistic * math.sqrt(freedom[0] / (1 - statistic**2)), freedom)
        case "F":
            return float(special.fdtrc(freedom[0], freedom[1], statistic))
    return float(special.chdtrc(freedom[0], statistic))


def t_quantile(probability: float, freedom: float) -> float:
    from scipy import special

    return float(special.stdtrit(freedom, probability))


def t_probability(statistic: float, freedom: float) -> float:
    from scipy import special

    return float(special.stdtr(freedom, statistic))
