"""Word counts to terms: synonyms and stems merged, and the frequent ones kept."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from termsieve.compute.tasks import record
from termsieve.errors import InputError
from termsieve.text.counts import KEYWORD, SHAPE, STOP_WORD, WordCounts
from termsieve.text.lexicon import as_words, senses
from termsieve.text.regrouping import members_of, regroup, rows_with, rows_with_each
from termsieve.text.settings import VocabularySettings
from termsieve.text.variants import (
    ANY_FIELD,
    PREFIX,
    PREFIX_OF_WORD,
    says_nothing_new,
    with_variants,
)

_PLACE = ["field", "partition"]  # words merge only within one field and partition
_WORD = pl.col("word")
_IS_PREFIX = pl.col("partition") == PREFIX
_NAME = pl.when(_IS_PREFIX).then("stem").otherwise("word")


@record
@dataclass(frozen=True)
class Vocabulary:
    """The columns of a term matrix.

    Attributes:
        terms: per column, `term` (its commonest word, or a prefix), `field`, `partition`, `words`
            (commonest first), `stems`, and `rows` (the training rows that have it).
    """

    terms: pl.DataFrame

    def __len__(self) -> int:
        return len(self.terms)

    def take(self, columns: NDArray[np.integer]) -> "Vocabulary":
        """The vocabulary of those columns, in that order."""
        return Vocabulary(self.terms[columns])

    def columns_of(self, words: pl.DataFrame) -> NDArray[np.int32]:
        """Each word's column in its own field and partition, or -1."""
        stems = self.terms.select(*_PLACE, stem="stems").with_row_index("column").explode("stem")
        found = words.join(stems, on=[*_PLACE, "stem"], how="left", maintain_order="left")
        return found["column"].cast(pl.Int32).fill_null(-1).to_numpy()

    def members(self, words: pl.DataFrame) -> sparse.csr_array:
        """(words, terms) with 1 where a word counts for a term. So does an unseen form of one."""
        wider = PREFIX in self.terms["partition"], ANY_FIELD in self.terms["field"]
        variants = with_variants(words.with_row_index("source"), *wider)
        sources = variants["source"].to_numpy()
        return members_of(sources, self.columns_of(variants), (len(words), len(self)))

    def transform(
        self, counts: WordCounts, rows: NDArray[np.integer] | None = None
    ) -> sparse.csr_array:
        """The term matrix of `rows` (all by default)."""
        merged = regroup(counts.matrix, self.members(counts.words), rows)
        merged.sort_indices()
        return merged

    def named(self, names: list[str]) -> NDArray[np.bool_]:
        """Which terms stand for one of `names`, each a word or FIELD:WORD."""
        names_of = pl.when(_IS_PREFIX).then("stems").otherwise("words")
        words = self.terms.select("field", word=names_of).with_row_index("column").explode("word")
        named = np.zeros(len(self), bool)
        named[words.filter(_is_named(names))["column"].to_numpy()] = True
        return named


def fit_vocabulary(
    counts: WordCounts, rows: NDArray[np.integer], settings: VocabularySettings
) -> tuple[Vocabulary, pl.DataFrame]:
    """The terms of the training `rows`, and per field how many are left after each `step`."""
    uses = rows_with_each(counts.matrix, rows)
    seen = counts.words.with_columns(uses=uses).with_row_index("column").filter(pl.col("uses") > 0)
    if seen.is_empty():
        raise InputError("Too few texts have any words: the training rows of one fold have none.")
    words = seen.filter(_is_on(settings) | _is_named(settings.include))
    words = words.with_columns(excluded=barred(words, settings.exclude))
    join_fields = settings.join_fields and seen["field"].n_unique() > 1
    words = with_variants(words, settings.prefixes, join_fields)

    stem_links = words.with_row_index("node").select("node", *_PLACE, key="stem")
    sense_links = _sense_links(words, settings)
    words = words.with_columns(
        synonym=_components(len(words), [sense_links]),
        group=_components(len(words), [sense_links, stem_links]),
    )
    pairs = words["column"].to_numpy(), words["group"].to_numpy()
    in_rows = rows_with(counts.matrix, members_of(*pairs, (len(counts.words), len(words))), rows)

    words = words.with_columns(rows=in_rows[words["group"].to_numpy()])
    kept = words.filter(pl.col("group").is_in(_frequent(words, len(rows), settings).implode()))
    if kept.is_empty():
        raise InputError(
            "No term is left to select from. Lower min_share, exclude less, "
            "or let the stop words or keywords be searched."
        )
    terms = (
        kept.with_columns(pl.col("uses").sum().over("group", "word") if join_fields else "uses")
        .sort("uses", "word", descending=[True, False])
        .group_by("group")
        .agg(
            _NAME.first().alias("term"),
            pl.col(*_PLACE, "rows").first(),
            words=pl.col("word").unique(maintain_order=True),
            stems=pl.col("stem").unique(maintain_order=True),
        )
        .sort(*_PLACE, "rows", "term", descending=[False, False, True, False])
        .drop("group")
    )
    is_word = ~pl.col("partition").is_in([SHAPE, PREFIX]) & (pl.col("field") != ANY_FIELD)
    steps = {
        "words": seen.filter(is_word).select("field", left="column"),
        "stop words": words.filter(is_word).select("field", left="column"),
        "synonyms": words.filter(is_word).select("field", left="synonym"),
        "stems": words.filter(is_word).select("field", left="group"),
    }
    if not words.select(is_word.all()).item():
        steps["shapes and variants"] = words.select("field", left="group")
    steps["frequency"] = kept.select("field", left="group")
    table = pl.concat(
        left.group_by("field").agg(step=pl.lit(step), terms=pl.col("left").n_unique())
        for step, left in steps.items()
    )
    return Vocabulary(terms), table.sort("field", maintain_order=True)


