"""No Docker engine is needed: Compose validates the file, and its commands run as processes."""

import json
import os
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from running_service import PATIENCE, TESTS, Started, environment, wait_for
from sample_jobs import BUGS, QUICK, files_in, in_process
from termsieve.runs.kinds import KINDS
from termsieve_cli.client import Client
from termsieve_cli.conda import conda_program
from termsieve_cli.redis_server import find_redis, free_port

ROOT = TESTS.parent


@pytest.fixture(scope="module")
def services():
    command = [
        conda_program("docker-compose"),
        "--env-file",
        os.devnull,
        "config",
        "--format",
        "json",
    ]
    return json.loads(subprocess.check_output(command, cwd=ROOT, env=environment()))["services"]


def test_containers_are_confined_and_only_the_coordinator_is_published_on_loopback(services):
    assert {service["user"] for service in services.values()} == {"10001"}
    published = {n: [p["host_ip"] for p in s["ports"]] for n, s in services.items() if "ports" in s}
    assert published == {"coordinator": ["127.0.0.1"]}
    assert services["coordinator"]["environment"]["TERMSIEVE_TOKEN"] == ""
    assert "container_name" not in services["worker"]  # which would forbid --scale


def test_the_image_has_what_it_copies_and_owns_every_volume(services):
    dockerfile = (ROOT / "Dockerfile").read_text().splitlines()
    copied = [
        line.split()[1:-1] for line in dockerfile if line.startswith("COPY") and "--" not in line
    ]
    admitted = (ROOT / ".dockerignore").read_text().split()
    assert all(
        (ROOT / name).exists() and f"!{name}" in admitted for line in copied for name in line
    )
    [owned] = [line.split() for line in dockerfile if "--owner 10001" in line]
    assert {v["target"] for service in services.values() for v in service["volumes"]} <= set(owned)


def test_the_commands_and_environment_of_the_file_make_a_working_service(services, tmp_path):
    port = str(free_port())
    # What Docker would map: volumes to folders, and its network to loopback.
    places = {
        "/secrets": f"{tmp_path}/secrets",
        "/data": f"{tmp_path}/data",
        "0.0.0.0": "127.0.0.1",
    }
    places |= {"8000": port, "6379": str(free_port()), "$$": "$"}
    (tmp_path / "secrets").mkdir()
    path = [Path(sys.executable).parent, find_redis().parent, os.environ["PATH"]]

    def here(text):
        pattern = "|".join(map(re.escape, places))
        return "127.0.0.1" if text == "redis" else re.sub(pattern, lambda m: places[m[0]], text)

    def options(name):
        own = {key: here(value) for key, value in services[name].get("environment", {}).items()}
        return {
            "env": environment() | own | {"PATH": os.pathsep.join(map(str, path))},
            "cwd": tmp_path,
        }

    def succeeds(name, command):
        ran = subprocess.run(
            map(here, command), capture_output=True, timeout=PATIENCE, **options(name)
        )
        return ran.returncode == 0

    def healthy(name):
        return succeeds(name, services[name]["healthcheck"]["test"][1:])

    assert succeeds("secrets", services["secrets"]["command"])
    first = files_in(tmp_path / "secrets")
    assert succeeds("secrets", services["secrets"]["command"])
    assert files_in(tmp_path / "secrets") == first
    with ExitStack() as stack:
        for name in ("redis", "coordinator", "worker"):
            assert not healthy(name)
            command = list(map(here, services[name]["command"]))
            stack.enter_context(Started(command, tmp_path / f"{name}.log", **options(name)))
            wait_for(lambda name=name: healthy(name))
        client = Client(f"http://127.0.0.1:{port}", (tmp_path / "data/token").read_text())
        client.run("select", BUGS, KINDS["select"].settings.parse(QUICK), tmp_path / "out")
    assert files_in(tmp_path / "out") == in_process("select", BUGS, QUICK)
