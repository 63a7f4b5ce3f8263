"""Documents to paragraphs or sentences."""

import numpy as np
import polars as pl
import regex
import sentencex
from numpy.typing import NDArray

from termsieve.text.settings import Piece

_PARAGRAPH_END = regex.compile(r"\n\s*\n")
# sentencex ends a sentence after a Tamil title or initial, which is one or two letters long.
_TAMIL_ABBREVIATION = regex.compile(
    r"(?:^|[\s.(])(?:\p{Tamil}\p{M}?|திரு|திருமதி|செல்வி|டாக்டர்|பேரா|எம்|எஸ்|என்|ஆர்|எல்)\.\s*$"
)


def sentences(text: str) -> list[str]:
    """The sentences of an English or Tamil text, without outer white space."""
    found: list[str] = []
    for sentence in sentencex.segment("en", text):
        if found and _TAMIL_ABBREVIATION.search(found[-1][-20:]):
            found[-1] += sentence
        else:
            found.append(sentence)
    return [sentence.strip() for sentence in found if sentence.strip()]


def paragraphs(text: str) -> list[str]:
    """The parts of a text between blank lines."""
    return [part.strip() for part in _PARAGRAPH_END.split(text) if part.strip()]


def split_texts(texts: pl.DataFrame, piece: Piece) -> tuple[pl.DataFrame, NDArray[np.int64]]:
    """One row per piece, and the row that each came from. Every row gives at least one.

    A piece fills its own field, and leaves the others empty.
    """
    if piece == "document":
        return texts, np.arange(len(texts))
    split = sentences if piece == "sentence" else paragraphs
    blank = ("",) * texts.width
    pieces, origins = [], []
    for origin, row in enumerate(texts.iter_rows()):
        own = [
            (*blank[:field], part, *blank[field + 1 :])
            for field, text in enumerate(row)
            for part in split(text)
        ]
        pieces += own or [blank]
        origins += [origin] * max(1, len(own))
    return pl.DataFrame(pieces, schema=texts.schema, orient="row"), np.array(origins, np.int64)
