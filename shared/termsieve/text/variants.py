"""The wider terms that a word also counts for: its prefix, and itself in any field."""

import polars as pl

from termsieve.text.counts import KEYWORD

PREFIX = "prefix"
ANY_FIELD = "(any)"

_LETTERS = 4
PREFIX_OF_WORD = pl.col("word").str.head(_LETTERS) + "…"
_SAME = 0.8  # a term in this share of a wider term's rows says the same thing


def with_variants(words: pl.DataFrame, prefixes: bool, join_fields: bool) -> pl.DataFrame:
    """`words`, and a copy of each row for each wider term, with that term's place and `stem`."""
    if prefixes:
        word = pl.col("word")
        long = words.filter((pl.col("partition") == KEYWORD) & (word.str.len_chars() >= _LETTERS))
        wider = long.with_columns(partition=pl.lit(PREFIX), stem=PREFIX_OF_WORD)
        words = pl.concat([words, wider])
    if join_fields:
        words = pl.concat([words, words.with_columns(field=pl.lit(ANY_FIELD))])
    return words


def says_nothing_new(words: pl.DataFrame) -> pl.Series:
    """Per row of `with_variants`, whether a plainer term is in nearly the same `rows`.

    A prefix gives way to the word that is most of it, and a word in one field to that word in any.
    Otherwise a list would name one word four times.
    """
    is_prefix, is_joined = pl.col("partition") == PREFIX, pl.col("field") == ANY_FIELD
    plain = words.filter(~is_prefix).select("column", "field", plain="rows")
    joined = words.filter(is_joined).select("column", "partition", joined="rows")
    found = words.join(plain, on=["column", "field"], how="left", maintain_order="left").join(
        joined, on=["column", "partition"], how="left", maintain_order="left"
    )
    rows = pl.col("rows")
    one_word = is_prefix & (pl.col("plain") >= _SAME * rows)
    one_field = ~is_joined & (rows >= _SAME * pl.col("joined")) & (pl.col("joined") > 0)
    return found.select((one_word | one_field).fill_null(False)).to_series()
