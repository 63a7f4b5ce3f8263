"""The inputs that several benchmarks share."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from benchmarks.harness import DATA
from termsieve.corpus.labelled import build_corpus
from termsieve.corpus.tables import read_table
from termsieve.selection.settings import SelectSettings
from termsieve.text.counts import count_words
from termsieve.text.settings import VocabularySettings, WordSettings
from termsieve.text.vocabulary import fit_vocabulary

Labelled = tuple[sparse.csr_array, NDArray[np.int32]]


def columns_of(name: str) -> dict[str, Any]:
    """The column settings of a labelled data set."""
    fields = ["summary", "description"] if name.startswith("bugs") else ["text"]
    return {"text": fields, "label": "label"}


def flags_of(settings: dict[str, Any]) -> list[str]:
    """Settings as the command's flags."""
    lists = {
        name: value if isinstance(value, list) else [value] for name, value in settings.items()
    }
    return [f"--{name.replace('_', '-')}={v}" for name, values in lists.items() for v in values]


def term_matrix(name: str, terms: int, **given: Any) -> Labelled:
    """The `terms` commonest terms of a data set, prepared as `given`, and its labels."""
    settings = SelectSettings.parse(columns_of(name) | given)
    corpus = build_corpus(read_table(DATA / f"{name}.csv"), settings)
    counts = count_words(corpus.texts, WordSettings.within(settings))
    rows = np.arange(len(corpus.labels))
    vocabulary, _ = fit_vocabulary(counts, rows, VocabularySettings.within(settings))
    commonest = np.argsort(-vocabulary.terms["rows"].to_numpy(), kind="stable")[:terms]
    return vocabulary.take(np.sort(commonest)).transform(counts), corpus.labels


def made_up_matrix(rows: int, terms: int = 20_000, words: int = 60) -> Labelled:
    """Texts of `words` words drawn by Zipf's law. One in ten is positive, and leans a little."""
    rng = np.random.default_rng(0)
    labels = (rng.random(rows) < 0.1).astype(np.int32)
    shares = 1 / np.arange(10, terms + 10)
    drawn = rng.choice(terms, (rows, words), p=shares / shares.sum())
    drawn[:, 0] = np.where(labels, rng.integers(500, 700, rows), drawn[:, 0])
    cells = np.arange(rows, dtype=np.int32).repeat(words), drawn.ravel().astype(np.int32)
    return sparse.csr_array((np.ones(drawn.size, np.int32), cells), shape=(rows, terms)), labels


def short_texts(rows: int) -> pl.DataFrame:
    """Distinct runs of about ten words from three real sets. The newswire is positive."""
    sets = {"bugs_chromium": "description", "newsgroups20": "text", "c50": "text"}
    pieces = [
        read_table(DATA / f"{name}.csv")
        .select(text=pl.col(field).str.replace_all(r"\s+", " ").str.extract_all(r".{45,}?(?: |$)"))
        .explode("text")
        .with_columns(label=pl.lit("news" if name == "c50" else "other"))
        for name, field in sets.items()
    ]
    table = pl.concat(pieces).drop_nulls().unique("text", maintain_order=True)
    return table.sample(rows, shuffle=True, seed=0).with_row_index("id")
