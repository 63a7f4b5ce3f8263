"""termsieve finds the words that matter."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from termsieve.errors import InputError, TermsieveError

if TYPE_CHECKING:
    from termsieve.authorship.estimator import AuthorAttributor
    from termsieve.runs.transformer import load_transformer
    from termsieve.selection.classifier import TermClassifier
    from termsieve.selection.selector import TermSelector

__all__ = [
    "AuthorAttributor",
    "InputError",
    "TermClassifier",
    "TermSelector",
    "TermsieveError",
    "load_transformer",
]

# Imported on first use: scikit-learn takes a second to load, and `termsieve --help` must not.
_HOMES = {
    "AuthorAttributor": "termsieve.authorship.estimator",
    "TermClassifier": "termsieve.selection.classifier",
    "TermSelector": "termsieve.selection.selector",
    "load_transformer": "termsieve.runs.transformer",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'termsieve' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
