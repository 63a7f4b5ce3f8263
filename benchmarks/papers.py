"""Both papers' tables on public data, with their exact parameters, in search and held out."""

import json
from pathlib import Path
from typing import Any

import polars as pl

from benchmarks.harness import DATA, publish
from benchmarks.inputs import columns_of
from termsieve.compute.base import drive
from termsieve.compute.local import LocalCompute
from termsieve.progress import Progress
from termsieve.selection.compare import run
from termsieve.selection.loading import load_corpus
from termsieve.selection.settings import CompareSettings
from termsieve.text.pieces import sentences

_BUGS = ("bugs_chromium_6k", "bugs_ambari", "bugs_camel", "bugs_derby")


def compare(source: Path | pl.DataFrame, **given: Any) -> dict[str, Any]:
    settings = CompareSettings.parse(given)
    corpus = load_corpus(source, settings, [arm.method for arm in settings.arm])
    with LocalCompute() as compute:
        return drive(run(corpus, settings, compute, Progress())).result


def rows_of(name: str, result: dict[str, Any], detection: str, own: str) -> list[list[str]]:
    """A row per arm, with the p-value of its held-out difference from the paper's `own` method."""
    p_values = {frozenset((p["arm"], p["against"])): f"{p['p_value']:.2g}" for p in result["pairs"]}

    def rates(score: dict[str, float]) -> str:
        return " / ".join(f"{score[rate]:.3f}" for rate in ("tp_rate", "tn_rate", detection))

    return [
        [
            name,
            arm["name"],
            f"{arm['in_search']['terms']:,.0f}",
            rates(arm["in_search"]),
            rates(arm["held_out"]),
            f"{arm['in_search']['balanced_accuracy']:.3f}",
            "{balanced_accuracy:.3f} ± {balanced_accuracy_sd:.3f}".format(**arm["held_out"]),
            p_values.get(frozenset((arm["name"], own)), ""),
        ]
        for arm in result["arms"]
    ]


def article_sentences() -> pl.DataFrame:
    """Whole articles cut by termsieve's splitter. A sentence with a place is positive."""
    rows = []
    for line in (DATA / "geovirus_articles.jsonl").read_text("utf-8").splitlines():
        article, end = json.loads(line), 0
        for sentence in sentences(article["text"]):
            begin = article["text"].index(sentence, end)
            end = begin + len(sentence)
            has_place = any(begin <= start < end for start, _ in article["locations"])
            rows.append((article["id"], sentence, "location" if has_place else "no_location"))
    return pl.DataFrame(rows, ["article_id", "text", "label"], orient="row")


def main() -> None:
    rates = ["In search: TP / TN / detection", "Held out: the same"]
    header = ["Set", "Method", "Terms", *rates, "Balanced, in search", "Held out", "p"]
    gain_rows, guided_rows = [], []
    for name in _BUGS:
        given = columns_of(name) | {"preset": "ig-mutation"}
        result = compare(DATA / f"{name}.csv", **given)
        gain_rows += rows_of(name, result, "precision", "Information-gain mutation")
    publish("paper-ig", header, gain_rows)
    for name in _BUGS[1:]:
        result = compare(DATA / f"{name}.csv", **columns_of(name), arm=["ig", "ig,crossover=ig"])
        guided_rows += rows_of(name, result, "precision", "ig")
    publish("paper-crossover", header, guided_rows)

    sources = {name: DATA / f"location_{name}.csv" for name in ("geovirus", "wikigold")}
    given = columns_of("location") | {
        "preset": "stop-words",
        "group": "article_id",
        "split": "document",
    }
    stop_rows = []
    for name, source in (sources | {"geovirus articles": article_sentences()}).items():
        stop_rows += rows_of(name, compare(source, **given), "detection_from_rates", "Presented")
    publish("paper-stop-words", header, stop_rows)


if __name__ == "__main__":
    main()
