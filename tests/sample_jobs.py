"""Small jobs of every kind on the example files, and what each gives in process."""

import asyncio
import tempfile
from pathlib import Path

from running_service import EXAMPLES
from termsieve.compute.local import LocalCompute
from termsieve.progress import Progress
from termsieve.runs.execute import execute
from termsieve.runs.kinds import KINDS

BUGS, MAIL = EXAMPLES / "bugs.csv", EXAMPLES / "mail.csv"
COLUMNS = {"text": ["summary", "description"], "label": "label"}
QUICK = COLUMNS | {"strategy": "ig", "population": 16, "generations": 6, "outer_folds": 0}
ENDLESS = QUICK | {"population": 64, "generations": 100_000}

#: For each kind, a source and settings.
SAMPLES = {
    "select": (BUGS, COLUMNS | {"population": 16, "generations": 6, "outer_folds": 2}),
    "compare": (
        BUGS,
        COLUMNS
        | {"arm": ["conventional", "ig"], "repeats": 1, "outer_folds": 2}
        | {"population": 16, "generations": 6},
    ),
    "authors": (MAIL, {"text": "text", "author": "author", "group": "group"}),
}


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def in_process(kind, source, settings):
    """The files of an undisturbed run on one thread of this process."""
    parsed = KINDS[kind].settings.parse(settings)
    with tempfile.TemporaryDirectory() as scratch, LocalCompute(1) as compute:
        out, checkpoint = Path(scratch, "out"), Path(scratch, "checkpoint")
        asyncio.run(execute(kind, source, parsed, compute, Progress(), out, checkpoint))
        return files_in(out)


def downloaded(service, job):
    """The files of a job that has succeeded."""
    assert job["state"] == "succeeded", job["error"]
    with tempfile.TemporaryDirectory() as scratch:
        service.client.download(job["id"], Path(scratch))
        return files_in(Path(scratch))
