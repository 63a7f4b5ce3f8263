import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from running_service import service  # noqa: F401 (a fixture)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real public data sets, which is not part of the project."""
    folder = Path(os.environ.get("TERMSIEVE_DATASETS", Path(__file__).parents[2] / "shared/data"))
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no data sets in {folder}")
    return folder


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium. Playwright runs an event loop, which must end before other modules ask."""
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--disable-gpu", "--disable-quic"]
        )
