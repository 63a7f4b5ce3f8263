"""The long fault run. It counts, and times nothing, so a busy machine will do."""

import sys

from benchmarks.harness import publish
from benchmarks.rig import scratch, storm

_OUTAGES = ("stop Redis for a minute", "freeze Redis for a minute")


def main(seed: int = 1, faults: int = 200, jobs: int = 50) -> None:
    with scratch() as folder:
        report = storm(folder, seed, faults, jobs, _OUTAGES)
    rows = [
        *((f"Fault: {name}", count) for name, count in report.faults.most_common()),
        (f"**Faults**, from seed {seed}", report.faults.total()),
        ("Tasks that had to be sent again", report.resent),
        ("**Jobs**", report.jobs),
        ("**Jobs lost or failed**", len(report.lost)),
        ("**Jobs with any byte different**", len(report.different)),
    ]
    publish("faults", ["", "Count"], rows)
    if report.lost or report.different:
        sys.exit(f"Lost: {report.lost}. Different: {report.different}.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
