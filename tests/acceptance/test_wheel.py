import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from running_service import Service
from sample_jobs import BUGS, QUICK
from termsieve_cli.conda import conda_program

ROOT = Path(__file__).parents[2]
UV = shutil.which("uv", path=f"{ROOT / '.uv/bin'}{os.pathsep}{os.environ['PATH']}")
NEWEST = "3.14"  # PyStemmer has no wheel for 3.15
PACKAGES = ("shared", "services", "workers")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(UV, "build", "--wheel", "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def test_the_wheel_has_every_file_of_the_packages(wheel):
    sources = {
        path.relative_to(ROOT / folder).as_posix()
        for folder in PACKAGES
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert sources <= set(zipfile.ZipFile(wheel).namelist())


@pytest.mark.parametrize("version", ["this", NEWEST])
def test_the_wheel_works_with_only_its_declared_dependencies(wheel, tmp_path, version):
    python = sys.executable if version == "this" else conda_program("python", f"{version}.*")
    run(UV, "venv", "--python", python, tmp_path / "env")
    run(
        UV, "export", "--frozen", "--no-dev", "--no-emit-project", "-o", tmp_path / "pins", cwd=ROOT
    )
    run(
        UV,
        "pip",
        "install",
        "--compile-bytecode",
        "--python",
        tmp_path / "env",
        "-c",
        tmp_path / "pins",
        wheel,
    )
    termsieve, examples = tmp_path / "env/bin/termsieve", ROOT / "examples"
    columns = ["--text", "description", "--label", "label", "--synonyms", "first-sense"]
    printed = run(
        termsieve, "select", examples / "bugs.csv", *columns, "--out", tmp_path / "a", "--json"
    )
    assert json.loads(printed)["terms"]
    columns = ["--text", "text", "--author", "author"]
    run(termsieve, "authors", examples / "mail.csv", *columns, "--out", tmp_path / "b")
    assert (tmp_path / "b/report.html").exists()
    with Service(tmp_path, 1, termsieve) as service:
        assert service.finish("select", BUGS, QUICK)["state"] == "succeeded"
        assert service.http.get("/docs").is_success
