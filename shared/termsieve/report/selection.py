"""The report of a selection."""

import polars as pl

from termsieve.report.confusion import confusion_figures
from termsieve.report.outline import Figure, Outline, Result, Section, Tables, counted
from termsieve.report.plots import Axis, Plot, Series, curves
from termsieve.report.tables import Table, bars, intervals, names, numbers, prose
from termsieve.report.terms import class_figures, step_figure, stop_word_figures, term_figure
from termsieve.selection.scores import EXCERPT
from termsieve.selection.summary import found_nothing

RATES = {
    "tp_rate": "TP rate",
    "tn_rate": "TN rate",
    "precision": "Detection rate (precision)",
    "detection_from_rates": "Detection rate (from rates)",
}
_ROWS_SHOWN = 5


def outline(result: Result, tables: Tables) -> Outline:
    """The answer and its rivals, the terms, their use, the mistakes, and the search."""
    held_out, terms = result["held_out"], tables["terms"]
    nothing = found_nothing(result)
    task = describe_task(result)
    warnings = {
        "No better than chance": nothing,
        "No held-out score": held_out is None,
        "Terms may give the label away": result["giveaways"],
        "Stopped early": result["stopped"],
    }
    search = [*_history(result, tables["history"]), step_figure(tables)]
    return Outline(
        f"Nothing reliable was found for {task}"
        if nothing
        else f"{counted(terms.height, 'term')} for {task}",
        f"Term selection · {describe_rows(result)}",
        [warning for warning, applies in warnings.items() if applies],
        _headlines(result, nothing),
        [
            Section("Against simpler methods", _baselines(result)),
            Section("The terms", [term_figure(result, terms), *class_figures(result, terms)]),
            Section("Stop words", stop_word_figures(tables)),
            Section("In use", [*_effort(result, tables), *_sizes(tables), *_matrix(tables)]),
            Section("Rows to look at", _rows(result, tables)),
            Section("The search", search),
        ],
    )


def describe_task(result: Result) -> str:
    """What the model is for, as the end of a title."""
    if result["positive"] is None:
        return f"telling {len(result['classes']):,} classes apart"
    return f"finding “{result['positive']}”"


def describe_rows(result: Result) -> str:
    """How many rows there are, and which columns were read."""
    texts = " and ".join(result["settings"]["text"])
    return counted(result["rows"], "row") + (f" · text from {texts}" if texts else "")


def _headlines(result: Result, nothing: bool) -> list[tuple[str, str]]:
    size = (f"{len(result['terms']):,}", f"selected, of {counted(result['candidates'], 'term')}")
    if (held_out := result["held_out"]) is None:
        inside = result["in_search"]["balanced_accuracy"]
        return [size, (f"{inside:.3f}", "balanced accuracy in search, no guide to new texts")]
    lines = [(f"{held_out['balanced_accuracy']:.3f}", "balanced accuracy on held-out rows")]
    if nothing:
        return [*lines, (f"{held_out['chance']:.3f}", "is what guessing scores")]
    for best in result["baselines"][:1]:
        lines.append((f"{best['balanced_accuracy']:.3f}", f"for the best baseline, {best['name']}"))
    for row in result["review"]:
        if row["reviewed"] == 0.05:
            lines.append((f"{row['recall']:.0%}", "of the positives found by reading the top 5%"))
    return [*lines, size]


def _baselines(result: Result) -> list[Figure]:
    if not result["baselines"]:
        return []
    own = result["held_out"] | {"name": "the selected terms", "lead": None}
    methods = sorted([own, *result["baselines"]], key=lambda row: -row["balanced_accuracy"])
    tones = ["accent" if row is own else "plain" for row in methods]
    scores = [(*row["interval"], row["balanced_accuracy"]) for row in methods]
    columns = [
        names(
            "Method", [row["name"] for row in methods], tones=[t * (t != "plain") for t in tones]
        ),
        intervals(Axis.over("Balanced accuracy", scores, form=".2f", least=0.02), scores, tones),
        numbers("Terms", [row["terms"] for row in methods]),
        numbers("TP rate", [row["tp_rate"] for row in methods], ".0%"),
        numbers("TN rate", [row["tn_rate"] for row in methods], ".0%"),
        numbers("Precision", [row["precision"] for row in methods], ".0%"),
        names("Against the selection", [_standing(row["lead"]) for row in methods]),
    ]
    caption = (
        f"Each method scored the same {own['rows']:,} rows without having seen them, in "
        f"{own['folds']} folds ({own['split']}). Balanced accuracy is the mean share of each class "
        "that is found; a line is its 95% interval. Terms are the mean over the folds."
    )
    files = ["baselines.csv", "sizes.csv"]
    return [Figure("Held-out scores", caption, files, Table(columns), wide=True)]


