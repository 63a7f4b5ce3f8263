"""Weka's ARFF files."""

import re
from collections.abc import Iterator
from typing import IO, Any

import arff

from termsieve.errors import InputError

ARFF_START = re.compile(r"(?:\s*+%.*+)*+\s*@relation\s", re.IGNORECASE)
_TYPED = re.compile(
    r"""^\s*@attribute\s+('[^']*'|"[^"]*"|\S+)\s+(date|numeric|real|integer)\b.*""", re.IGNORECASE
)


def arff_records(text: IO[str]) -> Iterator[dict[str, Any]]:
    """The instances, by attribute name."""
    # Read as strings, numbers keep their spelling and dates, which the library refuses, work.
    lines = (_TYPED.sub(r"@attribute \1 string", line) for line in text)
    try:
        found = arff.load(lines, return_type=arff.DENSE_GEN)
        names = [name for name, _ in found["attributes"]]
        for row in found["data"]:
            yield dict(zip(names, row, strict=True))
    except UnicodeError:
        raise
    except (arff.ArffException, ValueError) as error:
        raise InputError(f"The ARFF file is not valid: {_cause(error)!r}.") from None


def _cause(error: Exception) -> str:
    try:
        return str(error)[:200]
    except (TypeError, ValueError):  # the library formats the faulty line with %
        return f"{type(error).__name__} at line {getattr(error, 'line', '?')}"
