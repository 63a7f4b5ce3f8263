"""The published figures of authorship: signatures, their projection, words and letters."""

import numpy as np
import polars as pl

from termsieve.report.outline import Figure, Tables
from termsieve.report.plots import COLOURS, Axis, Plot, Series, Traces
from termsieve.report.tables import LISTED, SIDE, Grid, Table, bars, names, numbers

_FEATURES = 30  # columns of a grid
_DOTS = 60  # of an author in the plane
_SPECKS = 1_000
_SHADED_Z = 1.5  # the z-score of the darkest cell


def signature_figures(tables: Tables) -> list[Figure]:
    """Mean signatures, the projection vectors, and the texts in their plane."""
    authors, cut = _authors(tables)
    means, projection = tables["mean_signatures"], tables["projection"]
    scores = means["z_score"].to_numpy().reshape(-1, projection.height)
    shown = means["author"].gather_every(projection.height).is_in(authors).to_numpy()
    apart = np.argsort(-scores.std(axis=0), kind="stable")[:_FEATURES]
    features = projection["feature"].gather(np.sort(apart)).to_list()
    cells = means.select("author", "feature", "z_score", shade=pl.col("z_score") / _SHADED_Z)
    scale = (f"−{_SHADED_Z}", f"+{_SHADED_Z} standard deviations")
    flat = not projection["y"].abs().sum()  # two authors give one vector
    vectors = {"First vector": "x"} | ({} if flat else {"Second vector": "y"})
    weights = projection.select(vectors.values()).to_numpy().T
    return [
        Figure(
            "Mean signature per author",
            f"A bar for each of {projection.height:,} features: up where the author is above the "
            f"mean of all texts, down where below, in standard deviations.{cut}",
            ["mean_signatures.csv"],
            Traces.of(authors, scores[shown], projection["group"]),
            wide=True,
        ),
        Figure(
            "The features that differ most",
            f"Each author's mean against the mean of all texts.{cut}",
            ["mean_signatures.csv"],
            Grid.of(cells, ("Author", authors), ("Feature", features), "+.1f", scale),
            wide=True,
        ),
        Figure(
            "Projection vectors",
            "Each feature's weight in Fisher's discriminant, which best separates the authors.",
            ["projection.csv"],
            Traces.of(list(vectors), weights, projection["group"]),
            wide=True,
        ),
        *(_heaviest(projection, name, column) for name, column in vectors.items()),
        *_planes(tables["plane"], authors, flat, cut),
    ]


def word_figures(tables: Tables) -> list[Figure]:
    """Unique words, word frequencies and Tamil letters."""
    authors, cut = _authors(tables)
    figures = [_unique_words(tables["unique_words"])]
    if (words := tables.get("word_frequencies")) is not None:
        figures.append(_frequencies(words, authors, cut))
    if (letters := tables.get("tamil_letters")) is not None:
        figures += _tamil(letters)
    return figures


def _authors(tables: Tables) -> tuple[list[str], str]:
    """Those that the figures have room for, and a sentence on it if that is not all."""
    every = tables["unique_words"]
    most = every["texts"].rank("ordinal", descending=True) <= SIDE
    cut = f" These are the {SIDE} of {every.height:,} authors with the most texts."
    return every["author"].filter(most).to_list(), cut * (every.height > SIDE)


def _frequencies(words: pl.DataFrame, authors: list[str], cut: str) -> Figure:
    uses = words.group_by("word").agg(pl.col("count").sum())
    common = uses.sort("count", "word", descending=[True, False])["word"].head(_FEATURES).to_list()
    cells = words.filter(pl.col("author").is_in(authors)).select(
        "author", "word", "share", shade=pl.col("share") / pl.col("share").max().over("word")
    )
    scale = ("never", "the word's highest share")
    grid = Grid.of(cells, ("Author", authors), ("Word", common), ".2%", scale)
    caption = f"The commonest words of the word list, as a share of each author's words.{cut}"
    return Figure("Word frequencies", caption, ["word_frequencies.csv"], grid, wide=True)


