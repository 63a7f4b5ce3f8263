"""Held-out balanced accuracy of the default strategy, beside its baselines, and its ablation."""

from functools import cache
from statistics import fmean
from typing import Any

from benchmarks.harness import DATA, publish
from termsieve.compute.base import drive
from termsieve.compute.local import LocalCompute
from termsieve.progress import Progress
from termsieve.selection import run
from termsieve.selection.baselines import ALL_WORDS
from termsieve.selection.settings import SelectSettings

_BUGS = {"text": ["summary", "description"], "label": "label"}
_TEXTS = {"text": ["text"], "label": "label"}
SEVEN = {f"bugs_{name}.csv": _BUGS for name in ("ambari", "camel", "derby", "chromium_6k")} | {
    f"{name}.csv": _TEXTS for name in ("location_geovirus", "location_wikigold", "sms_spam")
}
MANY_CLASSES = {"tamil_news.csv": _TEXTS, "newsgroups20.csv": _TEXTS}
UNTOUCHED = {
    "reuters_corn_test.arff": {"text": ["Text"], "label": "class-att"},
    "senticr_oracle.xlsx": {"text": ["1"], "label": "2", "header": False},
}
_COLUMNS = SEVEN | MANY_CLASSES | UNTOUCHED

TOP = "top by information gain"
RIVALS = (ALL_WORDS, "all terms", TOP, "top by chi-squared", "L1", "random")
ABLATIONS = {
    "one generation": {"generations": 1},
    "no shapes": {"shapes": False},
    "no word parts": {"parts": False},
    "no prefixes": {"prefixes": False},
    "fields apart only": {"join_fields": False},
    "no stop words": {"stop_words": "off"},
    "plain balanced logistic on counts": {"model": "logistic"},
    "threshold not tuned": {"tune_threshold": False},
}


def main() -> None:
    header = ["Set", "auto", "95% interval", "Terms", "Words", *RIVALS]
    rows = [_beside_baselines(name) for name in SEVEN]
    means = [f"{fmean(_scores(method)):.3f}" for method in (None, *RIVALS)]
    rows.append(["**mean**", f"**{means[0]}**", "", f"{_terms():.0f}", "", *means[1:]])
    publish("quality", header, rows)
    publish("quality-untouched", header, map(_beside_baselines, UNTOUCHED))

    rows = [
        _ablation("**auto**"),
        _ablation("top by gain, as many terms", TOP),
        *(_ablation(name, baselines=False, **changed) for name, changed in ABLATIONS.items()),
        _ablation("auto, 20 terms", max_terms=20),
        _ablation("top 20 by gain", TOP, max_terms=20),
    ]
    sets = [name.removesuffix(".csv").split("_")[1] for name in SEVEN]
    publish("ablation", ["Variant", *sets, "Mean", "Terms"], rows)
    publish("quality-classes", header, map(_beside_baselines, MANY_CLASSES))


def _settings(name: str, **changed: Any) -> SelectSettings:
    return SelectSettings.parse(_COLUMNS[name] | {"seed": 1} | changed)


@cache
def _select(name: str, **changed: Any) -> dict[str | None, dict[str, Any]]:
    """A run's held-out scores, by baseline. Its own are under None."""
    settings = _settings(name, **changed)
    with LocalCompute() as compute:
        corpus = run.load(DATA / name, settings)
        result = drive(run.run(corpus, settings, compute, Progress())).result
    return {None: result["held_out"]} | {score["name"]: score for score in result["baselines"]}


def _scores(method: str | None, **changed: Any) -> list[float]:
    return [_select(name, **changed)[method]["balanced_accuracy"] for name in SEVEN]


def _terms(**changed: Any) -> float:
    return fmean(_select(name, **changed)[None]["terms"] for name in SEVEN)


def _beside_baselines(name: str) -> list[str]:
    scores = _select(name)
    own, words = scores[None], scores[ALL_WORDS]["terms"]
    rivals = [scores[rival]["balanced_accuracy"] for rival in RIVALS]
    return [
        name.partition(".")[0],
        f"**{own['balanced_accuracy']:.3f}**",
        "{:.3f} to {:.3f}".format(*own["interval"]),
        f"{own['terms']:,}",
        f"{words:,}",
        *(f"{score:.3f}" for score in rivals),
    ]


def _ablation(variant: str, method: str | None = None, **changed: Any) -> list[str]:
    scores = _scores(method, **changed)
    cells = [f"{score:.3f}" for score in (*scores, fmean(scores))]
    return [variant, *cells, f"{_terms(**changed):.0f}"]


if __name__ == "__main__":
    main()
