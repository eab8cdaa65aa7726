"""What every text format here shares: its encoding, its limits and its faults."""

from unicodedata import normalize

from proctor.errors import Unreadable

ENCODING = "utf-8-sig"
NESTING_LIMIT = 100


def decode(data: bytes, name: str) -> str:
    try:
        return data.decode(ENCODING)
    except UnicodeDecodeError as error:
        raise not_utf8(name, data.count(b"\n", 0, error.start) + 1) from error


def label(text: str) -> str:
    """What stays of a label in a table, however its case, accents or spaces were typed."""
    return " ".join(normalize("NFKC", text).casefold().split()).removesuffix(".")


def not_utf8(name: str, line: int | None = None) -> Unreadable:
    fix = 'Save it again as UTF-8 (in Excel, as "CSV UTF-8").'
    return Unreadable(name, "the file's encoding is not UTF-8", fix, line)


def duplicate_key(name: str, key: str, line: int) -> Unreadable:
    message = f"duplicate key `{key}`: readers disagree on which one counts"
    return Unreadable(name, message, "Keep one of them.", line, "duplicate-key")


def not_finite(name: str, number: str, line: int) -> Unreadable:
    message = f"{number[:40]} is not a finite number, and would slip past every bound"
    return Unreadable(
        name, message, "Write a number, or null for a missing value.", line, "not-finite"
    )
