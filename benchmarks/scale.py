"""Time and peak memory of a default `select` as the rows grow, in process and on the service."""

import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from benchmarks.harness import DATA, MEGABYTE, memory, publish
from benchmarks.inputs import columns_of, flags_of, short_texts
from benchmarks.rig import Service, scratch


def _watch(work: Callable[[], object], roots: dict[str, list[psutil.Process]]) -> list[str]:
    """The seconds of `work`, and the largest peak of any one process in each family."""
    peaks, started = dict.fromkeys(roots, 0), time.perf_counter()
    with ThreadPoolExecutor(1) as thread:
        done = thread.submit(work)
        while not done.done():
            for name, family in roots.items():
                with suppress(psutil.Error, OSError):
                    for process in (p for root in family for p in (root, *root.children(True))):
                        peaks[name] = max(peaks[name], memory("VmHWM", process.pid))
            time.sleep(0.25)
        done.result()
    shown = ", ".join(f"{name} {peak / MEGABYTE:,.0f}".strip() for name, peak in peaks.items())
    return [f"{time.perf_counter() - started:.0f}", shown]


def _in_process(source: Path, settings: dict[str, Any]) -> list[str]:
    with scratch() as out:
        command = [sys.executable, "-m", "termsieve_cli", "select", source, f"--out={out}"]
        process = psutil.Popen([*command, *flags_of(settings)], stdout=subprocess.DEVNULL)
        figures = _watch(process.wait, {"": [process]})
        (out / "result.json").stat()
    return figures


def _on_service(source: Path, settings: dict[str, Any]) -> list[str]:
    def work() -> None:
        if (job := service.finish("select", source, settings))["state"] != "succeeded":
            raise RuntimeError(job["error"])

    with scratch() as folder, Service(folder) as service:
        names = ("coordinator", "worker")
        return _watch(work, {name: [service.part(f"termsieve_{name}")] for name in names})


def main(rows: int = 1_000_000) -> None:
    results = []
    with scratch() as folder:
        inputs = {"bugs_chromium, 44,889 reports": (DATA / "bugs_chromium.csv", columns_of("bugs"))}
        inputs["newsgroups20, 20 classes"] = DATA / "newsgroups20.csv", columns_of("news")
        for count in (rows // 10, rows):
            short_texts(count).write_csv(path := folder / f"{count}.csv")
            inputs[f"{count:,} short texts"] = path, columns_of("short")
        for name, (path, settings) in inputs.items():
            size = f"{path.stat().st_size / MEGABYTE:,.0f}"
            results.append([name, size, *_in_process(path, settings), *_on_service(path, settings)])
    header = ["Input", "File, MB", "In process, s", "Peak, MB", "Two workers, s", "Peak, MB"]
    publish("scale", header, results)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
