"""A fitted model: verdicts, their evidence, windows of long texts, and the model as data."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termsieve.authorship.calibration import Calibration
from termsieve.authorship.fitting import Features, Fitted, extract, kept_text, method_of
from termsieve.authorship.lexicon import build_lexicon
from termsieve.authorship.method import Method
from termsieve.authorship.settings import MethodSettings
from termsieve.authorship.splits import Rows
from termsieve.authorship.tokens import Tokens, batches, tokenise
from termsieve.outputs import SavedModel

ATTRIBUTED, OUTSIDER, TOO_SHORT = "attributed", "none of these", "too short"
CANDIDATES = 5
CAVEAT = "This is evidence, not proof."

_ANSWER = {
    "predicted": pl.String,
    "score": pl.Float64,
    "verdict": pl.String,
    "because": pl.String,
    "candidates": pl.String,
    "words": pl.Int64,
}


@dataclass(frozen=True)
class Judgement:
    """Per text: each author's probability, the best few authors in order, and the verdict."""

    probabilities: NDArray[np.float64]
    ranked: Rows
    verdicts: NDArray[np.str_]


def judge(method: Method, fitted: Fitted, features: Features) -> Judgement:
    """Judge texts by their features."""
    scores = method.score(fitted.arrays, features.views)
    probabilities = fitted.calibration.probabilities(scores)
    short = features.words < method.settings.min_words
    familiar = fitted.calibration.is_familiar(scores)
    return Judgement(
        probabilities,
        np.argsort(-probabilities, axis=1, kind="stable")[:, :CANDIDATES],
        np.select([short, familiar], [TOO_SHORT, ATTRIBUTED], OUTSIDER),
    )


@dataclass(frozen=True)
class AuthorModel:
    """Attributes raw texts: it cuts quotes and names from them as the run did."""

    fields: tuple[str, ...]
    authors: tuple[str, ...]
    method: Method
    fitted: Fitted

    def predict(self, texts: pl.DataFrame) -> pl.DataFrame:
        """A row per text: `predicted`, `score`, `verdict`, `because` and more, all plain values."""
        return self.attribute([kept_text(text) for text in texts.to_series()])[0]

    def attribute(self, kept: Sequence[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The answer for each kept text, and for each window of the long ones (`row` from 0)."""
        answers, windows = [], []
        for batch in batches(kept):
            tokens = tokenise(kept[batch])
            answers.append(self._answer(tokens))
            windows.append(self._windows(tokens).with_columns(pl.col("row") + batch.start))
        tidy = pl.concat(windows)
        name = pl.when(pl.col("verdict") == ATTRIBUTED).then("predicted").otherwise("verdict")
        stretches = (
            tidy.with_columns(name=name)
            .group_by("row", "name", pl.col("name").rle_id().alias("run"), maintain_order=True)
            .agg(pl.col("first_word").first(), pl.col("last_word").last())
            .group_by("row")
            .agg(windows=pl.format("words {}-{}: {}", "first_word", "last_word", "name"))
            .with_columns(pl.col("windows").list.join("; "))
        )
        rows = pl.concat(answers).with_columns(row=pl.int_range(pl.len()))
        return rows.join(stretches, "row", "left", maintain_order="left").drop("row"), tidy

    def judge(self, kept: Sequence[str]) -> Judgement:
        """Probabilities and verdicts alone, which is quicker than with their evidence."""
        return judge(self.method, self.fitted, extract(self.method, kept))

    def save(self) -> SavedModel:
        """The model as data. It holds its word lists, and hashes in place of any text."""
        lexicon = self.method.lexicon
        description: dict[str, Any] = {
            "fields": list(self.fields),
            "authors": list(self.authors),
            "settings": self.method.settings.model_dump(exclude={"word_list"}),
            "lexicon": [list(lexicon.entries), list(lexicon.categories)],
            "calibration": asdict(self.fitted.calibration),
            "window_words": self.fitted.window_words,
        }
        arrays = {name: np.ascontiguousarray(array) for name, array in self.fitted.arrays.items()}
        return SavedModel(description, arrays)

    @staticmethod
    def restore(saved: SavedModel) -> "AuthorModel":
        """The inverse of `save`."""
        about = saved.description
        lexicon = build_lexicon(dict(zip(*about["lexicon"], strict=True)))
        method = method_of(MethodSettings.parse(about["settings"]), 0, lexicon)
        fitted = Fitted(saved.arrays, Calibration(**about["calibration"]), about["window_words"])
        return AuthorModel(tuple(about["fields"]), tuple(about["authors"]), method, fitted)

    def _answer(self, tokens: Tokens) -> pl.DataFrame:
        words, calibration = tokens.words(), self.fitted.calibration
        judged = judge(self.method, self.fitted, Features(self.method.extract(tokens), words))
        evidence = self.method.explain(
            self.fitted.arrays, tokens, judged.ranked[:, :2], np.array(calibration.mix)
        )
        rows: list[tuple[Any, ...]] = []
        for text, verdict in enumerate(judged.verdicts.tolist()):
            if verdict == TOO_SHORT:
                least = self.method.settings.min_words
                because = f"Words of its own: {words[text]}, and {least} are needed."
                rows.append((None, 0.0, verdict, because, None, int(words[text])))
                continue
            names = [self.authors[author] for author in judged.ranked[text]]
            chances = judged.probabilities[text, judged.ranked[text]].tolist()
            features = ", ".join(evidence[text]) or "no single feature"
            because = f"For {names[0]} against {names[1]}: {features}. {CAVEAT}"
            if verdict == OUTSIDER:
                because = f"No closer to any candidate than an outsider's text can be. {because}"
            elif calibration.threshold is None:
                because += " With so few candidates, an outsider cannot be ruled out."
            listing = "; ".join(f"{n} {p:.3f}" for n, p in zip(names, chances, strict=True))
            rows.append((names[0], chances[0], verdict, because, listing, int(words[text])))
        return pl.DataFrame(rows, _ANSWER, orient="row")

    def _windows(self, tokens: Tokens) -> pl.DataFrame:
        begins, starts = tokens.begins[tokens.is_word], tokens.word_starts()
        places, pieces = [], []
        for text, words in enumerate(tokens.words().tolist()):
            if (count := words // self.fitted.window_words) > 1:
                firsts = [window * words // count for window in range(count + 1)]
                inner = begins[starts[text] + firsts[1:-1]]
                cuts = [tokens.code_starts[text], *inner, tokens.code_starts[text + 1]]
                for at in range(count):
                    places.append((text, at + 1, firsts[at] + 1, firsts[at + 1]))
                    pieces.append(tokens.spell(cuts[at], cuts[at + 1]).strip())
        judged = self.judge(pieces)
        schema = dict.fromkeys(("row", "window", "first_word", "last_word"), pl.Int64)
        return pl.DataFrame(places, schema, orient="row").with_columns(
            predicted=pl.Series(self.authors).gather(judged.ranked[:, 0]),
            score=judged.probabilities.max(axis=1),
            verdict=pl.Series(judged.verdicts.tolist(), dtype=pl.String),
        )
