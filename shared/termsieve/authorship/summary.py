"""A run's findings in plain sentences."""

from typing import Any

import polars as pl

from termsieve.authorship.method import OPEN_SET_AUTHORS
from termsieve.authorship.model import ATTRIBUTED, CANDIDATES, OUTSIDER, TOO_SHORT

_NAMED = 5


def summarise(result: dict[str, Any], questioned: pl.DataFrame) -> list[str]:
    """The answer first, then how far to trust it."""
    return [
        *_answers(questioned),
        *_accuracy(result),
        _outsiders(result),
        *_overlaps(result["overlapping"]),
        "This is evidence, not proof: a shared topic, an editor or a disguise can mislead it, and "
        "a probability assumes that one of the candidates wrote the text.",
    ]


def beats_chance(held: dict[str, Any]) -> bool:
    """Whether the held-out accuracy is more than two standard errors above chance."""
    error = (held["chance"] * (1 - held["chance"]) / held["texts"]) ** 0.5
    return held["accuracy"] > held["chance"] + 2 * error


def _answers(questioned: pl.DataFrame) -> list[str]:
    if questioned.height <= _NAMED:
        return [_answer(**row) for row in questioned.iter_rows(named=True)]
    named = questioned.filter(pl.col("verdict") == ATTRIBUTED)["predicted"].value_counts()
    counts = named.sort("count", "predicted", descending=[True, False]).rows()
    parts = [f"{count:,} attributed to {name}" for name, count in counts[:_NAMED]]
    rest = {
        "attributed to others": sum(count for _, count in counts[_NAMED:]),
        "by none of these authors": (questioned["verdict"] == OUTSIDER).sum(),
        TOO_SHORT: (questioned["verdict"] == TOO_SHORT).sum(),
    }
    parts += [f"{count:,} {what}" for what, count in rest.items() if count]
    return [f"Of {questioned.height:,} questioned texts: {', '.join(parts)}."]


def _answer(id: str, predicted: str, score: float, verdict: str, **_: Any) -> str:
    if verdict == TOO_SHORT:
        return f"Text {id} is too short to attribute."
    if verdict == OUTSIDER:
        return f"Text {id} is attributed to none of these authors; the nearest is {predicted}."
    return f"Text {id} is attributed to {predicted}, with probability {min(score, 0.99):.0%}."


def _accuracy(result: dict[str, Any]) -> list[str]:
    held, candidates = result["held_out"], len(result["authors"])
    if held is None:
        return [
            "No accuracy could be measured, because no author has two separate texts. "
            "The probabilities are not calibrated: read them only as an order."
        ]
    five = f", and among the first five for {held['top_5']:.1%}" if candidates > CANDIDATES else ""
    sentences = [
        f"Among {candidates:,} candidates, {result['method']} put the right author first for "
        f"{held['accuracy']:.1%} of {held['texts']:,} held-out texts{five}. "
        f"Always naming one author would score {held['chance']:.1%}."
    ]
    if not beats_chance(held):
        sentences.append("That is no better than chance can give, so do not rely on any name.")
    others = [row for row in result["methods"] if row["method"] != result["method"]]
    scores = ", ".join(f"{row['method']} {row['accuracy']:.1%}" for row in others)
    return [*sentences, f"On the same split: {scores}."]


def _outsiders(result: dict[str, Any]) -> str:
    if result["ranks_only"]:
        return (
            f"With fewer than {OPEN_SET_AUTHORS} authors it can only rank the candidates: "
            "it cannot tell that a text is by someone else."
        )
    figures = result["open_set"]
    if figures is None:
        return "How often it wrongly answers 'none of these' could not be measured either."
    if not figures["attributed"]:
        return "No held-out text was attributed, so expect the answer 'none of these'."
    sentence = (
        f"It attributed {figures['attributed']:.1%} of the known authors' held-out texts, "
        f"{figures['right_when_attributed']:.1%} of them rightly"
    )
    if figures["outsiders_attributed"] is None:
        return f"{sentence}. There are too few authors to test that against outsiders."
    return (
        f"{sentence}, and {figures['outsiders_attributed']:.1%} of the texts of authors left out."
    )


def _overlaps(pairs: list[list[str]]) -> list[str]:
    if not pairs:
        return []
    named = "; ".join(" and ".join(pair) for pair in pairs[:_NAMED])
    more = f"; and {len(pairs) - _NAMED:,} more pairs" if len(pairs) > _NAMED else ""
    return [f"These authors cannot be told apart: {named}{more}."]
