"""What the benchmarks share: the data folder, a timer and the way a table reaches the docs."""

import os
import re
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("TERMSIEVE_DATASETS", ROOT.parent / "shared/data"))
MEGABYTE = 1_000_000


def fastest(work: Callable[[], object], repeats: int = 3) -> float:
    """The fewest seconds that `work` took in `repeats` calls."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def memory(name: str, process: int | str = "self") -> int:
    """VmRSS or VmHWM in bytes, from Linux's own record: `getrusage` has the parent's peak too."""
    found = re.search(rf"{name}:\s*(\d+)", Path(f"/proc/{process}/status").read_text())
    return int(found[1]) * 1024 if found else 0


def publish(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table, and write it between `<!-- name -->` and `<!-- end -->` in the docs."""
    lines = [header, ["---"] * len(header), *rows]
    table = "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
    print(f"\n{name}\n{table}", flush=True)
    place = re.compile(rf"<!-- {re.escape(name)} -->.*?<!-- end -->", re.DOTALL)
    pages = [page for page in ROOT.glob("docs/*.md") if place.search(page.read_text("utf-8"))]
    if not pages:
        raise LookupError(f"no page in docs/ has a place for the table {name!r}")
    for page in pages:
        text = place.sub(
            lambda _: f"<!-- {name} -->\n{table}\n<!-- end -->", page.read_text("utf-8")
        )
        page.write_text(text, "utf-8")
