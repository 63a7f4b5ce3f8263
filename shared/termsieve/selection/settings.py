"""The settings of a selection and of a comparison, and the defaults that each method brings."""

from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from termsieve import limits
from termsieve.compute.tasks import record
from termsieve.corpus.settings import ColumnSettings
from termsieve.search.settings import Classifier, SearchSettings
from termsieve.selection.presets import PRESET_ARMS, with_defaults
from termsieve.settings import RunSettings, Settings
from termsieve.text.settings import Piece, VocabularySettings, WordSettings


@record
class ModelSettings(Settings, title="Final model"):
    """The final model, which is fitted on the selected terms."""

    model: Literal["scaled-logistic", Classifier] = Field(
        "scaled-logistic",
        description="The final classifier. scaled-logistic counts a term once, and holds it back "
        "less the more telling it is. Published strategies keep their fitness's.",
    )
    tune_threshold: bool = Field(
        True,
        description="Put the threshold where the objective is best, not where the classifier does.",
    )
    recall: float | None = Field(
        None, gt=0, le=1, description="Set the threshold to find this share of the positives."
    )
    budget: float | None = Field(
        None,
        gt=0,
        le=1,
        description="Set the threshold to flag this share of rows, as in 0.05.",
    )

    @model_validator(mode="after")
    def _one_threshold(self) -> Self:
        if self.recall and self.budget:
            raise ValueError("recall and budget each set the threshold, so give only one")
        return self


@record
class MethodSettings(
    ModelSettings, VocabularySettings, WordSettings, SearchSettings, title="Search"
):
    """A whole procedure from texts to a model."""

    preset: Literal["ig-mutation", "stop-words"] | None = Field(
        None, description="A paper's exact parameters. compare also takes its table's methods."
    )
    start: list[str] = Field(
        [],
        description="Words to start the search from, one a line.",
        json_schema_extra={"from_file": True},
    )

    @model_validator(mode="before")
    @classmethod
    def _fill(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        filled = with_defaults(given)
        return {
            key: value for key, value in filled.items() if key in given or key in cls.model_fields
        }

    @model_validator(mode="after")
    def _has_terms(self) -> Self:
        if self.stop_words == self.keywords == "off" and not self.include:
            raise ValueError("stop_words and keywords are both off, which leaves no terms")
        if both := set(map(str.casefold, self.include)) & set(map(str.casefold, self.exclude)):
            raise ValueError(f"{min(both)!r} is in include and in exclude")
        return self


class _Judged(MethodSettings, RunSettings, ColumnSettings, title="Run"):
    split: Piece = Field(
        "document", description="One row per document, paragraph or sentence, with its label."
    )
    outer_folds: int = Field(
        5, ge=0, le=20, description="The folds of the held-out score. 0 skips it."
    )
    time_limit: float | None = Field(
        None, gt=0, le=1e7, description="Seconds after which the searches stop and the run ends."
    )
    stop_at: dict[str, int] = Field(
        {},
        description="SEARCH=GENERATION. A stopped run records these, to be repeatable.",
    )

    @field_validator("outer_folds")
    @classmethod
    def _not_one_fold(cls, folds: int) -> int:
        if folds == 1:
            raise ValueError("one fold leaves no rows to train on; give 0, or 2 or more")
        return folds

    @field_validator("stop_at", mode="before")
    @classmethod
    def _read_stops(cls, given: Any) -> Any:
        if isinstance(given, list):
            return dict(str(pair).rpartition("=")[::2] for pair in given)
        return given


class SelectSettings(_Judged):
    """Everything that `termsieve select` takes."""

    baselines: bool = Field(True, description="Score simpler methods on the same held-out rows.")


class Arm(Settings):
    """One of the methods that are compared."""

    name: str = Field(min_length=1, max_length=200)
    method: MethodSettings


class CompareSettings(_Judged):
    """Everything that `termsieve compare` takes. The method's settings are shared by all arms."""

    arm: list[Arm] = Field(
        [],
        max_length=20,
        description="A method to compare: a strategy, settings or both, as in 'ig,population=100'. "
        "Repeat it. By default, the preset's methods, or else the four strategies.",
    )
    outer_folds: int = Field(5, ge=2, le=20, description="The folds of the held-out score.")
    repeats: int = Field(
        3, ge=1, le=limits.REPEATS, description="Runs of each arm, each on a new split."
    )

    @model_validator(mode="wrap")
    @classmethod
    def _expand_arms(cls, given: Any, validate: Any) -> Any:
        if not isinstance(given, dict) or not isinstance(given.get("arm", []), list):
            return validate(given)
        shared = {key: value for key, value in given.items() if key in MethodSettings.model_fields}
        usual = PRESET_ARMS.get(str(given.get("preset")), PRESET_ARMS["none"])
        arms = [_read_arm(arm, shared) for arm in given.get("arm") or []] or [
            {"name": name, "method": shared | own} for name, own in usual.items()
        ]
        return validate(given | {"arm": arms})

    @model_validator(mode="after")
    def _distinct_arms(self) -> Self:
        if len({arm.name for arm in self.arm}) < max(2, len(self.arm)):
            raise ValueError("a comparison needs at least two arms, and no two alike")
        return self


def _read_arm(arm: Any, shared: dict[str, Any]) -> Any:
    if not isinstance(arm, str):
        return arm
    own: dict[str, Any] = {}
    for part in arm.split(","):
        key, _, value = part.rpartition("=")
        key, value = key.strip().replace("-", "_") or "strategy", value.strip()
        own[key] = value.split() if key in ("include", "exclude", "ignore", "start") else value
    return {"name": arm, "method": shared | own}
