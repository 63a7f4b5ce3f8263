"""How far a run has come. The run writes it; a progress bar or a job's status reads it."""

import time
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Progress:
    """The live state of one run.

    Attributes:
        stage: what is happening, in a few plain words.
        done, total: steps of any kind, finished and expected.
        generation, best: the leading search's last generation, and its best fitness so far.
        points: one record per generation of the leading search, for live curves.
    """

    stage: str = "starting"
    done: int = 0
    total: int = 0
    evaluations: int = 0
    generation: int = 0
    best: float | None = None
    points: list[dict[str, float]] = field(default_factory=list)
    started: float = field(default_factory=time.monotonic)

    @property
    def seconds(self) -> float:
        """The time since the run started."""
        return time.monotonic() - self.started

    def snapshot(self) -> dict[str, Any]:
        """Everything but the points, as JSON values."""
        fraction = min(1.0, self.done / self.total) if self.total else 0.0
        return {
            "stage": self.stage,
            "fraction": fraction,
            "evaluations": self.evaluations,
            "generation": self.generation,
            "best": self.best,
            "seconds_left": self.seconds * (1 / fraction - 1) if fraction > 0.02 else None,
        }
