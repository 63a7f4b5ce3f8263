"""A Redis of the service's own: the program, and a configuration with a fresh password.

Run as a module, it writes that configuration for Compose.
"""

import re
import secrets
import shutil
import socket
import subprocess
from pathlib import Path

import typer

from termsieve_cli.conda import conda_program

CONFIG, URL, PASSWORD = "redis.conf", "redis-url", "redis-password"

_OLDEST = 7  # BLMPOP


def find_redis() -> Path:
    """A Redis or Valkey from PATH that is new enough, or else conda-forge's."""
    for found in filter(None, map(shutil.which, ("redis-server", "valkey-server"))):
        said = subprocess.run([found, "--version"], capture_output=True, text=True).stdout
        if (version := re.search(r"v=(\d+)", said)) and int(version[1]) >= _OLDEST:
            return Path(found)
    return conda_program("redis-server", f">={_OLDEST}")


def free_port() -> int:
    """A loopback port that nothing is using at this moment."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def write_private(path: Path, text: str) -> None:
    """Replace `path`, in one step, with a file that only its owner can read."""
    draft = path.with_name(f".{path.name}.part")
    draft.touch(0o600)
    draft.write_text(text, "utf-8")
    draft.replace(path)


def new_password() -> str:
    """A password that needs no quoting in a configuration or a URL."""
    return secrets.token_hex(32)


def configuration(password: str, host: str, port: int, bind: str = "") -> tuple[str, str]:
    """A Redis's configuration, and the URL that reaches it."""
    lines = [
        f"bind {bind or host}",
        f"port {port}",
        f"requirepass {password}",
        'save ""',  # Redis holds nothing that the data directory cannot give back
        "dbfilename termsieve-never-saved.rdb",  # or it would load a dump.rdb that lies around
        "loglevel warning",
    ]
    return "\n".join(lines) + "\n", f"redis://:{password}@{host}:{port}/0"


def configure(folder: Path, host: str = "127.0.0.1", port: int = 6379, bind: str = "") -> None:
    """Write a Redis's configuration and URL into `folder`. A password that is there is kept."""
    if not (folder / PASSWORD).exists():
        write_private(folder / PASSWORD, new_password())
    config, url = configuration((folder / PASSWORD).read_text("utf-8"), host, port, bind)
    write_private(folder / CONFIG, config)
    write_private(folder / URL, url + "\n")


if __name__ == "__main__":
    typer.run(configure)
