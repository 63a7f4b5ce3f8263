"""`python -m termsieve_worker`, with its settings in TERMSIEVE_* variables."""

import os
import sys

from termsieve.cluster.logs import log_as_json
from termsieve.cluster.settings import NICENESS, WorkerSettings
from termsieve.errors import InputError


def main() -> None:
    """Run this machine's workers."""
    # A worker is one thread, and these libraries size their pools when they are imported.
    for pool in ("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ[pool] = "1"
    from termsieve_worker.pool import work

    os.nice(NICENESS)
    log_as_json()
    try:
        work(WorkerSettings.from_environment())
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    main()
