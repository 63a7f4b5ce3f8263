import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def run_examples(page, folder):
    shutil.copytree(ROOT / "examples", folder / "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    blocks = re.findall(r"```(sh|python)\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert blocks
    for language, code in blocks:
        program = ["bash", "-euo", "pipefail"] if language == "sh" else [sys.executable]
        options = {"cwd": folder, "env": os.environ | {"PATH": path}, "text": True}
        done = subprocess.run([*program, "-c", code], capture_output=True, **options)
        assert done.returncode == 0, f"{code}\n{done.stderr}"


@pytest.mark.parametrize("page", ["triage", "papers", "authorship"])
def test_a_walk_through_runs_as_written(page, tmp_path):
    run_examples(f"docs/{page}.md", tmp_path)


def test_the_settings_page_is_current():
    script = runpy.run_path(ROOT / "scripts/settings_page.py")
    assert script["PAGE"].read_text("utf-8") == script["page"](), "run make docs"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", linked.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
