"""`python -m termsieve_worker`, with its settings in TERMSIEVE_* variables."""

import os

from termsieve.cluster.entry import service_process
from termsieve.cluster.settings import NICENESS, WorkerSettings


def main() -> None:
    """Run this machine's workers."""
    os.environ["POLARS_MAX_THREADS"] = "1"  # a worker is one thread
    with service_process():
        from termsieve_worker.pool import work

        os.nice(NICENESS)
        work(WorkerSettings.from_environment())


if __name__ == "__main__":
    main()
