"""A finished selection as the content of an output folder."""

from typing import Any

import numpy as np
import polars as pl

from termsieve.corpus.columns import listed
from termsieve.corpus.corpus import Corpus
from termsieve.fitness.objectives import measures
from termsieve.outputs import Outputs
from termsieve.selection.giveaways import find_giveaways
from termsieve.selection.heldout import Fold
from termsieve.selection.loading import data_hash
from termsieve.selection.model import TermModel
from termsieve.selection.procedure import Fit
from termsieve.selection.scores import HeldOut, flat
from termsieve.selection.searching import Session
from termsieve.selection.settings import SelectSettings
from termsieve.selection.summary import summarise
from termsieve.selection.terms import stop_word_table, term_table
from termsieve.text.vocabulary import barred

_REVIEW_SHARES = (0.01, 0.05, 0.1, 0.2)


def describe_run(corpus: Corpus, session: Session) -> dict[str, Any]:
    """The part of `result.json` that selections and comparisons share."""
    sizes = np.bincount(corpus.labels).tolist()
    stopped = {"reason": session.stopped, "stop_at": dict(sorted(session.stop_at.items()))}
    return {
        "rows": len(corpus.labels),
        "classes": dict(zip(corpus.classes, sizes, strict=True)),
        "positive": corpus.classes[1] if len(sizes) == 2 else None,
        "evaluations": session.progress.evaluations,
        "stopped": stopped if session.stopped else None,
        "data_hash": data_hash(corpus),
    }


def describe_selection(
    corpus: Corpus,
    settings: SelectSettings,
    session: Session,
    fit: Fit,
    model: TermModel,
    folds: list[Fold],
) -> Outputs:
    """The result, its tables, the domain's stop list and the model."""
    counts, outcome = fit.counts.value, fit.outcome
    terms, stop_words = term_table(corpus, fit, folds), stop_word_table(counts, fit.selected)
    tables = {"terms": terms, "history": outcome.history, "steps": fit.steps}
    tables["stop_words"] = stop_words
    in_search = measures(outcome.tally, np.bincount(corpus.labels)) | {"fitness": outcome.fitness}
    result: dict[str, Any] = describe_run(corpus, session) | {
        "held_out": None,
        "in_search": in_search | {"generations": len(outcome.history)},
        "baselines": [],
        "review": [],
        "threshold": model.linear.threshold,
        "candidates": len(fit.vocabulary.value),
        "giveaways": find_giveaways(corpus, terms, settings.ignore),
    }
    if folds:
        held_out = HeldOut(corpus, folds, settings.seed)
        result |= {"held_out": held_out.overall(), "baselines": held_out.baselines()}
        tables |= {
            "held_out": held_out.rows(),
            "confusion": held_out.confusion(),
            "mistakes": held_out.mistakes(counts),
        }
        if result["baselines"]:
            tables |= {"baselines": flat(result["baselines"]), "sizes": held_out.by_size()}
        if result["positive"] is not None:
            effort = held_out.effort()
            tables |= {"effort": effort, "missed_positives": held_out.missed_positives(counts)}
            result["review"] = effort.filter(pl.col("reviewed").is_in(_REVIEW_SHARES)).to_dicts()
    result["terms"] = terms.to_dicts()
    notices = [*corpus.notices, *_notices(settings, fit, result)]
    dropped = sorted(stop_words.filter(~pl.col("kept"))["word"])
    return Outputs(
        {"summary": summarise(result), "notices": notices} | result,
        tables,
        {"stop_list.txt": "".join(f"{word}\n" for word in dropped)},
        model.save(),
    )


def _notices(settings: SelectSettings, fit: Fit, result: dict[str, Any]) -> list[str]:
    notices, candidates = [], fit.vocabulary.value
    if settings.synonyms == "closure":
        largest = candidates.terms.sort(pl.col("words").list.len(), "term").row(-1, named=True)
        count = len(largest["words"])
        notices.append(f"The synonym closure put {count:,} words into {largest['term']!r}.")
    for setting in ("include", "exclude"):
        named = getattr(settings, setting)
        if unknown := [name for name in named if not barred(fit.counts.value.words, [name]).any()]:
            notices.append(f"{setting} had no effect for {listed(unknown)}: no text has that word.")
    if settings.start and not candidates.named(settings.start).any():
        notices.append("No word of the starting list is a candidate term, so it had no effect.")
    if settings.time and result["held_out"]:
        notices.append(
            f"{result['held_out']['rows']:,} later rows are scored. The earlier half only trains, "
            "and a row is skipped if its text or group was seen before its period."
        )
    return notices
