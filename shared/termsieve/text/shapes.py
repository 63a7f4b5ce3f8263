"""Terms for how a word is written: shapes, whichever word has them, and the parts of a word."""

import numpy as np
import polars as pl
import regex
from numpy.typing import NDArray

from termsieve.text.tokens import Tokens

Numbers = NDArray[np.integer]

_MOST_DIGITS = 10
_LONGEST_NAME = 80  # a longer run of letters is encoded data, and has no parts


def find_shapes(tokens: Tokens) -> list[tuple[pl.Series, Numbers, Numbers]]:
    """For each family of shapes: names, places in `tokens.ids`, and each place's index into names.

    A null name is not counted.
    """
    spelling = pl.col("spelling")
    ending = spelling.str.extract(r"^\p{Lu}\p{Ll}.+(\p{L}{2})$").str.to_lowercase()
    digits = spelling.str.extract(r"(\d+)").str.len_chars().clip(upper_bound=_MOST_DIGITS)
    lengths = {1: "1 digit", _MOST_DIGITS: f"{_MOST_DIGITS}+ digits"}
    alone = tokens.spellings.to_frame("spelling").select(
        ending="Xx…" + ending,
        number=digits.replace_strict(lengths, default=digits.cast(pl.String) + " digits"),
        symbol=spelling.str.extract(r"^([\p{S}\p{P}--.,])$"),
    )
    families = []
    for names in alone:
        places = np.flatnonzero(names.is_not_null().to_numpy()[tokens.ids])
        families.append((names, places, tokens.ids[places]))

    starts = _name_starts(tokens)
    return [
        *families,
        (pl.Series(["Xxx"]), starts, np.zeros_like(starts)),
        (tokens.words + " Xxx", starts, tokens.ids[starts - 1]),
    ]


def with_parts(tokens: Tokens) -> tuple[pl.Series, Numbers, Numbers]:
    """`words`, `ids` and `starts`, with each word such as NullPointer followed by its parts."""
    spelling = pl.col("spelling")
    spaced = spelling.str.replace_all(r"(\p{Ll})(\p{Lu})", "$1 $2")
    spaced = spaced.str.replace_all(r"(\p{Lu})(\p{Lu}\p{Ll}{2})", "$1 $2")
    parts = (
        tokens.spellings.to_frame("spelling")
        .with_row_index("whole")
        .filter((spaced != spelling) & (spelling.str.len_chars() <= _LONGEST_NAME))
        .select("whole", word=spaced.str.to_lowercase().str.extract_all(r"[\p{L}\p{M}]{2,}"))
        .explode("word")
        .drop_nulls()
    )
    owners = np.concatenate([np.arange(len(tokens.spellings)), parts["whole"].to_numpy()])
    by_owner, sizes = np.argsort(owners, kind="stable"), np.bincount(owners)
    lengths = sizes[tokens.ids]
    offsets = np.concatenate([[0], lengths.cumsum()])
    leaps = np.repeat((sizes.cumsum() - sizes)[tokens.ids] - offsets[:-1], lengths)
    ids = by_owner[leaps + np.arange(offsets[-1])]
    return pl.concat([tokens.words, parts["word"]]), ids, offsets[tokens.starts]


def pattern_of(shape: str) -> str:
    """A regular expression that finds an example of a shape in a text."""
    first, _, rest = shape.partition(" ")
    if rest.startswith("digit"):
        return rf"(?<!\d)\d{{{first.replace('+', ',')}}}(?!\d)"
    if shape.startswith("Xx…"):
        return rf"\b\p{{Lu}}\p{{Ll}}\w+(?i:{regex.escape(shape[3:])})\b"
    if rest:
        return rf"\b(?i:{regex.escape(first)})\s+\p{{Lu}}"
    return r"[^.!?\s]\s+\p{Lu}" if shape == "Xxx" else regex.escape(shape)


def _name_starts(tokens: Tokens) -> Numbers:
    """The places where a run of capitalised words begins, other than at the start of a sentence."""
    ends_sentence = tokens.spellings.is_in([".", "!", "?"]).to_numpy()
    inside = np.ones(len(tokens.ids) + 1, bool)
    inside[1:] = ~ends_sentence[tokens.ids]
    inside[tokens.starts] = False
    named = tokens.spellings.str.contains(r"^\p{Lu}").to_numpy()[tokens.ids] & inside[:-1]
    return np.flatnonzero(named & ~np.roll(named, 1))
