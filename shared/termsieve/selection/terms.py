"""What to tell people of the selected terms, and of the stop words."""

import numpy as np
import polars as pl
import regex
from numpy.typing import NDArray

from termsieve.corpus.corpus import Corpus
from termsieve.selection.heldout import Fold
from termsieve.selection.procedure import Fit
from termsieve.text.counts import SHAPE, STOP_WORD, WordCounts
from termsieve.text.shapes import pattern_of
from termsieve.text.vocabulary import Vocabulary

_EXAMPLES = 500  # the most important terms get one
_CONTEXT = 60  # characters on each side of an example's word


def term_table(corpus: Corpus, fit: Fit, folds: list[Fold]) -> pl.DataFrame:
    """A row per selected term, the most important first."""
    selected, weights = fit.selected, fit.final.model.weights
    shares = fit.final.presence.T / np.bincount(corpus.labels)
    direction = np.where(weights.any(axis=1, keepdims=True), weights, shares).argmax(axis=1)
    in_direction = fit.final.presence[direction, np.arange(len(direction))]
    order = np.argsort(-fit.final.importance, kind="stable")
    identities = selected.terms.with_columns(stem=pl.col("stems").list.first())
    chosen = [fold.model.vocabulary.columns_of(identities) >= 0 for fold in folds]
    table = selected.terms.with_columns(
        direction=pl.Series(corpus.classes)[direction],
        weight=np.ptp(weights, axis=1),
        gain=fit.outcome.gains[fit.outcome.columns],
        stability=np.mean(chosen, axis=0) if folds else pl.lit(None, pl.Float64),
        precision=in_direction / fit.final.presence.sum(axis=0),
        coverage=in_direction / np.bincount(corpus.labels)[direction],
    )[order]
    top = order[:_EXAMPLES]
    examples = _examples(corpus, fit.counts.value, selected.take(top), direction[top])
    examples += [""] * (len(order) - len(top))
    return table.drop("stems").with_columns(example=pl.Series(examples))


def stop_word_table(counts: WordCounts, selected: Vocabulary) -> pl.DataFrame:
    """The generic stop words that occur, commonest first, and whether the model `kept` each."""
    uses = np.ones(counts.matrix.shape[0], np.int32) @ counts.matrix
    kept = selected.members(counts.words).sum(axis=1) > 0
    words = counts.words.with_columns(kept=kept, uses=uses)
    return (
        words.filter(pl.col("partition") == STOP_WORD)
        .group_by("word")
        .agg(pl.col("kept").any(), pl.col("uses").sum().cast(pl.Int64))
        .sort("uses", "word", descending=[True, False])
    )


def _examples(
    corpus: Corpus, counts: WordCounts, terms: Vocabulary, direction: NDArray[np.intp]
) -> list[str]:
    """For each term, its surroundings in the first row of its own class that has it."""
    by_term, examples = terms.transform(counts).tocsc(), []
    described = terms.terms.select("field", "partition", "words")
    for column, (field, partition, words) in enumerate(described.iter_rows()):
        rows = by_term.indices[by_term.indptr[column] : by_term.indptr[column + 1]]
        row = int(rows[(corpus.labels[rows] == direction[column]).argmax()])
        text = (
            corpus.texts[row, field] if field in corpus.texts else " ".join(corpus.texts.row(row))
        )
        examples.append(_around(" ".join(text.split()), words, partition == SHAPE))
    return examples


def find_term(text: str, words: list[str], is_shape: bool) -> "regex.Match[str] | None":
    """Where `text` has a term: as a whole word or, failing that, as a part of one."""
    if is_shape:
        return regex.search(pattern_of(words[0]), text)
    whole = regex.search(r"(?i)\b\L<words>\b", text, words=words)
    return whole or regex.search(r"(?i)\L<words>", text, words=words)


def _around(text: str, words: list[str], is_shape: bool) -> str:
    found = find_term(text, words, is_shape)
    at = found.start() if found else 0
    begin, end = max(0, at - _CONTEXT), at + _CONTEXT
    return "…" * (begin > 0) + text[begin:end] + "…" * (end < len(text))
