"""Words, reduced so that `best_val_loss` in a file meets "validation losses" in a sentence."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

_WORD = re.compile(
    r"(?<![^\W_])[fF]1(?!\d)|\d+(?:\.\d+)?(?:[eE]-\d+)?|[A-Z]{2,}s\b|[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+"
)
_SAME = {
    "accuracy": "acc accuracies accurate",
    "validation": "val valid dev",
    "evaluation": "eval",
    "train": "training trained",
    "test": "testing",
    "mean": "avg average averaged",
    "sd": "std stdev stddev deviation σ",
    "se": "stderr sem",
    "error": "err",
    "time": "runtime duration elapsed",
    "second": "sec",
    "perplexity": "ppl",
    "correlation": "corr",
    "parameter": "param",
    "iteration": "iter",
    "memory": "mem",
    "precision": "prec",
    "baseline": "base",
    "our": "ours proposed",
    "no": "without",
    "count": "num n number",
    "percent": "pct percentage",
    "p": "pval pvalue",
    "delta": "δ diff difference",
    "loss": "losses",
    "control": "ctrl",
    "operation": "ops",
    "lambda": "λ",
    "alpha": "α",
    "beta": "β",
}
_CANONICAL = {form: word for word, forms in _SAME.items() for form in forms.split()}

ENDS = {
    "low": frozenset(["low", "lower", "lo", "lb", "lcl", "2.5"]),
    "high": frozenset(["high", "upper", "hi", "ub", "ucl", "97.5"]),
}
MEANS = frozenset(["mean"])
SPREADS = frozenset(["sd", "se", "ci", "spread", "margin", "uncertainty", "iqr", "mad"])
WEAK = (
    frozenset(
        [
            "a",
            "an",
            "the",
            "of",
            "to",
            "in",
            "on",
            "at",
            "by",
            "for",
            "and",
            "or",
            "with",
            "per",
            "vs",
            "is",
            "all",
            "best",
            "final",
            "last",
            "total",
            "overall",
            "result",
            "metric",
            "value",
            "score",
            "data",
            "dataset",
            "info",
            "dict",
            "model",
            "method",
            "summary",
            "output",
            "experiment",
            "performance",
            "json",
            "jsonl",
            "csv",
            "tsv",
            "yaml",
            "yml",
            "column",
            "log",
            "stat",
            "median",
        ]
    )
    | MEANS
    | SPREADS
)
"""Words that files and sentences use too freely for them to tell two values apart."""

LOWER_IS_BETTER = frozenset(
    [
        "loss",
        "error",
        "divergence",
        "time",
        "latency",
        "perplexity",
        "mse",
        "rmse",
        "mae",
        "mape",
        "nll",
        "wer",
        "cer",
        "fid",
        "ece",
        "regret",
        "cost",
        "memory",
        "kl",
        "distance",
        "bpc",
    ]
)
HIGHER_IS_BETTER = frozenset(
    [
        "accuracy",
        "precision",
        "recall",
        "auc",
        "auroc",
        "auprc",
        "bleu",
        "rouge",
        "throughput",
        "reward",
        "psnr",
        "ssim",
        "iou",
        "dice",
        "ndcg",
        "mrr",
        "sensitivity",
        "specificity",
        "speed",
        "speedup",
        "success",
        "efficiency",
        "f1",
    ]
)
MEASURES = LOWER_IS_BETTER | HIGHER_IS_BETTER | {"correlation", "coverage", "gain", "effect"}
"""What papers measure, whatever their result files hold."""


class Word(NamedTuple):
    stem: str
    start: int
    end: int


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    if word[0].isdigit():
        with suppress(ValueError):  # a raised digit can lead letters
            return (
                f"{float(normalize('NFKC', word)):g}"
                if len(word) < 7 or not word.isdigit()
                else word
            )
    word = normalize("NFKC", word).lower()
    if word not in _CANONICAL and len(word) > 3 and not word.endswith(("ss", "us", "is")):
        word = f"{word[:-3]}y" if word.endswith("ies") else word.removesuffix("s")
    if word not in _CANONICAL and len(word) > 7 and word.endswith("ing"):
        word = word.removesuffix("ing")
    return _CANONICAL.get(word, word)


def words(text: str) -> list[Word]:
    return [Word(stem(match[0]), *match.span()) for match in _WORD.finditer(text)]


def stems(text: str) -> tuple[str, ...]:
    return tuple(map(stem, _WORD.findall(text)))


def is_minor(word: str) -> bool:
    """A number or a single letter, which names something only beside another word."""
    return word[0].isdigit() or len(word) == 1
