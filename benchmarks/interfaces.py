"""Each feature's time through Python, the command and HTTP. All cores, or two workers."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl

from benchmarks.harness import DATA, fastest, publish
from benchmarks.inputs import columns_of, flags_of, short_texts
from benchmarks.rig import Service, scratch
from termsieve.compute.base import drive
from termsieve.compute.local import LocalCompute
from termsieve.corpus.tables import read_table
from termsieve.progress import Progress
from termsieve.runs.execute import execute
from termsieve.runs.folder import load_model
from termsieve.runs.kinds import KINDS
from termsieve.runs.predict import predict_table

_MAIL = {"text": "text", "author": "author", "group": "group"}
RUNS: list[tuple[str, str, dict[str, Any]]] = [
    ("select", "sms_spam", {}),
    ("select", "bugs_chromium_6k", {}),
    ("select", "bugs_chromium_6k", {"strategy": "ig"}),
    ("select", "location_geovirus", {"strategy": "stopwords"}),
    ("compare", "bugs_ambari", {}),
    *(("authors", "enron", {"method": m}) for m in ("auto", "delta", "fisher-rbf", "fisher-esn")),
]


def _command(*arguments: object, **options: Any) -> Callable[[], object]:
    command = [sys.executable, "-m", "termsieve_cli", *map(str, arguments)]
    return lambda: subprocess.run(command, check=True, capture_output=True, **options)


def _shown(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1e3:.0f} ms"


def _run(
    service: Service, out: Path, kind: str, name: str, given: dict[str, Any]
) -> tuple[str, list[str]]:
    source, settings = (
        DATA / f"{name}.csv",
        (_MAIL if kind == "authors" else columns_of(name)) | given,
    )

    def in_python() -> None:
        with LocalCompute() as compute:
            parsed, checkpoint = KINDS[kind].settings.parse(settings), out.with_suffix(".sqlite")
            drive(execute(kind, source, parsed, compute, Progress(), out, checkpoint))

    python = fastest(in_python, 1)
    command = fastest(_command(kind, source, *flags_of(settings), "--out", out, "--overwrite"), 1)
    started = time.perf_counter()
    job = service.finish(kind, source, settings)
    if job["state"] != "succeeded":
        raise RuntimeError(job["error"])
    times = python, command, time.perf_counter() - started
    return job["id"], [" ".join([f"`{kind}`", *given.values()]) + f", {name}", *map(_shown, times)]


def _predict(service: Service, out: Path, job: str, table: pl.DataFrame, about: str) -> list[str]:
    source, model, repeats = out.with_suffix(".csv"), load_model(out), 5 if len(table) == 1 else 1
    table.write_csv(source)
    ways = (
        lambda: predict_table(model, table),
        _command("predict", out, source, "--out", out.with_suffix(".parquet")),
        lambda: service.client.predict(job, source),
    )
    return [f"`predict`, {about}", *(_shown(fastest(way, repeats)) for way in ways)]


def main() -> None:
    rows, made = [], {}
    with scratch() as folder, Service(folder) as service:
        _run(service, folder / "warm", "select", "bugs_ambari", {})
        for number, (kind, name, given) in enumerate(RUNS):
            job, row = _run(service, folder / str(number), kind, name, given)
            made.setdefault(kind, (folder / str(number), job))
            rows.append(row)
        texts, mail = short_texts(1_000_000), read_table(DATA / "enron.csv")
        rows.append(_predict(service, *made["select"], texts[:1], "one text"))
        rows.append(_predict(service, *made["select"], texts, "a million texts"))
        rows.append(_predict(service, *made["authors"], mail[:1], "one mail's author"))
        rows.append(_predict(service, *made["authors"], mail, f"{len(mail):,} mails' authors"))
        cold = os.environ | {"NUMBA_CACHE_DIR": str(folder / "compiled")}
        flags = flags_of(columns_of("sms_spam") | {"out": folder / "cold"})
        first = fastest(_command("select", DATA / "sms_spam.csv", *flags, env=cold), 1)
        rows.append(["The first `select` after installing, sms_spam", "", _shown(first), ""])
    publish("interfaces", ["Work", "Python", "Command", "HTTP"], rows)


if __name__ == "__main__":
    main()
