"""Tasks, records and references: the vocabulary in which a run describes its work."""

from __future__ import annotations

import importlib
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, ParamSpec, TypeVar

from termsieve.errors import TermsieveError

T = TypeVar("T")
P = ParamSpec("P")
Named = TypeVar("Named", bound=Callable[..., Any])

_REGISTERED: dict[str, Any] = {}


def name_of(registered: Any) -> str:
    """The name under which a task or a record's class travels."""
    return f"{registered.__module__}:{registered.__qualname__}"


def task(function: Named) -> Named:
    """Let a pure function run on a worker. Its result may depend on its arguments alone."""
    _REGISTERED[name_of(function)] = function
    return function


def record(cls: type[T]) -> type[T]:
    """Let instances of a dataclass or a `Settings` class be arguments and results of tasks."""
    _REGISTERED[name_of(cls)] = cls
    return cls


def find(name: str) -> Any:
    """The task or record class called `name`. A message can reach no other code."""
    if name not in _REGISTERED and name.startswith("termsieve."):
        importlib.import_module(name.partition(":")[0])
    if name not in _REGISTERED:
        raise TermsieveError(f"{name!r} is not a task or a record of this version of termsieve.")
    return _REGISTERED[name]


@dataclass(frozen=True)
class Call:
    """A task with its arguments."""

    function: Callable[..., Any]
    args: tuple[Any, ...]

    def __call__(self) -> Any:
        return self.function(*self.args)


class Ref(Generic[T]):
    """A large value that many tasks read. Messages carry its name; workers cache the value.

    `Ref.of` names a value by its content, and it is uploaded once. `Ref.derived` names a value by
    its recipe, and each process that needs it computes it, so it never travels.
    """

    def __init__(self, make: Callable[[], T], recipe: Call | None = None) -> None:
        self.recipe = recipe
        self.digest: str | None = None  # set by the codec, for a value named by its content
        self.encoded: tuple[bytes, dict[str, Ref[Any]]] | None = None  # and for one by its recipe
        self._make = make
        self._made: list[T] = []
        self._lock = threading.Lock()

    @staticmethod
    def of(value: T) -> Ref[T]:
        """A reference to `value`, which must not change afterwards."""
        return Ref(lambda: value)

    @staticmethod
    def derived(function: Callable[P, T], *args: P.args, **_: P.kwargs) -> Ref[T]:
        """A reference to the result of a task. Arguments are positional."""
        recipe = Call(function, args)
        return Ref(recipe, recipe)

    @property
    def value(self) -> T:
        """The value, fetched or computed on first use. Treat it as read-only."""
        with self._lock:
            if not self._made:
                self._made.append(self._make())
            return self._made[0]

    def release(self) -> None:
        """Free a computed value. Another use would compute it again."""
        with self._lock:
            self._made.clear()
