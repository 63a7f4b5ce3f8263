"""From a file to a corpus that a selection can use, or a refusal before any search."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from termsieve import limits
from termsieve.corpus.columns import listed
from termsieve.corpus.corpus import Corpus
from termsieve.corpus.labelled import build_corpus
from termsieve.corpus.tables import read_table
from termsieve.errors import InputError
from termsieve.selection.settings import CompareSettings, MethodSettings, SelectSettings
from termsieve.selection.splits import check_classes, outer_splits
from termsieve.text.counts import KEYWORD, chunks, count_words
from termsieve.text.pieces import split_texts
from termsieve.text.settings import Piece, WordSettings


def load_corpus(
    source: Path | pl.DataFrame,
    settings: SelectSettings | CompareSettings,
    methods: Sequence[MethodSettings],
) -> Corpus:
    """The labelled rows of `source`, split as asked, and checked for each of `methods`."""
    table = source if isinstance(source, pl.DataFrame) else read_table(source, settings)
    corpus = _split(build_corpus(table, settings), settings.split)
    notices = check_classes(corpus, settings.cv, settings.outer_folds)
    outer_splits(corpus, settings.outer_folds, settings.seed)
    for method in methods:
        _check_objective(corpus, method)
        _check_words(corpus, method)
    return replace(corpus, notices=(*corpus.notices, *notices))


def data_hash(corpus: Corpus) -> str:
    """A hash of the texts and labels, whatever form of file they came in."""
    hashed = hashlib.sha256(corpus.labels.tobytes())
    for chunk in chunks(corpus.texts):
        hashed.update(chunk.write_csv(include_header=False).encode())
    return hashed.hexdigest()


def _split(corpus: Corpus, piece: Piece) -> Corpus:
    if piece == "document":
        return corpus
    texts, origins = split_texts(corpus.texts, piece)
    if len(texts) == len(corpus.texts):
        return corpus
    limits.check_limit(f"{piece}s", len(texts), limits.ROWS, "Use fewer documents.")
    notice = f"{len(corpus.texts):,} documents were split into {len(texts):,} {piece}s."
    return Corpus(
        texts,
        corpus.ids[origins],
        corpus.labels[origins],
        corpus.classes,
        # Documents stay whole. A stock sentence that many share must not chain them all together.
        corpus.groups[origins],
        None if corpus.times is None else corpus.times[origins],
        (*corpus.notices, notice),
    )


def _check_objective(corpus: Corpus, method: MethodSettings) -> None:
    needs_two = {"recall": method.recall, "budget": method.budget}
    needs_two["objective=weighted"] = method.objective == "weighted"
    for name, given in needs_two.items():
        if given and len(corpus.classes) > 2:
            raise InputError(
                f"{name} needs two classes, and there are {len(corpus.classes)}: "
                f"{listed(corpus.classes)}. Name a positive class to set against the others."
            )


def _check_words(corpus: Corpus, method: MethodSettings) -> None:
    """Look no further than the first keyword."""
    settings = WordSettings.within(method).model_copy(update={"shapes": False})
    has_words = False
    for chunk in (corpus.texts[:20], *chunks(corpus.texts)):
        partitions = count_words(chunk, settings).words["partition"]
        if (partitions == KEYWORD).any():
            return
        has_words |= len(partitions) > 0
    holds = "only stop words" if has_words else "no words, only digits and symbols"
    raise InputError(
        f"The texts in {listed(corpus.texts.columns)} hold {holds}, so there is nothing to select "
        "from. Choose a column of running text."
    )
