"""How the coordinator's process and the workers' begin and end."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from termsieve.cluster.logs import log_as_json
from termsieve.errors import InputError


@contextmanager
def service_process() -> Iterator[None]:
    """Import the library inside this: its thread pools take their size when they are loaded."""
    for pool in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ[pool] = "1"  # more threads would sum in another order
    log_as_json()
    try:
        with suppress(KeyboardInterrupt):
            yield
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
