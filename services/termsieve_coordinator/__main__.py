"""`python -m termsieve_coordinator FD`, as `termsieve serve` starts it.

FD is a listening socket, and the settings are in TERMSIEVE_* variables.
"""

import os
import socket
import sys

from termsieve.cluster.logs import log_as_json
from termsieve.cluster.settings import ServiceSettings
from termsieve.errors import InputError
from termsieve_coordinator.processes import start_fork_server


def main() -> None:
    """Run the coordinator."""
    os.umask(0o077)  # the token, and people's data, are for this user alone
    for pool in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ[pool] = "1"  # more threads would sum in another order
    log_as_json()
    start_fork_server()
    from termsieve_coordinator.server import serve  # imported while the fork server loads

    try:
        serve(ServiceSettings.from_environment(), socket.socket(fileno=int(sys.argv[1])))
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    main()