def _standing(lead: list[float] | None) -> str:
    if lead is None:
        return ""
    return "clearly worse" if lead[0] > 0 else "clearly better" if lead[1] < 0 else "within noise"


def _effort(result: Result, tables: Tables) -> list[Figure]:
    if (effort := tables.get("effort")) is None:
        return []
    read, review = effort["reviewed"], pl.DataFrame(result["review"])
    plot = Plot(
        Axis.over("Share of the rows read, highest score first", 0, 1, form=".0%"),
        Axis.over("Share", 0, 1, form=".0%"),
        [
            Series("Recall", [0, *read], [0, *effort["recall"]], 0),
            Series("Precision", read, effort["precision"], 1),
            Series("Recall in random order", [0, 1], [0, 1], shape="dashes"),
        ],
    )
    columns = [
        names("Read the top", [f"{share:.0%}" for share in review["reviewed"]]),
        bars("Recall", review["recall"], ".0%", 1),
        bars("Precision", review["precision"], ".0%", 1, ["second"] * len(review)),
    ]
    caption = (
        "Recall is the share of all positives that you have found. Precision is the share of "
        "positives among the rows that you have read."
    )
    steps = "What to expect when new texts are read in the order of their scores."
    return [
        Figure("Precision and recall against review effort", caption, ["effort.csv"], plot),
        Figure("How much to read", steps, ["effort.csv"], Table(columns)),
    ]


def _sizes(tables: Tables) -> list[Figure]:
    if (sizes := tables.get("sizes")) is None:
        return []
    terms, scores = sizes["terms"], sizes["balanced_accuracy"]
    low, high = sizes["interval_low"], sizes["interval_high"]
    tips = [f"{counted(n, 'term')}: {score:.3f}" for n, score in zip(terms, scores, strict=True)]
    plot = Plot(
        Axis.logarithmic("Terms", max(terms)),
        Axis.over("Balanced accuracy", low, high, form=".2f", least=0.01),
        [
            Series.band("95% interval", terms, low, high, 0),
            Series("Held out", terms, scores, 0),
            Series("", terms, scores, 0, "dots", tips),
        ],
    )
    caption = "The list cut to its most important terms, with the model fitted again."
    return [Figure("Score against number of terms", caption, ["sizes.csv"], plot)]


def _matrix(tables: Tables) -> list[Figure]:
    return confusion_figures(tables["confusion"], "Label", "rows") if "confusion" in tables else []


def _rows(result: Result, tables: Tables) -> list[Figure]:
    two = result["positive"] is not None
    listings = {
        "missed_positives": (
            "Likeliest missed positives",
            f"Not labelled “{result['positive']}”, yet scored highest. Their labels may be wrong.",
        ),
        "mistakes": (
            "Worst mistakes",
            f"Labelled “{result['positive']}”, yet scored lowest. Expect to miss such texts."
            if two
            else "The wrong answers that the model was surest of.",
        ),
    }
    figures = []
    for name, (title, caption) in listings.items():
        if (rows := tables.get(name)) is None or rows.is_empty():
            continue
        classes = [names("Label", rows["label"]), names("Predicted", rows["predicted"])]
        columns = [
            names("Row", rows["id"]),
            *([] if two else classes),
            numbers("Score", rows["score"], ".3f"),
            names("Because of", rows["because"]),
            prose("Text", [text + "…" * (len(text) == EXCERPT) for text in rows["text"]]),
        ]
        table = Table(columns, _ROWS_SHOWN)
        figures.append(Figure(title, caption, [f"{name}.csv"], table, wide=True))
    return figures


def _history(result: Result, history: pl.DataFrame) -> list[Figure]:
    def lines(labels: dict[str, str]) -> list[tuple[str, pl.Series, pl.Series]]:
        return [(label, history["generation"], history[name]) for name, label in labels.items()]

    objective = result["settings"]["objective"].replace("_", " ")
    fitness = {"best_so_far": "Best so far", "best": "Generation's best", "mean": "Mean"}
    lengths = {"terms_so_far": "Best so far", "terms": "Generation's best"}
    rates = (
        "The shares of positives (TP) and of negatives (TN) that each generation's best list gets "
        "right, in search"
    )
    return [
        Figure(
            "TP, TN and detection rate per generation",
            f"{rates}{', as means over the classes' * (result['positive'] is None)}.",
            ["history.csv"],
            curves("Rate", lines(RATES), ".0%", 0.01),
        ),
        Figure(
            "Fitness per generation",
            "The objective, measured on the rows that the search sees.",
            ["history.csv"],
            curves(f"Objective: {objective}", lines(fitness)),
        ),
        Figure(
            "Terms per generation",
            f"The whole run scored {counted(result['evaluations'], 'list')} of terms.",
            ["history.csv"],
            curves("Terms", lines(lengths), least=1),
        ),
    ]
