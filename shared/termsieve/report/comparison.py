"""The report of a comparison."""

import polars as pl

from termsieve.report.outline import Figure, Outline, Result, Section, Tables, counted
from termsieve.report.plots import Axis, curves
from termsieve.report.selection import RATES, describe_rows, describe_task
from termsieve.report.tables import Table, intervals, names, numbers
from termsieve.selection.standings import LEVEL


def outline(result: Result, tables: Tables) -> Outline:
    """The standings, whether the gaps are real, and how each search went."""
    arms = {arm["name"]: arm["held_out"] for arm in result["arms"]}
    closest = result["pairs"][0]
    best, clear = arms[closest["arm"]], closest["p_value"] < LEVEL
    lead = f"lead over {closest['against']}, {'more than' if clear else 'within the'} noise"
    return Outline(
        f"{len(arms)} methods compared for {describe_task(result)}",
        f"Comparison · {describe_rows(result)} · {counted(result['repeats'], 'run')} of each",
        ["Stopped early"] if result["stopped"] else [],
        [
            (f"{best['balanced_accuracy']:.3f}", f"held-out balanced accuracy of {closest['arm']}"),
            (f"{closest['difference']:+.3f}", lead),
            (f"{best['terms']:,.0f}", "terms on average"),
        ],
        [
            Section("Standings", [*_standings(result, tables), _pairs(tables["pairs"])]),
            Section("The searches", _curves(result, tables["curves"])),
        ],
    )


def _standings(result: Result, tables: Tables) -> list[Figure]:
    score = pl.col("balanced_accuracy")
    spans = tables["runs"].group_by("arm", "score").agg(low=score.min(), high=score.max())
    arms = tables["arms"].join(spans, ["arm", "score"], maintain_order="left")
    spread = " A dot is the mean of the runs, and a line their range." * (result["repeats"] > 1)
    captions = {
        "held out": "On rows that the search never saw. These are the figures to quote.",
        "in search": "On the rows that chose the terms, which flatters a long search.",
    }
    axis = Axis.over("Balanced accuracy", arms["low"], arms["high"], form=".2f", least=0.02)
    figures = []
    for kind, caption in captions.items():
        rows = arms.filter(score=kind).sort(score, descending=True, maintain_order=True)
        tones = ["accent" if kind == "held out" else "plain"] * rows.height
        columns = [
            names("Method", rows["arm"]),
            intervals(axis, rows.select("low", "high", score).rows(), tones),
            numbers("Terms", rows["terms"]),
            *(numbers(label, rows[name], ".1%") for name, label in RATES.items()),
        ]
        files, table = ["arms.csv", "runs.csv"], Table(columns)
        figures.append(Figure(kind.capitalize(), caption + spread, files, table, wide=True))
    return figures


def _pairs(pairs: pl.DataFrame) -> Figure:
    clear = pairs["p_value"] < LEVEL
    verdicts = ["more than noise" if real else "within noise" for real in clear]
    columns = [
        names("Method", pairs["arm"]),
        names("Against", pairs["against"]),
        numbers("Lead", pairs["difference"], "+.3f"),
        numbers("p", pairs["p_value"], ".2g"),
        names("The lead is", verdicts, tones=["good" if real else "plain" for real in clear]),
    ]
    caption = (
        "Held-out balanced accuracy on the same folds, by Nadeau and Bengio's paired t-test. "
        f"A lead counts if p is below {LEVEL}; p is not adjusted for the number of pairs."
    )
    return Figure("Are the gaps real?", caption, ["pairs.csv"], Table(columns, 10), wide=True)


def _curves(result: Result, history: pl.DataFrame) -> list[Figure]:
    arms = history.partition_by("arm")
    caption = "In search, for each generation's best list"
    caption += f", averaged over {result['repeats']} runs." if result["repeats"] > 1 else "."
    measures = [(name, label, ".0%", 0.01) for name, label in RATES.items()]
    measures += [("best", "Fitness", ",g", 1e-3), ("terms", "Terms", ",g", 1)]
    return [
        Figure(
            f"{label} per generation",
            caption,
            ["curves.csv"],
            curves(label, [(a["arm"][0], a["generation"], a[name]) for a in arms], form, least),
        )
        for name, label, form, least in measures
    ]
