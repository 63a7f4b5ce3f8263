"""The figures of a selection's terms and stop words."""

from typing import Any

import polars as pl

from termsieve.report.outline import Figure, Result, Tables, counted
from termsieve.report.tables import LISTED, Cell, Column, Table, Words, bars, names, numbers
from termsieve.selection.terms import find_term
from termsieve.text.counts import KEYWORD, SHAPE
from termsieve.text.variants import ANY_FIELD

_SHOWN = 20
_FORMS = 4  # other words named under a term
_STOP_WORDS = 60
_STEPS = {
    "words": "Distinct words",
    "stop words": "After stop words",
    "synonyms": "After synonyms",
    "stems": "After stems",
    "shapes and variants": "With shapes and variants added",
    "frequency": "After dropping rare ones",
}


def term_figure(result: Result, terms: pl.DataFrame) -> Figure:
    """The selected terms, the most important first."""
    top, several = terms.head(LISTED), terms["field"].n_unique() > 1
    rows = top.to_dicts()
    tones = [
        "accent" if result["positive"] in (None, name) else "plain" for name in top["direction"]
    ]
    notes = [_note(row, several, row["term"] in result["giveaways"]) for row in rows]
    flags = ["warn" if term in result["giveaways"] else "" for term in top["term"]]
    caption = "The most important first. Weight is how far a term moves the model's score."
    columns = [
        names("Term", top["term"], notes, flags),
        names("Points to", top["direction"], tones=tones),
        bars("Weight", top["weight"], ".2f", tones=tones),
        numbers("Rows", top["rows"]),
    ]
    if result["held_out"]:
        columns.append(numbers("Stability", top["stability"], ".0%"))
        caption += (
            f" Stability is the share of {result['held_out']['folds']} other searches, each on "
            "part of the rows, that chose it too."
        )
    if (top["partition"] == SHAPE).any():
        caption += " A shape is a way of writing: Xxx is any capitalised word inside a sentence."
    columns.append(Column("Example", "prose", [_example(row) for row in rows]))
    table = Table(columns, _SHOWN, terms.height)
    return Figure(counted(terms.height, "selected term"), caption, ["terms.csv"], table, wide=True)


def class_figures(result: Result, terms: pl.DataFrame) -> list[Figure]:
    """With many classes, each one's leading terms."""
    if result["positive"] is not None:
        return []
    leading = terms.group_by("direction").agg(pl.col("term").unique(maintain_order=True).head(10))
    found, classes = dict(leading.iter_rows()), list(result["classes"])[:LISTED]
    columns = [
        names("Class", classes),
        numbers("Rows", [result["classes"][name] for name in classes]),
        Column("Leading terms", "prose", [Cell(", ".join(found.get(n, "–"))) for n in classes]),
    ]
    table = Table(columns, 20, len(result["classes"]))
    caption = "The most important terms that point to each class."
    return [Figure("Terms by class", caption, ["terms.csv"], table, wide=True)]


def stop_word_figures(tables: Tables) -> list[Figure]:
    """The generic stop words that the model uses, and those that it does without."""
    if (words := tables["stop_words"]).is_empty():
        return []
    kept, dropped = words.filter("kept")["word"], words.filter(~pl.col("kept"))["word"]
    return [
        Figure(
            f"{counted(len(kept), 'stop word')} kept",
            "A generic stop list would remove these, but the model uses them. Commonest first.",
            ["stop_words.csv"],
            Words(kept.head(_STOP_WORDS).to_list(), len(kept[_STOP_WORDS:]), "accent"),
        ),
        Figure(
            f"{counted(len(dropped), 'stop word')} dropped",
            "The model does without these. They are the stop list for texts like yours.",
            ["stop_words.csv", "stop_list.txt"],
            Words(dropped.head(_STOP_WORDS).to_list(), len(dropped[_STOP_WORDS:])),
        ),
    ]


def step_figure(tables: Tables) -> Figure:
    """The terms left after each step, over all the text columns."""
    # Some fields skip steps, so the one with the most gives the order.
    steps = tables["steps"].sort(pl.len().over("field"), descending=True, maintain_order=True)
    steps = steps.group_by("step", maintain_order=True).agg(pl.col("terms").sum())
    tones = ["plain"] * steps.height + ["accent"]
    columns = [
        names("Step", [*steps["step"].replace(_STEPS), "Selected"]),
        bars("Terms", [*steps["terms"], tables["terms"].height], tones=tones),
    ]
    caption = "A word counts once for each text column that has it."
    return Figure("Terms left after each step", caption, ["steps.csv", "terms.csv"], Table(columns))


def _note(term: dict[str, Any], several_fields: bool, giveaway: bool) -> str:
    others = [word for word in term["words"] if word != term["term"]]
    more = f" and {len(others) - _FORMS:,} more" if len(others) > _FORMS else ""
    parts = {
        "may give the label away": giveaway,
        f"also {', '.join(others[:_FORMS])}{more}": others,
        f"in {term['field']}": several_fields and term["field"] != ANY_FIELD,
        term["partition"]: term["partition"] != KEYWORD,
    }
    return " · ".join(part for part, applies in parts.items() if applies)


def _example(term: dict[str, Any]) -> Cell:
    found = find_term(term["example"], term["words"], term["partition"] == SHAPE)
    return Cell(term["example"], marked=found.span() if found else None)
