"""Time and peak memory to read a million short texts, each format in a process of its own."""

import gzip
import shutil
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import MEGABYTE, memory, publish
from benchmarks.inputs import short_texts
from termsieve.corpus.export import write_table
from termsieve.corpus.labelled import build_corpus
from termsieve.corpus.profile import profile
from termsieve.corpus.settings import ColumnSettings
from termsieve.corpus.tables import read_table


def main(rows: int = 1_000_000) -> None:
    results = []
    with TemporaryDirectory() as folder:
        files = _write(rows, Path(folder))
        size = files["CSV"].stat().st_size
        for name, path in files.items():
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                *seconds, peak = pool.submit(_measure, path).result()
            megabytes = [f"{value / MEGABYTE:,.0f}" for value in (path.stat().st_size, peak)]
            times = [f"{value:.1f}" for value in seconds]
            results.append([name, megabytes[0], *times, megabytes[1], f"{peak / size:.1f}×"])
    header = ["Format", "File, MB", "Read, s", "To corpus, s", "Profile, s", "Peak, MB"]
    publish("reading", [*header, "Peak ÷ CSV's size"], results)


def _write(rows: int, folder: Path) -> dict[str, Path]:
    table = short_texts(rows)
    files = {"CSV": "a.csv", "JSON Lines": "a.jsonl", "Parquet": "a.parquet"}
    paths = {name: folder / file for name, file in files.items()}
    for path in paths.values():
        write_table(table, path)
    table.write_csv(windows := folder / "windows.csv", line_terminator="\r\n", include_bom=True)
    with paths["CSV"].open("rb") as plain, gzip.open(packed := folder / "a.gz", "wb", 1) as file:
        shutil.copyfileobj(plain, file)
    return paths | {"CSV with BOM and CRLF": windows, "CSV, gzip": packed}


def _measure(path: Path) -> tuple[float, float, float, int]:
    before, started = memory("VmRSS"), time.perf_counter()
    table = read_table(path)
    read = time.perf_counter()
    build_corpus(table, ColumnSettings(text=["text"], label="label"))
    built, peak = time.perf_counter(), memory("VmHWM") - before
    profile(table)
    return read - started, built - read, time.perf_counter() - built, peak


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
