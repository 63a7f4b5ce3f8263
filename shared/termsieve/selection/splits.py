"""The outer split, which decides the rows that each held-out score is taken on."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from termsieve.compute.tasks import record
from termsieve.corpus.corpus import Corpus
from termsieve.errors import InputError
from termsieve.fitness.folds import assign_folds, groups_per_class

Side = NDArray[np.bool_]

_FEWEST = 3  # one group to score on, and two to cross-validate between


@record
@dataclass(frozen=True)
class Part:
    """Some rows of a corpus, with their labels and groups."""

    rows: NDArray[np.int32]
    labels: NDArray[np.int32]
    groups: NDArray[np.int32]


def part_of(corpus: Corpus, rows: NDArray[np.integer] | Side) -> Part:
    """Those rows. Groups are renumbered in order, so that nothing of the other rows shows."""
    _, first, groups = np.unique(corpus.groups[rows], return_index=True, return_inverse=True)
    numbers = np.arange(len(corpus.labels), dtype=np.int32)[rows]
    return Part(numbers, corpus.labels[rows], first.astype(np.int32)[groups])


def check_classes(corpus: Corpus, cv: int, outer_folds: int) -> list[str]:
    """Refuse a class that is too rare to judge, and say if one forces fewer folds."""
    counts = groups_per_class(corpus.labels, corpus.groups)
    rarest = int(counts.argmin())
    count, rows = int(counts[rarest]), int((corpus.labels == rarest).sum())
    has = f"The class {corpus.classes[rarest]!r} has only {rows} row{'s' * (rows != 1)}"
    if count < rows:
        has += f", in {count} distinct text{'s' * (count != 1)} or group{'s' * (count != 1)}"
    if count < _FEWEST:
        raise InputError(
            f"{has}, and a score needs at least {_FEWEST}. Label more, remove that class, "
            "or name a positive class to set against all the others."
        )
    if count >= max(cv, outer_folds):
        return []
    notice = f"{has}, so the search uses {min(cv, count)} folds instead of {cv}"
    outer = f", and the held-out score {count} instead of {outer_folds}" * (count < outer_folds)
    return [
        f"{notice}{outer}." if count < cv else f"{has}, so the held-out score uses {count} folds."
    ]


def outer_splits(corpus: Corpus, folds: int, seed: int, repeat: int = 0) -> list[tuple[Side, Side]]:
    """The training and test rows of each outer fold. No group is on both sides."""
    if not folds:
        return []
    if corpus.times is None:
        rng = np.random.default_rng([seed, repeat])
        fold_of = assign_folds(corpus.labels, corpus.groups, folds, rng)
        sides = [(fold_of != fold, fold_of == fold) for fold in np.unique(fold_of)]
    else:
        sides = _forward(corpus, corpus.times, folds)
    where = "in the earlier half of the dates" if corpus.times is not None else "outside one fold"
    tested = np.zeros(len(corpus.labels), bool)
    for train, test in sides:
        _check_present(corpus, train, 2, where)
        tested |= test
    _check_present(corpus, tested, 1, "in the later half of the dates")
    return sides


def _forward(corpus: Corpus, times: NDArray[np.int64], folds: int) -> list[tuple[Side, Side]]:
    """The later half in `folds` periods, each scored by a model of everything before it."""
    cuts = np.unique(np.quantile(times, 0.5 + np.arange(folds) / folds / 2, method="higher"))
    sides = []
    for begin, end in zip(cuts, [*cuts[1:], times.max() + 1], strict=True):
        past = times < begin
        period = ~past & (times < end) & ~np.isin(corpus.groups, corpus.groups[past])
        if period.any():
            sides.append((past, period))
    return sides


def _check_present(corpus: Corpus, side: Side, least: int, where: str) -> None:
    for label, name in enumerate(corpus.classes):
        groups = corpus.groups[side & (corpus.labels == label)]
        if (count := np.count_nonzero(np.bincount(groups))) < least:
            raise InputError(
                f"The class {name!r} has {count} distinct texts or groups {where}, and a held-out "
                f"score needs {least}. Label more, or split another way."
            )
