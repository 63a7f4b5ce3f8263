"""Cosine Delta: the angle between a text's and an author's z-scores of the commonest words."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from termsieve.authorship.method import Arrays, Method, Scores, Views, membership, strongest
from termsieve.authorship.ngrams import BUCKETS, word_buckets
from termsieve.authorship.splits import Rows
from termsieve.authorship.tokens import Tokens


class Delta(Method):
    """An author is the mean of their texts' z-scores."""

    def extract(self, tokens: Tokens) -> Views:
        starts = tokens.word_starts().astype(np.int32)
        words = np.diff(starts)
        shares = np.repeat(1 / np.maximum(words, 1), words).astype(np.float32)
        rates = sparse.csr_array((shares, word_buckets(tokens), starts), (tokens.texts, BUCKETS))
        rates.sum_duplicates()
        return [rates]

    def fit(self, views: Views, labels: Rows) -> Arrays:
        seen, places = np.unique(views[0].indices, return_inverse=True)
        words = np.sort(
            seen[strongest(np.bincount(places, views[0].data), self.settings.frequent_words)]
        )
        rates = _rates(views[0], words)
        mean = rates.mean(axis=0)
        spread = np.sqrt(np.maximum(rates.power(2).mean(axis=0) - mean**2, 1e-12))
        authors = _unit(((membership(labels) @ rates).toarray() - mean) / spread)
        return {"words": words, "mean": mean, "spread": spread, "authors": authors}

    def score(self, arrays: Arrays, views: Views) -> Scores:
        return (_unit(_z_scores(arrays, views[0])) @ arrays["authors"].T)[:, :, None]

    def explain(
        self, arrays: Arrays, tokens: Tokens, pairs: Rows, mix: NDArray[np.float64]
    ) -> list[list[str]]:
        z_scores = _z_scores(arrays, self.extract(tokens)[0])
        gaps = arrays["authors"][pairs[:, 0]] - arrays["authors"][pairs[:, 1]]
        buckets, starts = word_buckets(tokens), tokens.word_starts()
        spans = np.column_stack([tokens.begins, tokens.ends])[tokens.is_word]
        evidence = []
        # Only words that the text has can be named: the model keeps hashes.
        for text, support in enumerate(np.maximum(z_scores, 0) * gaps):
            own = buckets[starts[text] : starts[text + 1]]
            places = [np.argmax(own == word) for word in arrays["words"][strongest(support)]]
            evidence.append([f"word “{tokens.spell(*spans[starts[text] + at])}”" for at in places])
        return evidence


def _rates(view: sparse.csr_array, words: NDArray[np.int32]) -> sparse.csr_array:
    return view[:, words].astype(np.float64)


def _z_scores(arrays: Arrays, view: sparse.csr_array) -> NDArray[np.float64]:
    return (_rates(view, arrays["words"]).toarray() - arrays["mean"]) / arrays["spread"]


def _unit(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
