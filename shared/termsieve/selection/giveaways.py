"""What in the texts looks like a copy of the label, such as a tag that was added after triage."""

import numpy as np
import polars as pl

from termsieve.corpus.corpus import Corpus
from termsieve.text.lexicon import as_words

_TAG = r"\[[^\[\]\n]{1,40}\]"
_FEWEST_ROWS = 5
_PRECISION, _COVERAGE = pl.col("precision"), pl.col("coverage")


def find_giveaways(corpus: Corpus, terms: pl.DataFrame, ignored: list[str]) -> dict[str, str]:
    """Each suspect string, with the setting that removes it."""
    # Excluding a tag's word would leave its brackets to tell, so a tag is cut out whole.
    if tags := [tag for tag in _tags(corpus) if tag not in as_words(ignored)]:
        return dict.fromkeys(tags, "ignore")
    own_name = pl.col("words").list.contains(as_words(terms["direction"].to_list()))
    telling = (_PRECISION >= 0.9) & ((_COVERAGE >= 0.8) | own_name & (_COVERAGE >= 0.3))
    found = terms.filter(telling, pl.col("rows") >= _FEWEST_ROWS)
    if len(corpus.classes) == 2:
        found = found.filter(direction=corpus.classes[1])
    return dict.fromkeys(found["term"], "exclude")


def _tags(corpus: Corpus) -> list[str]:
    """Bracketed tags that many rows of one class have, and almost no others."""
    tags = corpus.texts.select(tag=pl.concat_list(pl.all().str.extract_all(_TAG)))
    rows = tags.with_columns(label=corpus.labels).with_row_index().explode("tag").drop_nulls()
    counts = (
        rows.with_columns(pl.col("tag").str.to_lowercase()).unique().group_by("tag", "label").len()
    )
    found = counts.with_columns(
        precision=pl.col("len") / pl.col("len").sum().over("tag"),
        coverage=pl.col("len") / np.bincount(corpus.labels)[counts["label"].to_numpy()],
    ).filter(_PRECISION >= 0.9, _COVERAGE >= 0.2, pl.col("len") >= _FEWEST_ROWS)
    if len(corpus.classes) == 2:
        found = found.filter(label=1)
    return found.sort("len", "tag", descending=[True, False])["tag"].to_list()