def _tamil(letters: pl.DataFrame) -> list[Figure]:
    """The kinds of letter, and each vowel and consonant, of the authors who write Tamil."""
    letters = letters.filter(pl.col("share").max().over("author") > 0)
    single = letters.filter(group="Tamil letters")
    if not (most := max(single["share"], default=0)):
        return []
    authors = letters["author"].unique(maintain_order=True).to_list()
    kinds = letters.filter(group="Tamil characters").partition_by("letter")
    columns = [
        bars(kind["letter"][0].capitalize(), kind["share"].head(LISTED), ".1%", 1) for kind in kinds
    ]
    grid = Grid.of(
        single.select("author", "letter", "share", shade=pl.col("share") / most),
        ("Author", authors[:SIDE]),
        ("Letter", single["letter"].unique(maintain_order=True).to_list()),
        ".1%",
        ("0%", f"{most:.0%}"),
    )
    caption = "Shares of each author's Tamil letters."
    files = ["tamil_letters.csv"]
    cut = f" These are the first {SIDE} of {len(authors):,} authors." * (len(authors) > SIDE)
    table = Table([names("Author", authors[:LISTED]), *columns], 10, len(authors))
    return [
        Figure("Tamil letters", caption + cut, files, grid, wide=True),
        Figure("Kinds of Tamil letter", caption, files, table, wide=True),
    ]


def _heaviest(projection: pl.DataFrame, name: str, column: str) -> Figure:
    rows = projection.sort(pl.col(column).abs(), descending=True, maintain_order=True).head(8)
    tones = ["" if weight > 0 else "second" for weight in rows[column]]
    columns = [names("Feature", rows["feature"]), bars("Weight", rows[column], "+.3f", tones=tones)]
    return Figure(f"{name}: heaviest features", "", ["projection.csv"], Table(columns))


def _planes(plane: pl.DataFrame, authors: list[str], flat: bool, cut: str) -> list[Figure]:
    """As many planes as it takes to give each author a colour."""
    if flat:
        plane = plane.with_columns(y=pl.int_range(1, pl.len() + 1).over("author"))
    x = Axis.over("First vector", plane["x"])
    y = Axis.over("Text number" if flat else "Second vector", plane["y"], least=1 if flat else 1e-3)
    panels = -(-len(authors) // COLOURS)
    figures = []
    for number, group in enumerate(np.array_split(np.arange(len(authors)), panels), 1):
        own = [authors[at] for at in group]
        others = _thinned(plane.filter(~pl.col("author").is_in(own)), _SPECKS)
        series = [Series("Others", others["x"], others["y"], None, "specks")] * bool(others.height)
        for colour, author in enumerate(own):
            texts = _thinned(plane.filter(author=author), _DOTS)
            tips = [f"Text {name}" for name in texts["id"]]
            series.append(Series(author, texts["x"], texts["y"], colour, "dots", tips))
        title = "The texts in the plane" + f", {number} of {panels}" * (panels > 1)
        caption = (
            f"A dot per known text, up to {_DOTS} an author. The vectors were fitted to these "
            f"texts, so new ones lie less far apart.{cut}"
        )
        plot = Plot(x, y, series)
        figures.append(Figure(title, caption * (number == 1), ["plane.csv"], plot, panels == 1))
    return figures


def _thinned(rows: pl.DataFrame, most: int) -> pl.DataFrame:
    return rows[np.linspace(0, rows.height - 1, min(most, rows.height)).astype(int)]


def _unique_words(authors: pl.DataFrame) -> Figure:
    rows = authors.sort("unique_words", descending=True, maintain_order=True).head(LISTED)
    columns = [
        names("Author", rows["author"]),
        bars("Unique words", rows["unique_words"]),
        numbers("All words", rows["words"]),
        numbers("Used once", rows["used_once"]),
        numbers("Used by no other", rows["used_by_no_other"]),
    ]
    caption = (
        "The more an author wrote, the more unique words there are, so read it with the total."
    )
    table = Table(columns, 10, authors.height)
    return Figure("Unique words", caption, ["unique_words.csv"], table, wide=True)
