"""Texts to streams of numbered tokens, in one compiled pass."""

import unicodedata
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termsieve.compiled import compiled

_SPACE, _SYMBOL, _LETTER, _DIGIT = range(4)
# Soft hyphens and joiners steer typesetting. They are inside a word, but not part of its spelling.
_INVISIBLE = "[\u00ad\u200c\u200d\u2060]"


@dataclass(frozen=True)
class Tokens:
    """The words, numbers and single symbols of some texts, in order.

    Attributes:
        spellings: each distinct token as it was written, in NFC.
        ids: (tokens,) indices into `spellings`.
        starts: (texts + 1,) where each text starts in `ids`.
    """

    spellings: pl.Series
    ids: NDArray[np.int32]
    starts: NDArray[np.int64]

    @property
    def words(self) -> pl.Series:
        """Each spelling in lower case, or null if it has no letter."""
        spelling = pl.lit(self.spellings)
        has_letter = spelling.str.contains(r"\p{L}")
        return pl.select(pl.when(has_letter).then(spelling.str.to_lowercase())).to_series()


def tokenise(texts: pl.Series, digits: bool) -> Tokens:
    """Split into runs of letters and marks (and, with `digits`, digits), numbers and symbols."""
    joined = "".join(texts.to_list())
    points = np.frombuffer(joined.encode("utf-32-le"), np.uint32)
    ends = texts.str.len_chars().to_numpy().astype(np.int64).cumsum()
    classes = np.zeros(int(points.max(initial=0)) + 1, np.uint8)
    for point in _present(points, len(classes)).tolist():
        kind = _class_of(point)
        classes[point] = _LETTER if digits and kind == _DIGIT else kind
    ids, starts, spans = _scan(points, ends, classes)
    spellings = pl.Series([joined[begin:end] for begin, end in spans.tolist()], dtype=pl.String)
    return Tokens(normalise(spellings), ids, starts)


def numbered(words: pl.Series) -> pl.DataFrame:
    """Each `word` that is not null, with its place as `source`."""
    return words.to_frame("word").with_row_index("source").drop_nulls()


def normalise(spellings: pl.Series) -> pl.Series:
    """One form for all the ways to type the same letters."""
    return spellings.str.replace_all(_INVISIBLE, "").str.normalize("NFC")


@cache
def _class_of(point: int) -> int:
    category = unicodedata.category(chr(point))
    if category[0] in "LM" or chr(point) in _INVISIBLE[1:-1]:
        return _LETTER
    if category == "Nd":
        return _DIGIT
    return _SPACE if category[0] in "ZC" else _SYMBOL


@compiled
def _present(points: Any, size: int) -> Any:
    seen = np.zeros(size, np.bool_)
    for point in points:
        seen[point] = True
    return np.flatnonzero(seen)


@compiled
def _scan(points: Any, ends: Any, classes: Any) -> Any:
    ids = np.empty(len(points), np.int32)  # untouched pages cost no memory
    spans = np.empty((len(points), 2), np.int64)
    hashes = np.empty(len(points), np.uint64)
    starts = np.zeros(len(ends) + 1, np.int64)
    slots = np.full(1024, -1, np.int32)
    count = distinct = at = 0
    for text, end in enumerate(ends):
        while at < end:
            begin, kind = at, classes[points[at]]
            code = np.uint64(points[at])
            at += 1
            if kind == _SPACE:
                continue
            while kind != _SYMBOL and at < end and classes[points[at]] == kind:
                code = code * np.uint64(0x100000001B3) + points[at]
                at += 1
            code = code * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)

            slot = np.int64(code) & (len(slots) - 1)
            known = np.int64(slots[slot])
            while known >= 0 and not (
                hashes[known] == code and _same(points, spans[known], begin, at)
            ):
                slot = (slot + 1) & (len(slots) - 1)
                known = np.int64(slots[slot])
            if known < 0:
                known = slots[slot] = np.int64(distinct)
                spans[known, 0], spans[known, 1], hashes[known] = begin, at, code
                distinct += 1
                if 2 * distinct > len(slots):
                    slots = _rehash(hashes[:distinct], 4 * len(slots))
            ids[count] = known
            count += 1
        starts[text + 1] = count
    return ids[:count].copy(), starts, spans[:distinct].copy()


@compiled
def _same(points: Any, span: Any, begin: int, end: int) -> bool:
    equal = span[1] - span[0] == end - begin
    for step in range(end - begin if equal else 0):
        equal &= points[span[0] + step] == points[begin + step]
    return equal


@compiled
def _rehash(hashes: Any, size: int) -> Any:
    slots = np.full(size, -1, np.int32)
    for known, code in enumerate(hashes):
        slot = np.int64(code) & (size - 1)
        while slots[slot] >= 0:
            slot = (slot + 1) & (size - 1)
        slots[slot] = known
    return slots