def barred(words: pl.DataFrame, exclude: list[str]) -> NDArray[np.bool_]:
    """Which words are excluded: by name, stem or prefix, or as a shape that spells one."""
    if not exclude:
        return np.zeros(len(words), bool)
    by_prefix = _is_named(exclude, PREFIX_OF_WORD) & (pl.col("partition") == KEYWORD)
    named = (_is_named(exclude) | by_prefix).any().over(*_PLACE, "stem")
    found = words.select("field", "word", "partition", named=named)
    spelled = found.with_row_index().filter(pl.col("partition") == SHAPE)
    spelled = spelled.with_columns(pl.col("word").str.extract_all(r"[\p{L}\p{M}\d]+"))
    smuggled = spelled.explode("word").join(found.filter("named"), on=["field", "word"], how="semi")
    return found["named"].scatter(smuggled["index"], True).to_numpy()


def _is_on(settings: VocabularySettings) -> pl.Expr:
    is_stop = pl.col("partition") == STOP_WORD
    return pl.when(is_stop).then(settings.stop_words != "off").otherwise(settings.keywords != "off")


def _is_named(names: list[str], word: pl.Expr = _WORD) -> pl.Expr:
    if not names:
        return pl.lit(False)
    wanted, word = as_words(names).implode(), word.str.to_lowercase()
    qualified = pl.col("field").str.to_lowercase() + ":" + word
    return word.is_in(wanted) | qualified.is_in(wanted)


def _sense_links(words: pl.DataFrame, settings: VocabularySettings) -> pl.DataFrame:
    nodes = words.with_row_index("node")
    if settings.synonyms == "off":
        return nodes.clear().select("node", *_PLACE, key="word")
    linked = nodes.filter(~pl.col("partition").is_in([SHAPE, PREFIX]))
    linked = linked.join(senses(settings.synonyms), on="word")
    return linked.select("node", *_PLACE, key="sense")


def _components(size: int, links: list[pl.DataFrame]) -> NDArray[np.int32]:
    """Number the groups of nodes that are joined by sharing a `key`."""
    first = pl.col("node").min().over(*_PLACE, "key")
    edges = pl.concat(table.select("node", first=first) for table in links).to_numpy().T
    graph = sparse.coo_array((np.ones(edges.shape[1], bool), tuple(edges)), shape=(size, size))
    return connected_components(graph, directed=False)[1]


def _frequent(words: pl.DataFrame, rows: int, settings: VocabularySettings) -> pl.Series:
    """The groups that pass the frequency cut. Ties go to the alphabet, never to a test row."""
    words = words.with_columns(word=_NAME)
    if settings.exclude:
        excluded = (pl.col("excluded") | _is_named(settings.exclude)).any().over("group")
        words = words.with_columns(excluded=excluded, rows=pl.col("rows") * ~excluded)
    in_one_field = _is_named([name for name in settings.include if ":" in name])
    if settings.prefixes or settings.join_fields:
        idle = pl.lit(says_nothing_new(words)) & ~in_one_field
        words = words.with_columns(excluded=pl.col("excluded") | idle)
    groups = (
        words.with_columns(included=_is_named(settings.include))
        .group_by("group")
        .agg(pl.col(*_PLACE, "rows", "column").first(), pl.col("included", "excluded").any())
        .filter(~pl.col("excluded"))
        .sort("rows", "column", descending=[True, False])
    )
    common = pl.col("rows") * 100 >= settings.min_share * rows
    top = pl.int_range(pl.len()).over(_PLACE) < settings.top_terms
    return groups.filter(common & top | pl.col("included"))["group"]
