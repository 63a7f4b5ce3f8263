"""Redis, the coordinator and the workers, brought up on this machine."""

import http.client
import os
import shlex
import socket
import sys
from contextlib import closing

from pydantic import SecretStr

from termsieve.cluster.logs import log_as_json
from termsieve.cluster.settings import ServiceSettings, WorkerSettings
from termsieve.errors import InputError
from termsieve_cli.redis_server import (
    URL,
    configuration,
    find_redis,
    free_port,
    new_password,
    write_private,
)
from termsieve_cli.supervisor import Child, Supervisor

_ANY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def module_command(module: str, *args: str) -> list[str]:
    """The command that runs `module`. With -P no file in the current folder can shadow a module."""
    return [sys.executable, "-P", "-m", module, *args]


def run_service(settings: ServiceSettings) -> None:
    """Serve until a signal says to stop."""
    log_as_json()
    own_redis = not (settings.redis_url or settings.redis_url_file)
    redis = find_redis() if own_redis else None
    # Held here, the port stays taken, and requests wait, while a coordinator is being replaced.
    with _listen(settings) as listener, Supervisor() as supervisor:
        if redis:
            config, url = configuration(new_password(), "127.0.0.1", free_port())
            settings = settings.model_copy(update={"redis_url": SecretStr(url)})
            supervisor.children.append(Child("Redis", [str(redis), "-"], os.environ, stdin=config))
        redis_url = settings.url()
        command = module_command("termsieve_coordinator", str(listener.fileno()))
        env = os.environ | settings.environment()
        supervisor.children.append(Child("coordinator", command, env, keep=[listener.fileno()]))
        if settings.workers != 0:
            env = os.environ | WorkerSettings.within(settings).environment()
            env.pop("TERMSIEVE_TOKEN", None)
            supervisor.children.append(Child("worker", module_command("termsieve_worker"), env))

        address = _ANY_ADDRESS.get(settings.host, settings.host), listener.getsockname()[1]
        while supervisor.tend() and not _answers(*address):
            pass
        if not supervisor.stopping:
            if own_redis:  # only now is it certain that the directory is this service's
                write_private(settings.data / URL, redis_url + "\n")
            _announce(settings, *address)
        while supervisor.tend():
            pass


def _listen(settings: ServiceSettings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "No such address"
        raise InputError(
            f"Cannot listen on {settings.host}, port {settings.port}: {cause}. "
            "Choose another --port or --host."
        ) from None


def _answers(host: str, port: int) -> bool:
    with closing(http.client.HTTPConnection(host, port, timeout=0.5)) as connection:
        try:
            connection.request("GET", "/healthz", headers={"Host": "localhost"})
            return connection.getresponse().status == 200
        except (OSError, http.client.HTTPException):
            return False


def _announce(settings: ServiceSettings, host: str, port: int) -> None:
    print(f"termsieve is at http://{f'[{host}]' if ':' in host else host}:{port}")
    if settings.token:
        print("The token is the one in TERMSIEVE_TOKEN.", flush=True)
    else:
        path = shlex.quote(str(settings.data.resolve() / "token"))
        print(f"The token is in {path}. For the command:")
        print(f'  export TERMSIEVE_TOKEN="$(cat {path})"', flush=True)
