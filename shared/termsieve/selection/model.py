"""The model that a selection leaves: from raw texts to scores, with the words that decided."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from termsieve.outputs import SavedModel
from termsieve.selection.linear import Linear
from termsieve.text.counts import WordCounts, chunks, count_words
from termsieve.text.pieces import split_texts
from termsieve.text.settings import Piece, WordSettings
from termsieve.text.vocabulary import Vocabulary

_REASONS = 5


@dataclass(frozen=True)
class TermModel:
    """Selected terms and a linear classifier on them. Of two `classes`, the second is positive."""

    fields: tuple[str, ...]
    classes: tuple[str, ...]
    split: Piece
    words: WordSettings
    vocabulary: Vocabulary
    linear: Linear

    def transform(self, texts: pl.DataFrame) -> sparse.csr_array:
        """The counts of the selected terms: a row per text, or per piece if the run split them."""
        pieces = (split_texts(chunk, self.split)[0] for chunk in chunks(texts))
        blocks = [self.vocabulary.transform(count_words(part, self.words)) for part in pieces]
        return sparse.vstack(blocks, format="csr")

    def predict(self, texts: pl.DataFrame) -> pl.DataFrame:
        """`predicted`, `score` and `because`. A split text gets those of its highest piece."""
        return self.classify(texts).drop("label", "probabilities")

    def classify(self, texts: pl.DataFrame) -> pl.DataFrame:
        """`predict`, with each row's class number as `label`, and its `probabilities`."""
        blocks = []
        for chunk in chunks(texts):
            pieces, origins = split_texts(chunk, self.split)
            judged = self.judge(count_words(pieces, self.words))
            order = np.lexsort((-judged["score"].to_numpy(), origins))
            blocks.append(judged[order[np.searchsorted(origins, np.arange(len(chunk)))]])
        return pl.concat(blocks)

    def judge(self, counts: WordCounts) -> pl.DataFrame:
        """`classify`, for rows that are already counted."""
        matrix = self.vocabulary.transform(counts)
        labels, probabilities = self.linear.judge(matrix)
        return pl.DataFrame(
            {
                "predicted": pl.Series(self.classes, dtype=pl.String)[labels],
                "score": score_of(labels, probabilities),
                "because": self._because(counts, labels),
                "label": labels,
                "probabilities": probabilities,
            }
        )

    def _because(self, counts: WordCounts, labels: NDArray[np.intp]) -> pl.Series:
        """Per row, its own words that speak most for its predicted class."""
        members = self.vocabulary.members(counts.words).tocoo()
        cells = counts.matrix[:, members.row].tocoo()
        terms = members.col[cells.col]
        weight = self.linear.weights[terms, labels[cells.row]]
        times = 1 if self.linear.once else pl.col("count").sum()
        reasons = (
            pl.DataFrame({"row": cells.row, "term": terms, "count": cells.data, "weight": weight})
            .with_columns(word=counts.words["word"][members.row[cells.col]])
            .filter(pl.col("weight") > 0)
            .group_by("row", "term")
            .agg(pl.col("word").min(), push=pl.col("weight").first() * times)
            .sort("term")  # fixes the order of the sum
            .group_by("row", "word")
            .agg(pl.col("push").sum())
            .sort("push", "word", descending=[True, False])
            .group_by("row")
            .agg(pl.col("word").head(_REASONS))
        )
        because = pl.repeat("", len(labels), eager=True)
        return because.scatter(reasons["row"], reasons["word"].list.join(", "))

    def save(self) -> SavedModel:
        """The model as data."""
        description = {
            "fields": self.fields,
            "classes": self.classes,
            "split": self.split,
            "words": self.words.model_dump(),
            "scale": self.linear.scale,
            "once": self.linear.once,
            "terms": self.vocabulary.terms.to_dicts(),
        }
        arrays = {name: getattr(self.linear, name) for name in ("weights", "bias", "offset")}
        return SavedModel(description, arrays)

    @classmethod
    def restore(cls, saved: SavedModel) -> Self:
        """The inverse of `save`."""
        known = saved.description
        return cls(
            tuple(known["fields"]),
            tuple(known["classes"]),
            known["split"],
            WordSettings.parse(known["words"]),
            Vocabulary(pl.DataFrame(known["terms"])),
            Linear(scale=known["scale"], once=known["once"], **saved.arrays),
        )


def score_of(
    labels: NDArray[np.integer], probabilities: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Of two classes, the probability of the positive one; of more, that of the predicted one."""
    if probabilities.shape[1] == 2:
        return probabilities[:, 1]
    return probabilities[np.arange(len(labels)), labels]
