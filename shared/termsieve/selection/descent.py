"""L-BFGS with lower bounds.

SciPy's L-BFGS-B reads its bounds one at a time in Python, which took longer than the whole descent.
"""

from collections import deque
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_MEMORY = 5
_TOLERANCE = 1e-5
_RETREATS = 12


def descend(
    loss: Callable[[Floats], tuple[float, Floats]], lowest: Floats, iterations: int
) -> Floats:
    """From 0, the point at or above `lowest` where `loss`, which also gives its slope, is least."""
    point = np.zeros(len(lowest))
    value, slope = loss(point)
    memory: deque[tuple[Floats, Floats, float]] = deque(maxlen=_MEMORY)
    for _ in range(iterations):
        movable = (point > lowest) | (slope < 0)
        step = _newton_step(slope * movable, memory) * movable
        for _ in range(_RETREATS):
            moved = np.maximum(point + step, lowest)
            new_value, new_slope = loss(moved)
            if new_value < value:
                break
            step /= 3
        else:
            break
        settled = value - new_value < _TOLERANCE * value
        move, bend = moved - point, (new_slope - slope) * movable
        if (curvature := float(move @ bend)) > 0:
            memory.append((move, bend, curvature))
        point, value, slope = moved, new_value, new_slope
        if settled:
            break
    return point


def _newton_step(slope: Floats, memory: deque[tuple[Floats, Floats, float]]) -> Floats:
    """The two-loop recursion of L-BFGS."""
    if not memory:
        return -slope / max(1.0, float(np.abs(slope).max()))
    step, shares = -slope, []
    for move, bend, curvature in reversed(memory):
        shares.append(move @ step / curvature)
        step -= shares[-1] * bend
    _, bend, curvature = memory[-1]
    step *= curvature / (bend @ bend)
    for move, bend, curvature in memory:
        step += (shares.pop() - bend @ step / curvature) * move
    return step
