"""A run of any kind, from its input file to its output folder."""

from contextlib import closing
from pathlib import Path
from typing import Any

from termsieve.compute.base import Compute
from termsieve.compute.journal import Journal
from termsieve.corpus.export import csv_bytes
from termsieve.progress import Progress
from termsieve.report.page import REPORT, render
from termsieve.runs.folder import FORMAT, RESULT, json_bytes, model_files, replacing
from termsieve.runs.kinds import KINDS
from termsieve.settings import RunSettings
from termsieve.versions import versions


async def execute(
    kind: str,
    source: Path,
    settings: RunSettings,
    compute: Compute,
    progress: Progress,
    out: Path,
    checkpoint: Path,
) -> dict[str, Any]:
    """Do the run, or the rest of it if `checkpoint` exists, and return what result.json holds."""
    progress.stage = "reading"
    loaded = KINDS[kind].load(source, settings)
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    compute.batch_size = settings.batch_size
    with closing(Journal(checkpoint)) as compute.journal:
        outputs = await KINDS[kind].run(loaded, settings, compute, progress)

    files = {f"{name}.csv": csv_bytes(table) for name, table in outputs.tables.items()}
    files |= {name: text.encode() for name, text in outputs.texts.items()}
    files |= model_files(kind, outputs.model) if outputs.model else {}
    recorded = settings.model_dump(mode="json", exclude={"batch_size"})
    if stop_at := (outputs.result.get("stopped") or {}).get("stop_at"):
        recorded |= {"stop_at": stop_at, "time_limit": None}
    result = {"format": FORMAT, "kind": kind, **outputs.result}
    result |= {"settings": recorded, "versions": versions(), "files": sorted([*files, REPORT])}
    files[REPORT] = render(kind, result, outputs.tables).encode()
    files[RESULT] = json_bytes(result)
    with replacing(out) as draft:
        for name, content in files.items():
            (draft / name).write_bytes(content)
    return result
