"""Whole jobs beside the tools that people use for them now. One thread."""

import os

os.environ["POLARS_MAX_THREADS"] = "1"

import subprocess
import sys
import time
from functools import cache
from tempfile import TemporaryDirectory

import numpy as np
import regex
import Stemmer
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn_genetic import GAFeatureSelectionCV

from benchmarks.harness import DATA, fastest, publish
from benchmarks.inputs import Labelled, columns_of, flags_of, term_matrix
from termsieve import TermSelector
from termsieve.compute.local import one_blas_thread
from termsieve.corpus.tables import read_table
from termsieve.text.counts import count_words
from termsieve.text.settings import VocabularySettings, WordSettings
from termsieve.text.vocabulary import fit_vocabulary


class CountingNB(MultinomialNB):
    """Counts its fits, so that the peer's cache hits are not taken for evaluations."""

    fits = 0

    def fit(self, X: sparse.csr_matrix, y: np.ndarray) -> "CountingNB":
        CountingNB.fits += 1
        return super().fit(X, y)


def peer_seconds(data: Labelled) -> float:
    """sklearn-genetic-opt's time per real evaluation, over a few generations."""
    search = GAFeatureSelectionCV(
        CountingNB(), cv=10, population_size=50, generations=2, n_jobs=1, refit=False, verbose=False
    )
    matrix, CountingNB.fits = sparse.csr_matrix(data[0], dtype=float), 0
    started = time.perf_counter()
    search.fit(matrix, data[1])
    return (time.perf_counter() - started) / (CountingNB.fits / 10)


def whole_fits() -> list[list[str]]:
    data, rows = term_matrix("bugs_chromium_6k", 1000, strategy="ig"), []
    peer = peer_seconds(data)
    for strategy in ("conventional", "ig", "stopwords"):
        selector = TermSelector(strategy=strategy, population=50, generations=200, n_jobs=1)
        own = fastest(lambda: selector.fit(*data)) / selector.n_evaluations_  # noqa: B023
        work = f"`TermSelector.fit`, {strategy}, 50 × 200, per evaluation"
        rows.append(
            [
                work,
                f"{own * 1e6:.0f} µs",
                f"sklearn-genetic-opt: {peer * 1e3:.0f} ms",
                f"{peer / own:,.0f}×",
            ]
        )
    return rows


def text_to_matrix() -> list[str]:
    texts = read_table(DATA / "newsgroups20.csv").select("text").fill_null("")
    words, strings = WordSettings(digits=False, shapes=False, parts=False), texts["text"].to_list()

    def ours() -> None:
        counts = count_words(texts, words)
        cut = VocabularySettings(prefixes=False, top_terms=200_000)
        fit_vocabulary(counts, np.arange(len(texts)), cut)[0].transform(counts)

    def theirs() -> None:
        stem = cache(Stemmer.Stemmer("porter", 0).stemWord)  # faster than the stemmer's own cache
        find = regex.compile(r"[\p{L}\p{M}]+").findall
        CountVectorizer(analyzer=lambda text: map(stem, find(text.lower()))).fit_transform(strings)

    own, peer = fastest(ours), fastest(theirs)
    work = "Text to matrix, newsgroups20"
    return [work, f"{own:.2f} s", f"`CountVectorizer`: {peer:.2f} s", f"{peer / own:.1f}×"]


def _command(*arguments: object) -> float:
    command = [sys.executable, *map(str, arguments)]
    return fastest(lambda: subprocess.run(command, check=True, capture_output=True))


def default_run() -> list[str]:
    peer = peer_seconds(term_matrix("bugs_derby", 1000, strategy="ig"))
    with TemporaryDirectory() as out:
        flags = flags_of(columns_of("bugs_derby") | {"out": out, "threads": 1})
        own = _command(
            "-m", "termsieve_cli", "select", DATA / "bugs_derby.csv", *flags, "--overwrite"
        )
    work = "`termsieve select`, bugs_derby, with held-out score, baselines and report"
    return [work, f"{own:.1f} s", f"sklearn-genetic-opt: {own / peer:.0f} evaluations", "equal"]


def start_up() -> list[str]:
    own, peer = _command("-m", "termsieve_cli", "--help"), _command("-c", "import sklearn")
    return [
        "`termsieve --help`",
        f"{own:.2f} s",
        f"`import sklearn`: {peer:.2f} s",
        f"{peer / own:.1f}×",
    ]


def main() -> None:
    with one_blas_thread():
        rows = [*whole_fits(), text_to_matrix(), default_run(), start_up()]
    publish("peers", ["Work", "termsieve", "Peer", "Ratio"], rows)


if __name__ == "__main__":
    main()
