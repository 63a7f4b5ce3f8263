"""Fitting and predicting against scikit-learn's character SVM, and at ten times the texts."""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.authorship import CHARACTERS
from benchmarks.harness import DATA, publish
from termsieve import AuthorAttributor
from termsieve.compute.local import one_blas_thread

SVM = "Character SVM"


def main(sizes: tuple[int, ...] = (250, 2_500, 25_000)) -> None:
    runs = {name: _apart(name, None) for name in (SVM, "auto")}
    rows = [
        [name, f"{seconds:.1f}", f"{runs[SVM][0] / seconds:.1f}×", f"{peak:,.0f}", f"{score:.1%}"]
        for name, (seconds, peak, score) in runs.items()
    ]
    publish("authorship-speed", ["Method", "Seconds", "Speed", "Peak, MB", "Accuracy"], rows)
    rows, before = [], None
    for size in sizes:
        now = np.array(_apart("auto", size)[:2])
        growth = ["", ""] if before is None else [f"{ratio:.1f}×" for ratio in now / before]
        rows.append([f"{size:,}", f"{now[0]:.1f}", growth[0], f"{now[1]:,.0f}", growth[1]])
        before = now
    publish("authorship-growth", ["Known texts", "Seconds", "Growth", "Peak, MB", "Growth"], rows)


def _apart(name: str, size: int | None) -> tuple[float, float, float]:
    """In a process of its own, so that the peak of memory is this job's."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_measure, name, size).result()


def _measure(name: str, size: int | None) -> tuple[float, float, float]:
    table = pl.read_csv(DATA / "c50.csv")
    train, test = (table.filter(pl.col("split") == side) for side in ("train", "test"))
    if size:
        train, test = _recombined(train, size), _recombined(test, size)
    with one_blas_thread():
        few = train.gather_every(train.height // 250)
        _model(name).fit(few["text"], few["author"]).predict(few["text"][:5])  # loads compiled code
        started = time.perf_counter()
        predicted = _model(name).fit(train["text"], train["author"]).predict(test["text"])
        seconds = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1_000
    return seconds, peak, float((predicted == test["author"].to_numpy()).mean())


def _model(name: str) -> Any:
    if name != SVM:
        return AuthorAttributor()
    vectoriser = TfidfVectorizer(**CHARACTERS, sublinear_tf=True, min_df=2)
    return make_pipeline(vectoriser, LinearSVC(random_state=0))


def _recombined(table: pl.DataFrame, size: int) -> pl.DataFrame:
    """`size` texts of the usual length, each drawn from the paragraphs of one author."""
    rng, rows = np.random.default_rng(0), []
    authors = table.partition_by("author")
    for own in authors:
        paragraphs = "\n".join(own["text"]).split("\n")
        shape = size // len(authors), len(paragraphs) // own.height
        for drawn in rng.integers(len(paragraphs), size=shape):
            rows.append((own["author"][0], "\n".join(paragraphs[at] for at in drawn)))
    return pl.DataFrame(rows, ["author", "text"], orient="row")


if __name__ == "__main__":
    main()
