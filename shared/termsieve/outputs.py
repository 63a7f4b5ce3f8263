"""What a run returns, and what a saved model can do."""

from dataclasses import dataclass, field
from typing import Any, Protocol

import polars as pl
from numpy.typing import NDArray


@dataclass(frozen=True)
class SavedModel:
    """A model as data only: `model.json` and `model.safetensors`."""

    description: dict[str, Any]
    arrays: dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Outputs:
    """The content of an output folder. It holds no time, path or host, so equal runs are equal.

    Attributes:
        result: becomes `result.json`. Its `summary` is a list of plain sentences, answer first.
        tables: each becomes `<name>.csv`.
        texts: plain text files, by file name.
        model: what `predict` loads, if the run made one.
    """

    result: dict[str, Any]
    tables: dict[str, pl.DataFrame] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)
    model: SavedModel | None = None


class Model(Protocol):
    """A fitted model of any kind."""

    @property
    def fields(self) -> tuple[str, ...]:
        """The text columns that it reads."""

    def predict(self, texts: pl.DataFrame) -> pl.DataFrame:
        """Score `texts`, which has one string column per field, in order, and no nulls.

        Returns one row per text, with `predicted`, `score`, `because` and any columns of its own.
        """
