"""Texts to word counts. Nothing here looks across texts, so test rows may be counted too."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from termsieve.compute.base import Compute, together
from termsieve.compute.tasks import Ref, record, task
from termsieve.text.lexicon import as_words, generic_stop_words, stems
from termsieve.text.regrouping import members_of, regroup
from termsieve.text.settings import WordSettings
from termsieve.text.shapes import before_names, parts_of, shapes_of
from termsieve.text.tokens import Tokens, numbered, tokenise

KEYWORD, STOP_WORD, SHAPE = "keyword", "stop word", "shape"
_CHUNK_BYTES = 4 * 1024**2


@record
@dataclass(frozen=True)
class WordCounts:
    """How often each word is in each row.

    Attributes:
        words: `field`, `word`, `partition` and `stem` of each column, sorted by field and word.
        matrix: (rows, words).
    """

    words: pl.DataFrame
    matrix: sparse.csr_array

    def take(self, rows: NDArray[np.integer]) -> "WordCounts":
        """Those rows, with only their own words."""
        matrix = self.matrix[rows]
        used = np.unique(matrix.indices)
        return WordCounts(self.words[used], matrix[:, used])


def count_words(texts: pl.DataFrame, settings: WordSettings) -> WordCounts:
    """Count the words of `texts`, which has one string column per field."""
    return _merge([_count(chunk, settings) for chunk in chunks(texts)], settings)


async def count_words_on(
    compute: Compute, texts: pl.DataFrame, settings: WordSettings
) -> WordCounts:
    """`count_words`, with a task for each chunk of rows."""
    counted = (compute.run(_count_stored, Ref.of(chunk), settings) for chunk in chunks(texts))
    return _merge(await together(counted), settings)


def chunks(texts: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Runs of rows that hold a few megabytes each. There is at least one."""
    sizes = texts.select(pl.sum_horizontal(pl.all().str.len_bytes().cast(pl.Int64))).to_series()
    cuts = np.flatnonzero(np.diff(sizes.cum_sum().to_numpy() // _CHUNK_BYTES)) + 1
    for begin, end in zip([0, *cuts], [*cuts, len(texts)], strict=True):
        yield texts[int(begin) : int(end)]


@task
def _count_stored(texts: Ref[pl.DataFrame], settings: WordSettings) -> WordCounts:
    return _count(texts.value, settings)


def _count(texts: pl.DataFrame, settings: WordSettings) -> WordCounts:
    """Counts of one chunk, whose words are not yet sorted or described."""
    found = []
    for field in texts:
        tokens = tokenise(_without(field, settings.ignore), settings.digits)
        words = [numbered(tokens.words), *([parts_of(tokens.spellings)] if settings.parts else [])]
        links = pl.concat(words).with_columns(shape=False)
        if settings.shapes:
            links = pl.concat([links, shapes_of(tokens.spellings).with_columns(shape=True)])
            before, named = before_names(tokens)
            found.append(_add_up(before, named.with_columns(shape=True), field.name))
        found.append(_add_up(tokens, links, field.name))
    matrix = sparse.hstack([part.matrix for part in found], format="csr")
    return WordCounts(pl.concat(part.words for part in found), matrix)


def _add_up(tokens: Tokens, links: pl.DataFrame, field: str) -> WordCounts:
    """Count each token for every `word` of which its spelling is a `source`."""
    words = links.group_by("word", "shape", maintain_order=True).agg("source")
    pairs = words.select("source").with_row_index("column").explode("source").drop_nulls()
    sources, columns = pairs["source", "column"].to_numpy().T
    members = members_of(sources, columns, (len(tokens.spellings), len(words)))
    stream = np.ones_like(tokens.ids), tokens.ids, tokens.starts.astype(np.int32)
    matrix = sparse.csr_array(stream, shape=(len(tokens.starts) - 1, len(tokens.spellings)))
    return WordCounts(words.select("word", "shape", field=pl.lit(field)), regroup(matrix, members))


def _without(texts: pl.Series, ignored: list[str]) -> pl.Series:
    longest_first = sorted(filter(None, ignored), key=len, reverse=True)
    pattern = "|".join(map(pl.escape_regex, longest_first))
    return texts.str.replace_all(f"(?i){pattern}", " ") if pattern else texts


def _merge(parts: list[WordCounts], settings: WordSettings) -> WordCounts:
    key = ["field", "word", "shape"]
    words = pl.concat(part.words for part in parts).unique().sort(key)
    columns = words.with_row_index("column")
    blocks = []
    while parts:  # frees each chunk as it goes
        part = parts.pop(0)
        found = part.words.join(columns, on=key, how="left", maintain_order="left")["column"]
        indices = found.cast(pl.Int32).to_numpy()[part.matrix.indices]
        size = (part.matrix.shape[0], len(words))
        blocks.append(sparse.csr_array((part.matrix.data, indices, part.matrix.indptr), shape=size))
    return WordCounts(describe_words(words, settings), sparse.vstack(blocks, format="csr"))


def describe_words(words: pl.DataFrame, settings: WordSettings) -> pl.DataFrame:
    """Replace the flag `shape` of each `word` by its `partition` and `stem`."""
    stop_list = generic_stop_words() if settings.stop_list is None else settings.stop_list
    word, shape = pl.col("word"), pl.col("shape")
    is_stop = word.is_in(as_words(stop_list).implode())
    partition = pl.when(shape).then(pl.lit(SHAPE)).when(is_stop).then(pl.lit(STOP_WORD))
    stem = pl.when(shape).then(word).otherwise(stems(words["word"])) if settings.stem else word
    return words.select("field", word, partition=partition.otherwise(pl.lit(KEYWORD)), stem=stem)
