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
_SLOT = np.dtype([(name, np.uint32) for name in ("code", "length", "first", "id")])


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
    ids, starts, letters = _scan(points, ends.astype(np.uint64), classes)
    spellings = pl.Series(letters.tobytes().decode("utf-32-le").split(" ")[:-1], dtype=pl.String)
    return Tokens(normalise(spellings), ids, starts)


def numbered(words: pl.Series) -> pl.DataFrame:
    """Each `word` that is not null, with its place as `source`."""
    return words.to_frame("word").with_row_index("source").drop_nulls()


def normalise(spellings: pl.Series) -> pl.Series:
    """One form for all the ways to type the same letters."""
    not_ascii = (spellings.str.len_bytes() != spellings.str.len_chars()).arg_true()
    plain = spellings[not_ascii].str.replace_all(_INVISIBLE, "").str.normalize("NFC")
    return spellings.clone().scatter(not_ascii, plain)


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
    """Each token's id, each text's start, and the distinct spellings with a space after each."""
    ids = np.empty(len(points), np.int32)  # untouched pages cost no memory
    letters = np.empty(2 * len(points), np.uint32)
    starts = np.zeros(len(ends) + 1, np.int64)
    slots = np.zeros(1024, _SLOT)
    one = np.uint64(1)  # unsigned indices spare numba's test for negative ones
    count = distinct = written = at = np.uint64(0)
    for text, end in enumerate(ends):
        while at < end:
            begin, kind = at, classes[points[at]]
            code = np.uint64(points[at])
            at += one
            if kind == _SPACE:
                continue
            while kind != _SYMBOL and at < end and classes[points[at]] == kind:
                code = code * np.uint64(0x100000001B3) + points[at]
                at += one
            code = code * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)

            length, last = at - begin, np.uint64(len(slots) - 1)
            place = code & last
            while slots[place].length:
                slot, differs = slots[place], 1
                if slot.code == code and slot.length == length:
                    differs = 0
                    for step in range(length):
                        differs |= letters[slot.first + step] ^ points[begin + step]
                if not differs:
                    break
                place = (place + one) & last
            slot = slots[place]
            if not slot.length:
                slot.code, slot.length, slot.first, slot.id = code, length, written, distinct
                for step in range(length):
                    letters[written + step] = points[begin + step]
                letters[written + length] = ord(" ")
                written, distinct = written + length + one, distinct + one
            ids[count] = slot.id
            count += one
            if 2 * distinct > last:
                slots = _grown(slots)
        starts[text + 1] = count
    return ids[:count].copy(), starts, letters[:written]


@compiled
def _grown(slots: Any) -> Any:
    larger = np.zeros(4 * len(slots), _SLOT)
    for slot in slots:
        if slot.length:
            place = slot.code % len(larger)
            while larger[place].length:
                place = (place + 1) % len(larger)
            larger[place] = slot
    return larger
