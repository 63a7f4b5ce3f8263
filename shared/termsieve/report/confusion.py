"""The confusion matrix, of classes or of authors."""

import polars as pl

from termsieve.report.outline import Figure
from termsieve.report.tables import SIDE, Grid, Table, names, numbers

_PAIRS = 10
_NARROW = 4  # classes that fit in half the page
_GLANCE = 6  # up to so many classes, the matrix alone is quick to read


def confusion_figures(confusion: pl.DataFrame, truth: str, unit: str) -> list[Figure]:
    """The matrix and, for many classes, its worst cells. The columns are true, predicted, count."""
    cells = confusion.select(true=pl.nth(0), predicted=pl.nth(1), count=pl.nth(2))
    cells = cells.with_columns(share=pl.col("count") / pl.col("count").sum().over("true"))
    classes = pl.concat([cells["true"], cells["predicted"]]).unique(maintain_order=True)
    cells = cells.filter(pl.col("count") > 0)
    wrong = cells.filter(pl.col("true") != pl.col("predicted"))
    wrong = wrong.sort("count", "share", descending=True, maintain_order=True)
    caption = f"Held-out {unit}. Right answers are on the diagonal."
    if len(classes) > SIDE:
        caption += f" Of {len(classes):,}, these are the {SIDE} that are confused most."
        ranked = pl.Series([name for pair in wrong.head(SIDE**2).rows() for name in pair[:2]])
        worst = pl.concat([ranked.cast(pl.String), classes]).unique(maintain_order=True).head(SIDE)
        classes = classes.filter(classes.is_in(worst.implode()))
    shown = classes.to_list()
    tested = classes.filter(classes.is_in(cells["true"].implode())).to_list()
    grid = Grid.of(
        cells, (truth, tested), ("Predicted", shown), ",", ("none", f"all the line's {unit}")
    )
    many = len(shown) > _GLANCE
    figures = [
        Figure("Confusion matrix", caption, ["confusion.csv"], grid, wide=len(shown) > _NARROW)
    ]
    if many and wrong.height:
        top = wrong.head(_PAIRS)
        columns = [
            names(truth, top["true"]),
            names("Taken for", top["predicted"]),
            numbers(unit.capitalize(), top["count"]),
            numbers("Share", top["share"], ".0%"),
        ]
        caption = f"Share is of that {truth.lower()}'s held-out {unit}."
        figures.append(Figure("Commonest confusions", caption, ["confusion.csv"], Table(columns)))
    return figures
