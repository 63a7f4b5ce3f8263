"""A whole selection: the procedure on all rows, and again in each outer fold, all at once."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from termsieve.compute.base import Compute, together
from termsieve.compute.tasks import Ref
from termsieve.corpus.corpus import Corpus
from termsieve.errors import Cancelled
from termsieve.outputs import Outputs
from termsieve.progress import Progress
from termsieve.selection.heldout import Fold, judge, memory_gate, rivals
from termsieve.selection.loading import load_corpus
from termsieve.selection.model import TermModel
from termsieve.selection.procedure import Fit, fit_procedure
from termsieve.selection.results import describe_selection
from termsieve.selection.searching import Session
from termsieve.selection.settings import MethodSettings, SelectSettings
from termsieve.selection.splits import Side, outer_splits, part_of
from termsieve.text.counts import count_words_on
from termsieve.text.settings import WordSettings

_ALL_ROWS = "all rows"


def load(source: Path, settings: SelectSettings) -> Corpus:
    """Read `source`, and refuse whatever cannot work."""
    return load_corpus(source, settings, [settings])


async def run(
    corpus: Corpus, settings: SelectSettings, compute: Compute, progress: Progress
) -> Outputs:
    """Select terms. After a cancel, the outputs have the best so far and no held-out score."""
    method, words = MethodSettings.within(settings), WordSettings.within(settings)
    splits = outer_splits(corpus, settings.outer_folds, settings.seed)
    session = Session(compute, progress, settings.time_limit, dict(settings.stop_at))
    session.leading, session.alone = _ALL_ROWS, not splits
    # Scoring a fold's baselines counts as much as its search.
    progress.total = method.generations * (1 + len(splits) * (1 + settings.baselines))
    progress.stage = "counting words"
    counts = Ref.of(await count_words_on(compute, corpus.texts, words))
    gate = memory_gate(compute, counts.value)
    progress.stage = "searching"

    def model_of(fit: Fit) -> TermModel:
        fields, linear = tuple(corpus.texts.columns), fit.final.model
        return TermModel(fields, corpus.classes, settings.split, words, fit.selected, linear)

    async def on_all_rows() -> Fit:
        async with gate:
            everything = part_of(corpus, np.arange(len(corpus.labels)))
            seed = (settings.seed, 0, 0)
            fit = await fit_procedure(session, _ALL_ROWS, counts, everything, method, seed)
            fit.training.release()
            progress.stage = "scoring on held-out rows"
            return fit

    async def in_fold(number: int, train: Side, test: Side) -> Fold | None:
        name, seed = f"fold {number}", (settings.seed, 0, number)
        try:
            async with gate:
                fit = await fit_procedure(
                    session, name, counts, part_of(corpus, train), method, seed
                )
                tested = Ref.of(part_of(corpus, test))
                judged = await judge(compute, fit, tested)
                fold = Fold(tested.value, model_of(fit), *judged)
                if settings.baselines:
                    baselines, shorter = await rivals(compute, fit, tested, method, seed)
                    fold = replace(fold, baselines=baselines, shorter=shorter)
                    progress.done += method.generations
                return fold
        except Cancelled:
            session.stopped = "cancelled"
            return None

    steps = [in_fold(number, *split) for number, split in enumerate(splits, 1)]
    found = await together([on_all_rows(), *steps])
    fit, folds = found[0], [fold for fold in found[1:] if isinstance(fold, Fold)]
    assert isinstance(fit, Fit)
    progress.stage = "writing the results"
    folds = folds if len(folds) == len(splits) else []
    return describe_selection(corpus, settings, session, fit, model_of(fit), folds)
