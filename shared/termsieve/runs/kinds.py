"""The kinds of run, by the names that the command and the service use."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from termsieve.authorship.settings import AuthorSettings
from termsieve.selection.settings import CompareSettings, SelectSettings
from termsieve.settings import RunSettings

if TYPE_CHECKING:
    from termsieve.compute.base import Compute
    from termsieve.outputs import Model, Outputs, SavedModel
    from termsieve.progress import Progress


@dataclass(frozen=True)
class Kind:
    """A kind of run. Its code is imported on first use, so that the command starts quickly."""

    settings: type[RunSettings]
    module: str
    model: str = ""

    @property
    def load(self) -> Callable[[Path, Any], Any]:
        """Read the input and refuse whatever cannot work: `load(source, settings)`."""
        return import_module(self.module).load

    @property
    def run(self) -> Callable[[Any, Any, "Compute", "Progress"], Awaitable["Outputs"]]:
        """Do the work: `await run(loaded, settings, compute, progress)`."""
        return import_module(self.module).run

    @property
    def restore(self) -> Callable[["SavedModel"], "Model"]:
        """Rebuild the model of a finished run: `restore(saved)`."""
        return resolve_name(self.model).restore


KINDS = {
    "select": Kind(
        SelectSettings, "termsieve.selection.run", "termsieve.selection.model:TermModel"
    ),
    "compare": Kind(CompareSettings, "termsieve.selection.compare"),
    "authors": Kind(
        AuthorSettings, "termsieve.authorship.run", "termsieve.authorship.model:AuthorModel"
    ),
}
