"""Plots as geometry. Places are per cent of the frame, so a plot fits any width and its text
keeps its size."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

COLOURS = 8  # --series-0 and so on, in base.css
_MOST_POINTS = 400  # on a line


@dataclass(frozen=True)
class Axis:
    """A titled range, and its ticks in the format `form`."""

    title: str
    ticks: tuple[float, ...]
    low: float
    high: float
    form: str
    log: bool = False

    @classmethod
    def over(cls, title: str, *values: ArrayLike, form: str = ",g", least: float = 1e-3) -> Self:
        """Round ticks around all of `values`, no closer than `least`."""
        every = np.concatenate([np.ravel(part) for part in values]).astype(float)
        low, high = float(every.min()), float(every.max())
        rough = max((high - low) / 6, least)
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * m for m in (1, 2, 5, 10) if power * m >= rough * 0.999)
        first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
        if first == last:
            first, last = (first - 1, last) if first > 0 else (first, last + 1)
        ticks = tuple(round(number * step, 9) for number in range(first, last + 1))
        return cls(title, ticks, ticks[0], ticks[-1], form)

    @classmethod
    def logarithmic(cls, title: str, most: float) -> Self:
        """Powers of ten, from 1 to a little past `most`."""
        high = max(most, 2) * 1.2
        ticks = tuple(10.0**power for power in range(int(math.log10(high)) + 1))
        return cls(title, ticks, 1, high, ",g", log=True)

    def place(self, values: ArrayLike) -> NDArray[np.float64]:
        """How far along the axis each value lies, in per cent."""
        scale = np.log if self.log else np.asarray
        low, high = scale(self.low), scale(self.high)
        inside = np.clip(np.asarray(values, float), self.low, self.high)
        return (100 * (scale(inside) - low) / (high - low)).round(1)

    @property
    def marks(self) -> list[tuple[float, str]]:
        """Each tick's place and text."""
        texts = [format(tick, self.form) for tick in self.ticks]
        return list(zip(self.place(self.ticks).tolist(), texts, strict=True))


@dataclass(frozen=True)
class Series:
    """Points and how to draw them. Without a colour they are grey, without a name not in the key.

    Attributes:
        tips: per dot, what it says when pointed at.
    """

    name: str
    x: ArrayLike
    y: ArrayLike
    colour: int | None = None
    shape: Literal["line", "dashes", "band", "dots", "specks"] = "line"
    tips: Sequence[str] = ()

    @classmethod
    def band(cls, name: str, x: pl.Series, low: pl.Series, high: pl.Series, colour: int) -> Self:
        """The area between `low` and `high`."""
        return cls(name, np.append(x, x[::-1]), np.append(low, high[::-1]), colour, "band")


@dataclass(frozen=True)
class Plot:
    """Series on two axes."""

    x: Axis
    y: Axis
    series: Sequence[Series]
    template = "plot"

    def points(self, series: Series) -> list[tuple[float, float]]:
        """Where to draw, from the top left. A long line is thinned evenly."""
        x, y = self.x.place(series.x), (100 - self.y.place(series.y)).round(1)
        if series.shape in ("line", "dashes") and len(x) > _MOST_POINTS:
            kept = np.linspace(0, len(x) - 1, _MOST_POINTS).astype(int)
            x, y = x[kept], y[kept]
        return list(zip(x.tolist(), y.tolist(), strict=True))

    def path(self, series: Series) -> str:
        """The series as SVG path data. A step of no length draws a lone point."""
        points = [f"{x:g},{y:g}" for x, y in self.points(series)]
        return f"M{('h0M' if series.shape == 'specks' else ' ').join(points)}h0"


@dataclass(frozen=True)
class Traces:
    """A strip of thin bars per name, a bar per feature, on one scale about zero.

    Attributes:
        groups: each stretch of features: its name, its length and its SVG path in every strip.
    """

    names: Sequence[str]
    groups: Sequence[tuple[str, int, list[str]]]
    features: int
    template = "traces"

    @classmethod
    def of(cls, names: Sequence[str], values: NDArray[np.float64], groups: Iterable[str]) -> Self:
        """From (names, features) values. The tallest hundredth is cut off, so the rest show."""
        reach = np.quantile(abs(values), 0.99) or 1
        heights = np.clip(-20 * values / reach, -20, 20).round().astype(int).tolist()
        stretches, at = [], 0
        for group, members in groupby(groups):
            end = at + len(list(members))
            steps = ["".join(f"V{height}h1" for height in row[at:end]) for row in heights]
            stretches.append((group, end - at, [f"M{at},0{step}V0z" for step in steps]))
            at = end
        return cls(names, stretches, at)


def curves(
    title: str,
    lines: Sequence[tuple[str, pl.Series, pl.Series]],
    form: str = ",g",
    least: float = 1e-3,
) -> Plot:
    """Named lines of values against generations. Once the colours run out, lines are dashed."""
    generations = Axis.over("Generation", 0, *(x for _, x, _ in lines), least=1)
    series = []
    for at, (name, x, y) in enumerate(lines):
        # A method with nothing to search has one generation, and is drawn as a level to beat.
        if len(x) == 1:
            x, y = pl.Series([0.0, generations.high]), y.gather([0, 0])
        series.append(Series(name, x, y, at % COLOURS, "line" if at < COLOURS else "dashes"))
    values = Axis.over(title, *(line.y for line in series), form=form, least=least)
    return Plot(generations, values, series)
