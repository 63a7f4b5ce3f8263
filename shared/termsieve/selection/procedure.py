"""The whole procedure on some training rows: vocabulary, search and final model.

A held-out score repeats exactly this inside each outer fold. It is given the training rows' numbers
and labels, and reads no other row of the counts.
"""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termsieve.compute.tasks import Ref, record, task
from termsieve.errors import Cancelled
from termsieve.fitness.folds import assign_folds
from termsieve.fitness.gain import sums_by_class
from termsieve.fitness.training import Training
from termsieve.search.auto import most_terms
from termsieve.search.space import Space
from termsieve.selection.fitting import fit_model
from termsieve.selection.linear import Linear
from termsieve.selection.logistic import importance, shortlist
from termsieve.selection.searching import Outcome, Session, select_terms
from termsieve.selection.settings import MethodSettings
from termsieve.selection.splits import Part
from termsieve.text.counts import STOP_WORD, WordCounts
from termsieve.text.settings import VocabularySettings
from termsieve.text.vocabulary import Vocabulary, fit_vocabulary


@record
@dataclass(frozen=True)
class Final:
    """The final model on the selected columns, and per selected term what to say of it.

    Attributes:
        importance: (selected,) higher for the terms that decide more.
        presence: (classes, selected) the training rows that have each term.
    """

    model: Linear
    importance: NDArray[np.float64]
    presence: NDArray[np.float64]


@dataclass(frozen=True)
class Fit:
    """What the procedure made of one set of training rows."""

    counts: Ref[WordCounts]
    train: Ref[Part]
    vocabulary: Ref[Vocabulary]
    training: Ref[Training]
    steps: pl.DataFrame
    outcome: Outcome
    final: Final

    @property
    def selected(self) -> Vocabulary:
        """The selected terms, in the order of the model's weights."""
        return self.vocabulary.value.take(self.outcome.columns)


async def fit_procedure(
    session: Session,
    name: str,
    counts: Ref[WordCounts],
    train: Part,
    settings: MethodSettings,
    seed: tuple[int, ...],
) -> Fit:
    """Run the procedure. After a cancel, the leading search still gets a model of its best."""
    compute, part, class_sizes = session.compute, Ref.of(train), np.bincount(train.labels)
    terms, steps = await compute.run(_vocabulary, counts, part, VocabularySettings.within(settings))
    vocabulary = Ref.of(terms)
    training = Ref.derived(_training, counts, part, vocabulary, settings.cv, seed)
    words = steps.filter(step="words")["terms"].max()
    space = _space(terms, settings, len(class_sizes), cast(int, words or 0))
    rng = np.random.default_rng([*seed, 1])
    outcome = await select_terms(session, name, training, class_sizes, space, settings, rng)
    found = (training, outcome.columns, outcome.chances, space, settings)
    try:
        columns, final = await compute.run(_finish, *found)
    except Cancelled:
        if name != session.leading:
            raise
        columns, final = _finish(*found)
    outcome = replace(outcome, columns=columns)
    return Fit(counts, part, vocabulary, training, steps, outcome, final)


def _space(vocabulary: Vocabulary, settings: MethodSettings, classes: int, words: int) -> Space:
    is_stop = (vocabulary.terms["partition"] == STOP_WORD).to_numpy()
    mode = np.where(is_stop, settings.stop_words, settings.keywords)
    forced = (mode == "on") | vocabulary.named(settings.include)
    most = most_terms(settings, int(forced.sum()), classes, words)
    return Space(forced, mode == "search", vocabulary.named(settings.start), most)


@task
def _vocabulary(
    counts: Ref[WordCounts], train: Ref[Part], settings: VocabularySettings
) -> tuple[Vocabulary, pl.DataFrame]:
    return fit_vocabulary(counts.value, train.value.rows, settings)


@task
def _training(
    counts: Ref[WordCounts],
    train: Ref[Part],
    vocabulary: Ref[Vocabulary],
    cv: int,
    seed: tuple[int, ...],
) -> Training:
    part = train.value
    folds = assign_folds(part.labels, part.groups, cv, np.random.default_rng([*seed, 2]))
    matrix = vocabulary.value.transform(counts.value, part.rows)
    return Training(matrix, part.labels, part.groups, folds)


@task
def _finish(
    training: Ref[Training],
    columns: NDArray[np.intp],
    chances: NDArray[np.float64] | None,
    space: Space,
    settings: MethodSettings,
) -> tuple[NDArray[np.intp], Final]:
    """The selected columns and their model. Of a search that gives chances, the model selects."""
    data = training.value
    if chances is None:
        model = fit_model(data, columns, settings)
    else:
        columns = shortlist(data.matrix, data.labels, space, chances)
        model = fit_model(data, columns, settings, space)
        used = model.weights.any(axis=1) | space.forced[columns]
        if used.any():
            columns, model = columns[used], replace(model, weights=model.weights[used])
    presence = sums_by_class(data.matrix, data.labels, once=True)[:, columns]
    return columns, Final(model, importance(model.weights, presence.T, len(data.labels)), presence)
