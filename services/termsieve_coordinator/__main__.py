"""`python -m termsieve_coordinator FD`, as `termsieve serve` starts it.

FD is a listening socket, and the settings are in TERMSIEVE_* variables.
"""

import os
import socket
import sys

from termsieve.cluster.entry import service_process
from termsieve.cluster.settings import ServiceSettings
from termsieve_coordinator.processes import start_fork_server


def main() -> None:
    """Run the coordinator."""
    os.umask(0o077)  # the token, and people's data, are for this user alone
    with service_process():
        start_fork_server()
        from termsieve_coordinator.server import serve  # imported while the fork server loads

        serve(ServiceSettings.from_environment(), socket.socket(fileno=int(sys.argv[1])))


if __name__ == "__main__":
    main()
