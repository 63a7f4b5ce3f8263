"""The versions on which a result depends."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

_PACKAGES = ("termsieve", "numpy", "scipy", "scikit-learn", "numba", "polars", "pystemmer")


@cache
def versions() -> dict[str, str]:
    """termsieve's version, and those of the libraries that can change a result."""
    return {name: version(name) for name in _PACKAGES}


@cache
def engine() -> str:
    """One line that is equal for two processes only if they compute the same results."""
    source = hashlib.sha256()
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        source.update(path.read_bytes())
    named = ", ".join(f"{name} {number}" for name, number in versions().items())
    return f"{named}, source {source.hexdigest()[:12]}"
