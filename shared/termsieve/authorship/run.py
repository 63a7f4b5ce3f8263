"""A whole authorship run: the model, its held-out score beside the other methods, and figures."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import polars as pl

from termsieve.authorship import tasks
from termsieve.authorship.case import KNOWN, QUESTIONED, Case, build_case
from termsieve.authorship.evaluation import evaluate
from termsieve.authorship.figures import describe_signatures, describe_words
from termsieve.authorship.fitting import Features, Fitted, method_of
from termsieve.authorship.model import AuthorModel
from termsieve.authorship.settings import METHOD_NAMES, AuthorSettings, MethodName, MethodSettings
from termsieve.authorship.summary import summarise
from termsieve.compute.base import Compute, together
from termsieve.compute.tasks import Ref
from termsieve.corpus.settings import ReadSettings
from termsieve.corpus.tables import read_table
from termsieve.outputs import Outputs
from termsieve.progress import Progress

T = TypeVar("T")
P = ParamSpec("P")
Tables = dict[str, pl.DataFrame]

_TASK_WORDS = 500_000  # in one task of signature extraction


def load(source: Path, settings: AuthorSettings) -> Case:
    """Read `source`, and refuse whatever cannot work."""
    return build_case(read_table(source, ReadSettings.within(settings)), settings)


async def run(
    case: Case, settings: AuthorSettings, compute: Compute, progress: Progress
) -> Outputs:
    """Fit, score and describe. Every step is a task; independent ones are in flight together."""
    steps = _Steps(case, settings, compute, progress)
    progress.stage = "measuring signatures"
    await steps.prepare()
    progress.stage = "fitting and scoring"
    parts: list[Awaitable[Any]] = [steps.answer(), steps.score(), steps.describe()]
    (fitted, answers), (figures, scores), described = await together(parts)
    tables = answers | scores | described | {"kept_text": case.rows}
    result = {
        "method": settings.method,
        "rows": len(case.labels),
        "authors": list(case.authors),
        "languages": dict(sorted(tables["plane"]["language"].value_counts().iter_rows())),
        "questioned": tables["questioned"].height,
        "ranks_only": fitted.calibration.threshold is None,
        **figures,
        "data_hash": case.data_hash,
    }
    method = method_of(MethodSettings.within(settings), settings.seed)
    return Outputs(
        {"summary": summarise(result, tables["questioned"]), "notices": list(case.notices)}
        | result,
        {name: table for name, table in tables.items() if table.height},
        model=AuthorModel((case.field,), case.authors, method, fitted).save(),
    )


class _Steps:
    """The tasks of one run, and the large values that they share."""

    def __init__(
        self, case: Case, settings: AuthorSettings, compute: Compute, progress: Progress
    ) -> None:
        self._case, self._settings = case, settings
        self._compute, self._progress = compute, progress
        rows = case.used_as(KNOWN)
        self._rows = Ref.of(rows.select("id", "author", "words", label=case.labels))
        self._texts = Ref.of(rows.select("text"))
        self._known = Ref.of(tasks.Known(case.labels, case.groups))
        self._chosen = MethodSettings.within(settings)
        self._methods = {
            name: self._chosen.model_copy(update={"method": name}) for name in METHOD_NAMES
        }
        self._features: dict[MethodName, Ref[Features]] = {}
        self._splits: list[tasks.Split] = []
        self._without: list[tasks.Split] = []

    async def prepare(self) -> None:
        """Plan the splits, and extract the signatures."""
        settings, published = self._settings, self._methods["fisher-rbf"]
        self._splits, self._without = await self._compute.run(
            tasks.plan, self._known, settings.folds, settings.train_share, settings.seed
        )
        batch = self._rows.value["words"].cum_sum() // _TASK_WORDS
        parts = self._texts.value.with_columns(batch).partition_by("words", include_key=False)
        self._progress.total = len(parts) + len(METHOD_NAMES) * len(self._splits)
        self._progress.total += len(self._without) + 4 + bool(self._splits)
        measured = await together(
            self._step(tasks.features_of, Ref.of(part), published) for part in parts
        )
        signatures = Ref.of(await asyncio.to_thread(Features.join, measured))
        self._features = {"fisher-rbf": signatures, "fisher-esn": signatures}
        # N-grams take longer to send than to count, so each worker counts them for itself.
        for name in ("auto", "delta"):
            self._features[name] = Ref.derived(tasks.features_of, self._texts, self._methods[name])

    async def answer(self) -> tuple[Fitted, Tables]:
        """Fit on every known text, and attribute the questioned ones."""
        features, seed = self._features[self._chosen.method], self._settings.seed
        fitted = await self._step(tasks.fit_all, features, self._known, self._chosen, seed)
        texts = self._case.used_as(QUESTIONED).select("id", "text")
        if texts.is_empty():
            self._progress.done += 1
            return fitted, {"questioned": texts}
        answers, windows = await self._step(
            tasks.attribute, Ref.of(texts), Ref.of(fitted), self._case.authors, self._chosen
        )
        return fitted, {"questioned": answers, "windows": windows}

    async def score(self) -> tuple[dict[str, Any], Tables]:
        """Try every method on the same splits, and the chosen one on outsiders too."""
        if not self._splits:
            self._progress.done += len(self._without)
            return {"held_out": None, "open_set": None, "methods": [], "overlapping": []}, {}
        chosen = self._chosen.method
        outsiders, *tried = await together(
            [self._try(chosen, self._without), *(self._try(n, self._splits) for n in METHOD_NAMES)]
        )
        trials = dict(zip(METHOD_NAMES, tried, strict=True))
        return await self._step(evaluate, self._rows, self._case.authors, chosen, trials, outsiders)

    async def describe(self) -> Tables:
        """The tables behind the published figures."""
        signatures, words = await together(
            [
                self._step(
                    describe_signatures, self._rows, self._features["fisher-rbf"], self._chosen
                ),
                self._step(describe_words, self._rows, self._texts, self._chosen),
            ]
        )
        return signatures | words

    async def _try(self, name: MethodName, splits: list[tasks.Split]) -> list[pl.DataFrame]:
        features, settings, seed = self._features[name], self._methods[name], self._settings.seed
        chosen = name == self._chosen.method
        return await together(
            self._step(tasks.try_split, features, self._known, split, settings, seed, chosen)
            for split in splits
        )

    async def _step(self, function: Callable[P, T], *args: P.args, **named: P.kwargs) -> T:
        result = await self._compute.run(function, *args, **named)
        self._progress.done += 1
        return result
