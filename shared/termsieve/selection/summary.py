"""A selection's result in plain sentences, the answer first."""

import shlex
from typing import Any

from termsieve.corpus.columns import listed


def summarise(result: dict[str, Any]) -> list[str]:
    """What was found, how far to trust it, and what to do about it."""
    held_out, inside = result["held_out"], result["in_search"]["balanced_accuracy"]
    count = len(result["terms"])
    terms = f"{count:,} term{'s' * (count != 1)} of {result['candidates']:,}"
    if held_out is None:
        lines = [
            f"Selected {terms}. There is no held-out score, and the balanced accuracy in search, "
            f"{inside:.3f}, does not say what to expect on new texts."
        ]
    else:
        low, high = held_out["interval"]
        score = (
            f"balanced accuracy is {held_out['balanced_accuracy']:.3f} (95% interval {low:.3f} to "
            f"{high:.3f}; chance is {held_out['chance']:.3f})"
        )
        if found_nothing(result):
            lines = [
                f"Nothing was found that clearly beats chance: held out, {score}.",
                f"Do not rely on the {terms} that the search selected.",
            ]
        else:
            lines = [f"Selected {terms}. Held out, {score}.", *_use(result), *_rivals(result)]
        lines.append(
            f"In search, the fitness's own classifier scored {inside:.3f} on the rows that chose "
            "the terms. Quote the held-out figure."
        )
    if result["positive"] is not None:
        positives = result["classes"][result["positive"]]
        lines.append(
            f"The positive class is {result['positive']!r}: "
            f"{positives:,} of {result['rows']:,} rows."
        )
    return [*lines, *_giveaways(result["giveaways"]), *stopped_early(result)]


def found_nothing(result: dict[str, Any]) -> bool:
    """Whether neither the held-out decisions nor the ranking clearly beat chance.

    A tight budget flags so few rows that even a good ranking has a balanced accuracy near chance.
    """
    if (held_out := result["held_out"]) is None or held_out["interval"][0] > held_out["chance"]:
        return False
    share = min(result["classes"].values()) / result["rows"]
    by_luck = (12 * held_out["rows"] * share * (1 - share)) ** -0.5  # Mann and Whitney's spread
    return held_out.get("roc_auc", 0) < 0.5 + 4 * by_luck


def stopped_early(result: dict[str, Any]) -> list[str]:
    """A sentence on why the searches did not run to their end, if they did not."""
    if not result["stopped"]:
        return []
    return [
        f"The run stopped early ({result['stopped']['reason']}) with the best found by then. "
        "To repeat it, pass its result.json as --settings."
    ]


def _use(result: dict[str, Any]) -> list[str]:
    if result["positive"] is None:
        return []
    held_out = result["held_out"]
    flagged = format(held_out["flagged"], ".1%" if held_out["flagged"] < 0.02 else ".0%")
    found = {row["reviewed"]: row["recall"] for row in result["review"]}
    return [
        f"Reading the top 5% finds {found[0.05]:.0%} of the positives, and the top 20% finds "
        f"{found[0.2]:.0%}. At its threshold the model flags {flagged} of the rows "
        f"and finds {held_out['tp_rate']:.0%} of the positives; {held_out['precision']:.0%} of its "
        "flags are right."
    ]


def _rivals(result: dict[str, Any]) -> list[str]:
    if not result["baselines"]:
        return []
    best, own = result["baselines"][0], result["held_out"]["balanced_accuracy"]
    rival = f"{best['name']}, {best['balanced_accuracy']:.3f} with {best['terms']:,} terms a fold"
    low, high = best["lead"]
    margin = "within the noise" if low <= 0 <= high else "more than noise"
    if best["balanced_accuracy"] > own:
        return [f"A baseline did better: {rival}. The gap is {margin}."]
    if best["balanced_accuracy"] == own:
        return [f"A baseline did as well: {rival}."]
    return [f"That is above the best baseline: {rival}. The gap is {margin}."]


def _giveaways(found: dict[str, str]) -> list[str]:
    if not found:
        return []
    flags = " ".join(f"--{found[text]} {shlex.quote(text)}" for text in list(found)[:5])
    return [
        f"{listed(found)} may give the label away, as a tag added after "
        f"triage would. If new texts will not have it, the score is too high. "
        f"Run again with: {flags}"
    ]
