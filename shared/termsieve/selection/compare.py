"""Several methods, each run several times on shared splits."""

from itertools import product
from pathlib import Path

import numpy as np

from termsieve.compute.base import Compute, together
from termsieve.compute.tasks import Ref
from termsieve.corpus.corpus import Corpus
from termsieve.errors import Cancelled
from termsieve.fitness.objectives import tally_of
from termsieve.outputs import Outputs
from termsieve.progress import Progress
from termsieve.selection.heldout import judge, memory_gate
from termsieve.selection.loading import load_corpus
from termsieve.selection.procedure import fit_procedure
from termsieve.selection.results import describe_run
from termsieve.selection.searching import Session
from termsieve.selection.settings import Arm, CompareSettings
from termsieve.selection.splits import Side, outer_splits, part_of
from termsieve.selection.standings import Trial, describe_comparison
from termsieve.text.counts import count_words_on
from termsieve.text.settings import WordSettings


def load(source: Path, settings: CompareSettings) -> Corpus:
    """Read `source`, and refuse whatever cannot work for one of the arms."""
    return load_corpus(source, settings, [arm.method for arm in settings.arm])


async def run(
    corpus: Corpus, settings: CompareSettings, compute: Compute, progress: Progress
) -> Outputs:
    """Run each arm on all rows (fold 0) and in each outer fold, once per repeat.

    Repeat 1 is what `select` does with the same seed. A cancel keeps the repeats that are whole.
    """
    session = Session(compute, progress, settings.time_limit, dict(settings.stop_at))
    session.leading = _search_name(settings.arm[0], 0, 0)
    searches = settings.repeats * (settings.outer_folds + 1)
    progress.total = searches * sum(arm.method.generations for arm in settings.arm)
    progress.stage = "counting words"
    counts = {
        key: Ref.of(await count_words_on(compute, corpus.texts, words))
        for key, words in {
            _words_key(arm): WordSettings.within(arm.method) for arm in settings.arm
        }.items()
    }
    largest = max((ref.value for ref in counts.values()), key=lambda c: c.matrix.nnz)
    gate = memory_gate(compute, largest)
    everything = np.ones(len(corpus.labels), bool)
    progress.stage = "searching"

    async def trial(arm: Arm, repeat: int, fold: int, known: Side, unseen: Side | None) -> Trial:
        name, seed = _search_name(arm, repeat, fold), (settings.seed, repeat, fold)
        async with gate:
            counted, train = counts[_words_key(arm)], part_of(corpus, known)
            fit = await fit_procedure(session, name, counted, train, arm.method, seed)
            about = (arm.name, repeat, fold, len(train.rows), len(fit.outcome.columns))
            if unseen is None:
                tally, sizes = fit.outcome.tally, np.bincount(train.labels)
                return Trial(*about, tally, sizes, fit.outcome.history)
            test = part_of(corpus, unseen)
            predicted, classes = (await judge(compute, fit, Ref.of(test)))[0], len(corpus.classes)
            tally, sizes = (
                tally_of(test.labels, predicted, classes),
                np.bincount(test.labels, minlength=classes),
            )
            return Trial(*about, tally, sizes, None)

    async def one_repeat(repeat: int) -> list[Trial]:
        splits = [
            (everything, None),
            *outer_splits(corpus, settings.outer_folds, settings.seed, repeat),
        ]
        pairs = product(settings.arm, enumerate(splits))
        try:
            return await together(trial(arm, repeat, fold, *split) for arm, (fold, split) in pairs)
        except Cancelled:
            session.stopped = "cancelled"
            return []

    trials = [
        t for found in await together(map(one_repeat, range(settings.repeats))) for t in found
    ]
    if not trials:
        raise Cancelled("The comparison was cancelled before any repeat was whole.")
    progress.stage = "writing the results"
    return describe_comparison(trials, describe_run(corpus, session), list(corpus.notices))


def _search_name(arm: Arm, repeat: int, fold: int) -> str:
    return f"{arm.name}, repeat {repeat + 1}, fold {fold}"


def _words_key(arm: Arm) -> str:
    return WordSettings.within(arm.method).model_dump_json()
