"""A comparison's trials as means, spreads, paired tests and curves."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termsieve.fitness.objectives import MEASURES, balanced_accuracy, measures
from termsieve.outputs import Outputs
from termsieve.selection.summary import stopped_early
from termsieve.selection.uncertainty import corrected_p_value

LEVEL = 0.05


@dataclass(frozen=True)
class Trial:
    """One arm's search. Fold 0 is in search on all rows; the others are held out.

    Attributes:
        trained: the number of training rows.
        tally, sizes: of the rows that it was scored on.
    """

    arm: str
    repeat: int
    fold: int
    trained: int
    terms: int
    tally: NDArray[np.int32]
    sizes: NDArray[np.int64]
    history: pl.DataFrame | None


def describe_comparison(trials: list[Trial], about: dict[str, Any], notices: list[str]) -> Outputs:
    """The outputs of a comparison, given `about` the run as a whole."""
    runs = _runs(trials)
    figures = pl.col("terms", *MEASURES)
    spreads = figures.std().name.suffix("_sd")
    means = runs.group_by("arm", "score", maintain_order=True).agg(figures.mean(), spreads)
    scores = means.rows_by_key(["arm", "score"], named=True, unique=True)
    arms = [
        {"name": arm, "held_out": scores[arm, "held out"], "in_search": scores[arm, "in search"]}
        for arm in means["arm"].unique(maintain_order=True)
    ]
    pairs = _pairs(trials, arms)
    curves = pl.concat(
        trial.history.select(pl.lit(trial.arm).alias("arm"), pl.all())
        for trial in trials
        if trial.history is not None
    )
    curves = curves.group_by("arm", "generation", maintain_order=True).mean()
    result = about | {"repeats": runs["repeat"].n_unique(), "arms": arms, "pairs": pairs}
    return Outputs(
        {"summary": _summarise(result), "notices": notices} | result,
        {"arms": means, "runs": runs, "pairs": pl.DataFrame(pairs), "curves": curves},
    )


def _runs(trials: list[Trial]) -> pl.DataFrame:
    """Per arm and repeat, the score in search, and the held-out score of the pooled folds."""
    pooled: dict[tuple[str, int, str], list[Trial]] = {}
    for trial in trials:
        score = "held out" if trial.fold else "in search"
        pooled.setdefault((trial.arm, trial.repeat + 1, score), []).append(trial)
    return pl.DataFrame(
        {"arm": arm, "repeat": repeat, "score": score, "terms": np.mean([t.terms for t in own])}
        | measures(np.sum([t.tally for t in own], axis=0), np.sum([t.sizes for t in own], axis=0))
        for (arm, repeat, score), own in pooled.items()
    )


def _pairs(trials: list[Trial], arms: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each two arms' difference in held-out balanced accuracy, the better one first."""
    tested = [trial for trial in trials if trial.fold]
    by_fold: dict[str, list[float]] = {}
    for trial in tested:
        by_fold.setdefault(trial.arm, []).append(float(balanced_accuracy(trial.tally, trial.sizes)))
    ratio = np.mean([trial.sizes.sum() / trial.trained for trial in tested])
    means = {arm["name"]: arm["held_out"]["balanced_accuracy"] for arm in arms}
    return [
        {
            "arm": better,
            "against": worse,
            "difference": means[better] - means[worse],
            "p_value": corrected_p_value(
                np.subtract(by_fold[better], by_fold[worse]), float(ratio)
            ),
        }
        for better, worse in combinations(sorted(means, key=lambda name: -means[name]), 2)
    ]


def _summarise(result: dict[str, Any]) -> list[str]:
    arms = {arm["name"]: arm for arm in result["arms"]}
    best = result["pairs"][0]["arm"]
    score = arms[best]["held_out"]
    lines = [
        f"Held out, {best!r} is best: balanced accuracy {score['balanced_accuracy']:.3f} with "
        f"{score['terms']:,.0f} terms, as the mean of {result['repeats']} run"
        f"{'s' * (result['repeats'] != 1)}."
    ]
    for pair in result["pairs"][: len(arms) - 1]:
        verdict = "more than noise" if pair["p_value"] < LEVEL else "within the noise"
        lines.append(
            f"Its lead over {pair['against']!r} is {pair['difference']:.3f}, which is {verdict} "
            f"(p = {pair['p_value']:.2g})."
        )
    gaps = [
        a["in_search"]["balanced_accuracy"] - a["held_out"]["balanced_accuracy"]
        for a in arms.values()
    ]
    lines.append(
        f"In search, the scores differ from the held-out ones by {min(gaps):+.3f} to "
        f"{max(gaps):+.3f}. Quote the held-out ones."
    )
    if result["positive"] is not None:
        lines.append(f"The positive class is {result['positive']!r}.")
    return lines + stopped_early(result)
