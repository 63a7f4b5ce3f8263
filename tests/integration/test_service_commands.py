import asyncio
import json
import subprocess
import sys

import pytest
from kombu.exceptions import OperationalError

import odd_tasks
from running_service import PATIENCE, TERMSIEVE, Redis, Workers, environment
from sample_jobs import BUGS, ENDLESS, QUICK, downloaded, files_in
from termsieve.cluster.compute import ClusterCompute
from termsieve_cli.redis_server import find_redis, free_port
from termsieve_worker.consumer import celery_app


def termsieve(*words, **settings):
    command = [TERMSIEVE, *map(str, words)]
    env = environment(**settings)
    return subprocess.run(command, capture_output=True, text=True, env=env, timeout=PATIENCE)


def test_jobs_are_listed_followed_fetched_cancelled_and_deleted(service, tmp_path):
    def jobs(*words):
        return termsieve("jobs", *words, server=service.url, token=service.token)

    (source := tmp_path / "\x1b[2J[bold].csv").write_bytes(BUGS.read_bytes())
    dataset = service.client.upload(source)["id"]
    quick, endless = (service.client.submit("select", dataset, s) for s in (QUICK, ENDLESS))
    listed = jobs("list").stdout
    assert listed.index(endless) < listed.index(quick)
    assert "[2J[bold].csv" in listed
    assert "\x1b" not in listed
    assert json.loads(jobs("cancel", endless, "--json").stdout)["state"] == "cancelled"

    job = json.loads(jobs("watch", quick, "--json").stdout)
    assert "succeeded" in jobs("status", quick).stdout
    assert jobs("download", quick, "--out", tmp_path / "out").returncode == 0
    assert files_in(tmp_path / "out") == downloaded(service, job)
    assert "in the way" in jobs("download", quick, "--out", tmp_path / "out").stderr
    assert jobs("delete", quick, "--dataset").returncode == 0
    assert service.http.get(f"/v1/datasets/{dataset}").status_code == 404
    assert jobs("status", quick).returncode == 2


def test_with_a_server_select_and_predict_write_what_they_write_without(service, tmp_path):
    (rows := tmp_path / "rows.csv").write_bytes(
        "leak,anyone can read the pàssword\n".encode("cp1252")
    )
    select = ["select", BUGS, "--text", "summary", "--label", "label", "--generations", "3"]
    select += ["--outer-folds", "0", "--json"]
    reading = [rows, "--encoding", "cp1252", "--no-header", "--text", "2"]
    here = termsieve(*select, "--out", tmp_path / "here")
    termsieve("predict", tmp_path / "here", *reading, "--out", tmp_path / "here.csv")

    def remotely(*words):
        return termsieve(*words, "--server", service.url, token=service.token)

    assert remotely(*select, "--out", tmp_path / "there").stdout == here.stdout
    assert files_in(tmp_path / "there") == files_in(tmp_path / "here")
    job = service.client.jobs()["items"][0]["id"]
    remotely("predict", job, *reading, "--out", tmp_path / "there.csv")
    assert (tmp_path / "there.csv").read_bytes() == (tmp_path / "here.csv").read_bytes()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"token": ""}, "Set TERMSIEVE_TOKEN"),
        ({"token": "wrong"}, "refused the token"),
        ({"server": "localhost:8000"}, "not a URL"),
        ({"server": f"http://127.0.0.1:{free_port()}"}, "No answer"),
    ],
    ids=["no token", "wrong token", "no scheme", "nobody there"],
)
def test_a_client_that_cannot_get_in_says_why(service, settings, cause):
    ran = termsieve("jobs", "list", **{"server": service.url, "token": service.token} | settings)
    assert ran.returncode != 0
    assert cause in ran.stderr
    assert "Traceback" not in ran.stderr


def test_a_worker_without_the_right_url_says_so(tmp_path):
    assert "TERMSIEVE_REDIS_URL" in termsieve("worker").stderr
    with Redis(tmp_path) as redis:
        ran = termsieve("worker", redis_url=redis.url.replace("//:", "//:wrong"))
    assert ran.returncode == 2
    assert "refused the password" in ran.stderr


def test_over_tls_a_worker_joins_only_a_redis_that_it_trusts(tmp_path):
    certificate, key, port = tmp_path / "cert.pem", tmp_path / "key.pem", free_port()
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=redis"]
    request += ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run(request, check=True, capture_output=True)
    options = ["--tls-port", str(port), "--tls-auth-clients", "no"]
    options += ["--tls-cert-file", certificate, "--tls-key-file", key]
    with Redis(tmp_path, *options) as redis:
        url = f"{redis.url.replace('redis:', 'rediss:').rpartition(':')[0]}:{port}/0"
        with pytest.raises(OperationalError, match="CERTIFICATE_VERIFY_FAILED"):
            celery_app(url).connection().ensure_connection(max_retries=0)
        url += f"?ssl_ca_certs={certificate}"
        with Workers(tmp_path, url, module="odd_tasks"):
            assert asyncio.run(ones_through(url)).sum() == 3


async def ones_through(url):
    async with asyncio.timeout(PATIENCE), ClusterCompute(url, "0" * 16) as compute:
        return await compute.run(odd_tasks.ones, 3)


def test_an_old_redis_on_path_is_passed_over(tmp_path, monkeypatch):
    for name, version in (("redis-server", "6.0.16"), ("valkey-server", "8.1.0")):
        (tmp_path / name).write_text(f"#!/bin/sh\necho server v={version}\n")
        (tmp_path / name).chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert find_redis() == tmp_path / "valkey-server"


def test_preloading_starts_no_polars_thread_that_a_fork_would_lose():
    code = (
        "import os, polars, psutil; from termsieve.cluster.preload import preload;"
        "count = psutil.Process().num_threads; before = count(); preload(); print(count() - before)"
    )
    env = environment() | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    assert subprocess.check_output([sys.executable, "-c", code], env=env, text=True) == "0\n"
