"""Terms for how a word is written: shapes, whichever word has them, and the parts of a word."""

import numpy as np
import polars as pl
import regex
from numpy.typing import NDArray

from termsieve.text.tokens import Tokens, numbered

_MOST_DIGITS = 10
_LONGEST_NAME = 80  # a longer run of letters is encoded data, and has no parts


def shapes_of(spellings: pl.Series) -> pl.DataFrame:
    """The shapes that a token has by itself: a row for each `source` spelling and `word`."""
    spelling = pl.col("spelling")
    ending = spelling.str.extract(r"^\p{Lu}\p{Ll}.+(\p{L}{2})$").str.to_lowercase()
    digits = spelling.str.extract(r"(\d+)").str.len_chars().clip(upper_bound=_MOST_DIGITS)
    lengths = {1: "1 digit", _MOST_DIGITS: f"{_MOST_DIGITS}+ digits"}
    shapes = spellings.to_frame("spelling").select(
        ending="Xx…" + ending,
        number=digits.replace_strict(lengths, default=digits.cast(pl.String) + " digits"),
        symbol=spelling.str.extract(r"^([\p{S}\p{P}--.,])$"),
    )
    return pl.concat(map(numbered, shapes))


def parts_of(spellings: pl.Series) -> pl.DataFrame:
    """The parts of words such as NullPointer: a row for each `source` spelling and `word`."""
    word = pl.col("word")
    spaced = word.str.replace_all(r"(\p{Ll})(\p{Lu})", "$1 $2")
    spaced = spaced.str.replace_all(r"(\p{Lu})(\p{Lu}\p{Ll}{2})", "$1 $2")
    return (
        numbered(spellings)
        .filter(word.str.contains(r"\p{Ll}\p{Lu}|\p{Lu}{2}\p{Ll}{2}"))
        .filter(word.str.len_chars() <= _LONGEST_NAME)
        .with_columns(spaced.str.to_lowercase().str.extract_all(r"[\p{L}\p{M}]{2,}"))
        .explode("word")
        .drop_nulls()
    )


def before_names(tokens: Tokens) -> tuple[Tokens, pl.DataFrame]:
    """The tokens that come just before a name, and the shapes that each `source` then makes."""
    places = _name_starts(tokens)
    used, ids = np.unique(tokens.ids[places - 1], return_inverse=True)
    starts = np.searchsorted(places, tokens.starts)
    before = Tokens(tokens.spellings[used], ids.astype(np.int32), starts)
    alone = pl.repeat("Xxx", len(used), eager=True)
    return before, pl.concat([numbered(alone), numbered(before.words + " Xxx")])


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


def _name_starts(tokens: Tokens) -> NDArray[np.intp]:
    """The places where a run of capitalised words begins, other than at the start of a sentence."""
    ends_sentence = tokens.spellings.is_in([".", "!", "?"]).to_numpy()
    inside = np.ones(len(tokens.ids) + 1, bool)
    inside[1:] = ~ends_sentence[tokens.ids]
    inside[tokens.starts] = False
    named = tokens.spellings.str.contains(r"^\p{Lu}").to_numpy()[tokens.ids] & inside[:-1]
    return np.flatnonzero(named & ~np.roll(named, 1))
