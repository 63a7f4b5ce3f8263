"""The report of an authorship run: the verdicts, and how far to trust them."""

from itertools import pairwise

import polars as pl

from termsieve.authorship.evaluation import LENGTHS
from termsieve.authorship.model import ATTRIBUTED, CANDIDATES, CAVEAT, OUTSIDER
from termsieve.authorship.summary import beats_chance
from termsieve.report.confusion import confusion_figures
from termsieve.report.outline import Figure, Outline, Result, Section, Tables, counted
from termsieve.report.plots import Axis, Plot, Series
from termsieve.report.signatures import signature_figures, word_figures
from termsieve.report.tables import LISTED, Cell, Column, Table, bars, names, numbers

_SHOWN = 20
_VERDICT_TONES = {ATTRIBUTED: "accent", OUTSIDER: "warn"}
_WINDOWS = 400  # characters of a long text's stretches


def outline(result: Result, tables: Tables) -> Outline:
    """The verdicts, the held-out scores, and the published figures."""
    held_out, authors = result["held_out"], counted(len(result["authors"]), "author")
    warnings = {
        "No held-out score": held_out is None,
        "No better than chance": held_out is not None and not beats_chance(held_out),
        "Cannot rule out an outsider": result["ranks_only"],
    }
    languages = ", ".join(f"{count:,} {name}" for name, count in result["languages"].items())
    trust, mixed = [], []
    if held_out:
        trust = [_methods(result, tables["methods"]), _by_length(tables["by_length"])]
        trust += [_calibration(tables["calibration"]), _by_author(tables["by_author"])]
        mixed = confusion_figures(tables["confusion"], "Author", "texts") + _overlaps(tables)
    return Outline(
        f"{counted(result['questioned'], 'questioned text')} against {authors}"
        if result["questioned"]
        else f"Telling {authors} apart",
        f"Authorship · known texts: {languages} · method {result['method']}",
        [warning for warning, applies in warnings.items() if applies],
        [*_attributed(tables), *_headlines(result)],
        [
            Section("Verdicts", _verdicts(tables)),
            Section("How far to trust it", trust),
            Section("Who is taken for whom", mixed),
            Section("Signatures", signature_figures(tables)),
            Section("Words and letters", word_figures(tables)),
        ],
    )


def _attributed(tables: Tables) -> list[tuple[str, str]]:
    if (answers := tables.get("questioned")) is None:
        return []
    named = (answers["verdict"] == ATTRIBUTED).sum()
    return [(f"{named:,} of {answers.height:,}", "questioned texts attributed to an author")]


def _headlines(result: Result) -> list[tuple[str, str]]:
    held_out, open_set = result["held_out"], result["open_set"]
    if held_out is None:
        return []
    if result["ranks_only"]:  # it names an author for every text
        open_set = {}
    shares = {
        "of held-out texts had the right author first": held_out["accuracy"],
        "is what always naming one author scores": held_out["chance"],
        "right when it named an author": open_set.get("right_when_attributed"),
        "of outsiders' texts were wrongly attributed": open_set.get("outsiders_attributed"),
    }
    return [(f"{share:.1%}", what) for what, share in shares.items() if share is not None]


def _verdicts(tables: Tables) -> list[Figure]:
    if (answers := tables.get("questioned")) is None:
        return []
    rows = answers.head(LISTED)
    evidence = [
        Cell(because.replace(f" {CAVEAT}", ""), _ranking(candidates, windows))
        for because, candidates, windows in rows["because", "candidates", "windows"].iter_rows()
    ]
    tones = [_VERDICT_TONES.get(verdict, "plain") for verdict in rows["verdict"]]
    # As in the summary, no probability is shown as certain.
    chances = rows.select(pl.when(pl.col("predicted").is_not_null()).then(pl.col("score")))
    columns = [
        names("Text", rows["id"], [counted(words, "word") for words in rows["words"]]),
        names("Verdict", rows["verdict"], tones=tones),
        names("Nearest author", rows["predicted"]),
        numbers("Probability", chances.to_series().clip(0, 0.99), ".0%"),
        Column("Evidence", "prose", evidence),
    ]
    caption = f"{CAVEAT} A probability assumes that one of the candidates wrote the text."
    files = [f"{name}.csv" for name in ("questioned", "windows") if name in tables]
    table = Table(columns, _SHOWN, answers.height)
    return [Figure("Questioned texts", caption, files, table, wide=True)]


