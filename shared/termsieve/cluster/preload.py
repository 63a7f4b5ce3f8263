"""Loading the library once, in a process that others are forked from."""

import gc
import pkgutil
from importlib import import_module

from numba.core.registry import cpu_target

import termsieve
from termsieve.versions import engine


def preload() -> None:
    """Import and set up all that a fork would otherwise repeat.

    Nothing here may compute with polars: its threads do not survive a fork.
    """
    engine()
    for module in pkgutil.walk_packages(termsieve.__path__, "termsieve."):
        import_module(module.name)
    cpu_target.target_context.refresh()  # most of the cost of loading the first compiled function
    gc.freeze()  # or each fork's collector would touch, and so copy, every page
