"""Texts to word counts. Nothing here looks across texts, so test rows may be counted too."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from termsieve.compiled import compiled
from termsieve.compute.base import Compute, together
from termsieve.compute.tasks import Ref, record, task
from termsieve.text.lexicon import as_words, generic_stop_words, stems
from termsieve.text.settings import WordSettings
from termsieve.text.shapes import find_shapes, with_parts
from termsieve.text.tokens import tokenise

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
    tables, blocks = [], []
    for field in texts:
        tokens = tokenise(_without(field, settings.ignore), settings.digits)
        whole = (tokens.words, tokens.ids, tokens.starts)
        names, ids, starts = with_parts(tokens) if settings.parts else whole
        families: list[tuple[pl.Series, Any, Any, bool]] = [(names, ids, starts, False)]
        for names, places, ids in find_shapes(tokens) if settings.shapes else []:
            families.append((names, ids, np.searchsorted(places, tokens.starts), True))
        for names, ids, starts, shape in families:
            used = np.flatnonzero(np.bincount(ids, minlength=len(names)))
            distinct = names[used].drop_nulls().unique(maintain_order=True)
            columns = np.full(len(names), -1, np.int32)
            found = names[used].cast(pl.Enum(distinct)).to_physical().cast(pl.Int32)
            columns[used] = found.fill_null(-1).to_numpy()
            parts = _sum_rows(columns[ids], starts, len(distinct))
            blocks.append(sparse.csr_array(parts, shape=(len(texts), len(distinct))))
            table = distinct.to_frame("word")
            tables.append(table.with_columns(field=pl.lit(field.name), shape=shape))
    return WordCounts(pl.concat(tables), sparse.hstack(blocks, format="csr"))


def _without(texts: pl.Series, ignored: list[str]) -> pl.Series:
    longest_first = sorted(filter(None, ignored), key=len, reverse=True)
    pattern = "|".join(map(pl.escape_regex, longest_first))
    return texts.str.replace_all(f"(?i){pattern}", " ") if pattern else texts


@compiled
def _sum_rows(columns: Any, starts: Any, width: int) -> Any:
    """The CSR arrays that count `columns` between `starts`. A negative column is skipped."""
    counts, indices = np.empty(len(columns), np.int32), np.empty(len(columns), np.int32)
    indptr = np.zeros(len(starts), np.int32)
    place = np.full(width, -1, np.int32)
    filled = 0
    for row in range(len(starts) - 1):
        for column in columns[starts[row] : starts[row + 1]]:
            if column < 0:
                continue
            if place[column] < indptr[row]:
                place[column], indices[filled], counts[filled] = filled, column, 0
                filled += 1
            counts[place[column]] += 1
        indptr[row + 1] = filled
    return counts[:filled].copy(), indices[:filled].copy(), indptr


def _merge(parts: list[WordCounts], settings: WordSettings) -> WordCounts:
    key = ["field", "word", "shape"]
    words = pl.concat(part.words for part in parts).unique().sort(key)
    numbered = words.with_row_index("column")
    blocks = []
    while parts:  # frees each chunk as it goes
        part = parts.pop(0)
        found = part.words.join(numbered, on=key, how="left", maintain_order="left")["column"]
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