def _ranking(candidates: str | None, windows: str | None) -> str:
    if windows and len(windows) > _WINDOWS:
        windows = f"{windows[:_WINDOWS].rpartition('; ')[0]}; …"
    parts = {"Candidates": candidates, "By window": windows}
    return "\n".join(f"{name}: {text}" for name, text in parts.items() if text)


def _methods(result: Result, methods: pl.DataFrame) -> Figure:
    rows = methods.sort("accuracy", descending=True, maintain_order=True)
    own = rows["method"] == result["method"]
    columns = [
        names("Method", rows["method"], tones=["accent" * used for used in own]),
        bars("Right first", rows["accuracy"], ".1%", 1, ["" if used else "plain" for used in own]),
        *[numbers("In top 5", rows["top_5"], ".1%")] * (len(result["authors"]) > CANDIDATES),
        numbers("Mean by author", rows["balanced_accuracy"], ".1%"),
    ]
    caption = f"Each on the same {counted(rows['texts'][0], 'held-out text')}."
    return Figure("The methods side by side", caption, ["methods.csv"], Table(columns))


def _accuracy(rows: pl.DataFrame) -> list[Column]:
    return [
        numbers("Texts", rows["texts"]),
        bars("Right first", rows["accuracy"], ".0%", 1),
        numbers("Attributed", rows["attributed"], ".0%"),
    ]


def _by_length(rows: pl.DataFrame) -> Figure:
    spans = {low: f"{low:,}–{high - 1:,}" for low, high in pairwise(LENGTHS)}
    bands = [spans.get(low, f"{low:,} or more") for low in rows["words_from"]]
    caption = "Attributed is the share that got a name as its verdict."
    table = Table([names("Words", bands), *_accuracy(rows)])
    return Figure("Accuracy by length of text", caption, ["by_length.csv"], table)


def _by_author(authors: pl.DataFrame) -> Figure:
    rows = authors.sort("accuracy", maintain_order=True).head(LISTED)
    table = Table([names("Author", rows["author"]), *_accuracy(rows)], 8, authors.height)
    return Figure("Accuracy by author", "The hardest first.", ["by_author.csv"], table)


def _calibration(rows: pl.DataFrame) -> Figure:
    tips = [f"{row['accuracy']:.0%} of {counted(row['texts'], 'text')}" for row in rows.to_dicts()]
    plot = Plot(
        Axis.over("Probability given", 0, 1, form=".0%"),
        Axis.over("Share that was right", 0, 1, form=".0%"),
        [
            Series("Ideal", [0, 1], [0, 1], shape="dashes"),
            Series("Held out", rows["score"], rows["accuracy"], 0),
            Series("", rows["score"], rows["accuracy"], 0, "dots", tips),
        ],
    )
    caption = "Below the dashes, it is surer than it should be. A dot may stand for few texts."
    return Figure("Do the probabilities hold?", caption, ["calibration.csv"], plot)


def _overlaps(tables: Tables) -> list[Figure]:
    if (pairs := tables.get("overlaps")) is None:
        return []
    pairs = pairs.sort("overlapping", descending=True, maintain_order=True)
    rows = pairs.head(min(LISTED, max(10, int(pairs["overlapping"].sum()))))
    notes = ["cannot be told apart" * same for same in rows["overlapping"]]
    tones = ["second" if same else "plain" for same in rows["overlapping"]]
    columns = [
        names("Author", rows["author"], notes),
        names("And", rows["other"]),
        bars("Overlap", rows["overlap"], ".0%", 1, tones),
    ]
    caption = "Overlap is the share of two authors' held-out texts that fall in the same clusters."
    return [Figure("The most alike", caption, ["overlaps.csv"], Table(columns, 10))]
