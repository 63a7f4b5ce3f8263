"""What the held-out texts show: accuracy, also by length, and who is mistaken for whom."""

from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from termsieve.authorship.clusters import k_means
from termsieve.authorship.method import membership
from termsieve.authorship.model import ATTRIBUTED
from termsieve.authorship.settings import MethodName
from termsieve.authorship.splits import Rows
from termsieve.compute.tasks import Ref, task

LENGTHS = [0, 25, 50, 100, 200, 400, 800, 1_600]
_OVERLAPPING = 0.5
_FEWEST_TO_OVERLAP = 5  # texts; two authors with one or two each share a cluster by chance

_RIGHT = pl.col("place") == 1
_ATTRIBUTED = pl.col("verdict") == ATTRIBUTED
_ACCURACY = (
    pl.len().cast(pl.Int64).alias("texts"),
    _RIGHT.mean().alias("accuracy"),
    (pl.col("place") > 0).mean().alias("top_5"),
)


@task
def evaluate(
    known: Ref[pl.DataFrame],
    authors: tuple[str, ...],
    method: MethodName,
    trials: dict[MethodName, list[pl.DataFrame]],
    outsiders: list[pl.DataFrame],
) -> tuple[dict[str, Any], dict[str, pl.DataFrame]]:
    """The figures for `result.json`, and the tables. `known` has `id`, `label` and `words`."""
    names = pl.Series(authors)
    scored = {name: _scored(known.value, names, parts) for name, parts in trials.items()}
    own = scored[method].with_columns(score=pl.col("chances").list.first())
    methods = pl.DataFrame([{"method": name} | _accuracy(rows) for name, rows in scored.items()])
    pairs = _overlaps(own, names)
    figures = {
        "held_out": _accuracy(own) | {"authors": own["author"].n_unique(), "chance": _chance(own)},
        "open_set": _open_set(own, outsiders),
        "methods": methods.to_dicts(),
        "overlapping": pairs.filter("overlapping").select("author", "other").rows(),
    }
    figures["overlapping"] = [list(pair) for pair in figures["overlapping"]]
    floor = pl.lit(pl.Series(LENGTHS)).gather(
        pl.lit(pl.Series(LENGTHS)).search_sorted(pl.col("words"), "right") - 1
    )
    tenth = (pl.col("score") * 10).floor().clip(0, 9) / 10
    tables = {
        "methods": methods,
        "held_out": own.select(
            "id",
            "fold",
            "author",
            "predicted",
            "score",
            "verdict",
            "words",
            place=pl.col("place").replace(0, None),
        ),
        "by_author": _by(own, pl.col("author"), attributed=_ATTRIBUTED.mean()),
        "by_length": _by(own, floor.alias("words_from"), attributed=_ATTRIBUTED.mean()),
        "calibration": _by(own, tenth.alias("score_from"), score=pl.col("score").mean()),
        "confusion": own.group_by("author", "predicted")
        .agg(texts=pl.len().cast(pl.Int64))
        .with_columns(share=pl.col("texts") / pl.col("texts").sum().over("author"))
        .sort("author", "predicted"),
        "overlaps": pairs,
    }
    return figures, tables


def _scored(known: pl.DataFrame, names: pl.Series, parts: list[pl.DataFrame]) -> pl.DataFrame:
    """The trials' rows in the input's order. `place` is the true author's, or 0 past the fifth."""
    folds = [part.with_columns(fold=pl.lit(at + 1, pl.Int64)) for at, part in enumerate(parts)]
    rows = pl.concat(folds).sort("row")
    rows = rows.hstack(known[rows["row"]])
    places = [
        ranked.index(label) + 1 if label in ranked else 0
        for ranked, label in rows.select("ranked", "label").iter_rows()
    ]
    return rows.with_columns(
        author=names.gather(rows["label"]),
        predicted=names.gather(rows["ranked"].list.first()),
        place=pl.Series(places),
    )


def _by(rows: pl.DataFrame, key: pl.Expr, **more: pl.Expr) -> pl.DataFrame:
    table = rows.group_by(key).agg(*_ACCURACY, **more).sort(pl.first())
    # A sum's last digits depend on how many threads polars has.
    return table.with_columns(pl.col(pl.Float64).round(6))


def _accuracy(rows: pl.DataFrame) -> dict[str, Any]:
    by_author = _by(rows, pl.col("author"))["accuracy"].to_numpy()
    return rows.select(*_ACCURACY).row(0, named=True) | {
        "balanced_accuracy": by_author.mean().item()
    }


def _chance(rows: pl.DataFrame) -> float:
    """The accuracy of always naming the author with the most texts."""
    return np.bincount(rows["label"]).max().item() / rows.height


def _open_set(own: pl.DataFrame, outsiders: list[pl.DataFrame]) -> dict[str, Any]:
    verdicts = [verdict for part in outsiders for verdict in part["verdict"]]
    known = own.select(
        attributed=_ATTRIBUTED.mean(), right_when_attributed=_RIGHT.filter(_ATTRIBUTED).mean()
    )
    return known.row(0, named=True) | {
        "outsider_texts": len(verdicts),
        "outsiders_attributed": verdicts.count(ATTRIBUTED) / len(verdicts) if verdicts else None,
    }


def _overlaps(rows: pl.DataFrame, names: pl.Series) -> pl.DataFrame:
    """Pairs of authors whose texts fall into the same clusters, or are taken for each other's."""
    present, labels = np.unique(rows["label"], return_inverse=True)
    starts = np.concatenate([[0], np.cumsum(rows["ranked"].list.len())]).astype(np.int64)
    roots = np.sqrt(rows["chances"].explode().to_numpy())
    points = sparse.csr_array((roots, rows["ranked"].explode().to_numpy(), starts))
    clusters = k_means(points, (membership(labels) @ points).toarray())[1]
    in_cluster = _shares(labels, clusters, len(present))
    taken_for = _shares(labels, rows["ranked"].list.first().to_numpy(), len(names))[:, present]
    overlap = np.array([np.minimum(own, in_cluster).sum(axis=1) for own in in_cluster])
    confusion = (taken_for + taken_for.T) / 2
    first, second = np.nonzero(np.triu(overlap + confusion, 1))
    enough = np.bincount(labels) >= _FEWEST_TO_OVERLAP
    return pl.DataFrame(
        {
            "author": names.gather(present[first]),
            "other": names.gather(present[second]),
            "overlap": overlap[first, second],
            "confusion": confusion[first, second],
            "overlapping": (overlap[first, second] >= _OVERLAPPING)
            & enough[first]
            & enough[second],
        }
    ).sort("overlap", "confusion", descending=True, maintain_order=True)


def _shares(labels: Rows, values: Rows, width: int) -> np.ndarray:
    """(authors, width) the share of each author's texts that have each value."""
    places = np.arange(len(values)), values
    return (
        membership(labels) @ sparse.csr_array((np.ones(len(values)), places), (len(values), width))
    ).toarray()
