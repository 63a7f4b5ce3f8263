"""Programs from conda-forge, installed once into the user's cache."""

import asyncio
import shutil
import sys
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from termsieve.errors import TermsieveError


def conda_program(name: str, version: str = "") -> Path:
    """The program `name` from the package of that name, of a `version` such as `>=7`."""
    prefix = user_cache_path("termsieve", ensure_exists=True) / name
    installed = prefix / "installed"  # written last, so that half an installation is redone
    with FileLock(prefix.with_suffix(".lock")):
        if not installed.exists():
            print(f"Installing {name} from conda-forge into {prefix}, once.", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            try:
                asyncio.run(_install(f"{name} {version}".strip(), prefix))
            except Exception as error:  # rattler's exceptions have no common base
                raise TermsieveError(
                    f"Cannot install {name} from conda-forge: {error}. Put it on PATH yourself."
                ) from None
            installed.touch()
    return prefix / "bin" / name


async def _install(spec: str, prefix: Path) -> None:
    from rattler import VirtualPackage, install, solve

    records = await solve(["conda-forge"], [spec], virtual_packages=VirtualPackage.detect())
    await install(records, prefix, show_progress=False)
