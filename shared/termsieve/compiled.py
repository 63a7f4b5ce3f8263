"""The one way in which termsieve compiles a function."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F) -> F:
    """Compile with numba on first use, keep the code on disk, and run it without the GIL."""
    return cast(F, njit(cache=True, nogil=True, error_model="numpy")(function))
