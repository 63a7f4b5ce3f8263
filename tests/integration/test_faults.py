import json
import signal
import subprocess
import time

import httpx
import psutil
import pytest

from running_service import (
    EXAMPLES,
    PATIENCE,
    TERMSIEVE,
    Redis,
    Service,
    Workers,
    alive,
    environment,
    wait_for,
)
from sample_jobs import BUGS, ENDLESS, QUICK, downloaded, in_process
from storm import storm
from termsieve.errors import TermsieveError

LONG = QUICK | {"generations": 400, "batch_size": 4}


def test_no_job_is_lost_or_different_under_every_kind_of_fault(tmp_path):
    report = storm(tmp_path, seed=1, faults=11, jobs=3)
    assert (report.lost, report.different) == ([], [])


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """A service that these tests may harm."""
    limits = {"running_jobs": 2, "queued_jobs": 1, "streams": 1, "upload_bytes": 1_000_000}
    with Service(tmp_path_factory.mktemp("own"), workers=1, **limits) as service:
        yield service


@pytest.fixture(scope="module")
def dataset(own):
    return own.client.upload(BUGS)["id"]


def generation(service, id):
    return service.client.job(id)["generation"]


def cancel_all(service, ids):
    for id in ids:
        service.client.cancel(id)
    return [service.client.follow(id) for id in ids]


def test_serve_replaces_whatever_dies_and_the_job_is_none_the_worse(own, dataset):
    id = own.client.submit("select", dataset, LONG)
    wait_for(lambda: generation(own, id) > 5)
    before = own.family()[1:]
    for name in ("redis", "termsieve_worker", "termsieve_coordinator"):
        own.part(name).kill()
    assert downloaded(own, own.client.follow(id)) == in_process("select", BUGS, LONG)
    wait_for(lambda: not any(map(alive, before)))


def test_each_limit_is_named_when_it_is_reached(own, dataset):
    ids = [own.client.submit("select", dataset, ENDLESS) for _ in range(3)]
    try:
        with pytest.raises(TermsieveError, match="limit of 1 jobs"):
            own.client.submit("select", dataset, ENDLESS)
        assert own.client.job(ids[2])["waiting"] == "Waiting for other jobs to end."
        wait_for(lambda: "termsieve_event_streams 0" in own.http.get("/metrics").text)
        with own.http.stream("GET", f"/v1/jobs/{ids[2]}/events"):
            assert own.http.get(f"/v1/jobs/{ids[0]}/events").status_code == 429
        wait_for(lambda: "termsieve_event_streams 0" in own.http.get("/metrics").text)
    finally:
        ended = cancel_all(own, ids[::-1])
    assert (ended[0]["state"], ended[0]["started_at"]) == ("cancelled", None)


def test_an_upload_of_unstated_length_is_cut_off_at_the_limit(own):
    head = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n'
    body = iter([head, b"a,b\n" * 260_000, b"\r\n--x--\r\n"])
    headers = {"Content-Type": "multipart/form-data; boundary=x"}
    response = own.http.post("/v1/datasets", content=body, headers=headers)
    assert response.status_code == 413
    assert "1,000,000 bytes" in response.json()["detail"]


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="needs Linux")
def test_a_disk_that_takes_no_more_fails_that_job_and_request_only(own, dataset):
    coordinator = own.part("termsieve_coordinator")
    id = own.client.submit("select", dataset, ENDLESS)
    wait_for(lambda: generation(own, id))
    [job_process] = own.job_processes()
    job_process.rlimit(psutil.RLIMIT_FSIZE, (0, psutil.RLIM_INFINITY))
    job = own.client.follow(id)
    assert job["state"] == "failed"
    assert "disk" in job["error"]

    coordinator.rlimit(psutil.RLIMIT_FSIZE, (0, psutil.RLIM_INFINITY))
    try:
        upload = own.http.post("/v1/datasets", files={"file": BUGS.read_bytes()})
        body = {"kind": "select", "dataset": dataset, "settings": QUICK}
        assert (upload.status_code, own.http.post("/v1/jobs", json=body).status_code) == (507, 507)
        own.client.delete_job(id)
    finally:
        coordinator.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY,) * 2)
    assert own.finish("select", BUGS, QUICK)["state"] == "succeeded"


def test_a_second_service_cannot_take_the_port_or_the_directory(own, tmp_path):
    def refusal(*flags):
        command = [TERMSIEVE, "serve", "--workers", "0", *map(str, flags)]
        ran = subprocess.run(
            command, capture_output=True, text=True, env=environment(), timeout=PATIENCE
        )
        assert ran.returncode == 2
        assert "Traceback" not in ran.stderr
        return ran.stderr

    redis_url = own.redis_url()
    assert "--port" in refusal("--port", httpx.URL(own.url).port, "--data", tmp_path)
    assert "Another coordinator" in refusal("--port", 0, "--data", own.data)
    assert own.redis_url() == redis_url


def test_after_a_kill_jobs_resume_and_damage_fails_only_what_it_touches(own, dataset):
    sound, unreadable, newer, gutted = (own.finish("select", BUGS, QUICK) for _ in range(4))
    expected = downloaded(own, sound)
    spoiled = own.client.upload(BUGS)["id"]
    resumed, corrupt = (own.client.submit("select", dataset, ENDLESS) for _ in range(2))
    orphan = own.client.submit("select", spoiled, QUICK)
    reached = wait_for(lambda: min(generation(own, resumed), generation(own, corrupt)))
    checkpoint = own.data / "jobs" / resumed / "checkpoint.sqlite"
    size = checkpoint.stat().st_size
    wait_for(lambda: checkpoint.stat().st_size > size)
    time.sleep(0.5)  # for that commit to end

    family = own.family()
    own.process.kill()
    wait_for(lambda: not any(map(alive, family)))
    jobs = own.data / "jobs"
    (jobs / unreadable["id"] / "job.json").write_text('{"format": 1, "sta')
    (jobs / newer["id"] / "job.json").write_text('{"format": 99}')
    (jobs / gutted["id"] / "out" / "model.safetensors").unlink()
    (jobs / corrupt / "checkpoint.sqlite").write_bytes(b"not a database" * 100)
    (jobs / corrupt / "checkpoint.sqlite-journal").unlink(missing_ok=True)
    (jobs / resumed / "cancel").touch()  # as if the kill had come just after a cancel
    [source] = (own.data / "datasets" / spoiled).glob("*.csv")
    source.write_bytes(source.read_bytes()[:-500])
    own.start()

    causes = {
        unreadable["id"]: "job.json is damaged",
        newer["id"]: "format 99",
        corrupt: "checkpoint",
        orphan: "missing or damaged",
    }
    for id, cause in causes.items():
        job = own.client.follow(id)
        assert job["state"] == "failed"
        assert cause in job["error"]
        own.client.delete_job(id)
    with pytest.raises(TermsieveError, match="damaged") as raised:
        own.client.predict(gutted["id"], EXAMPLES / "new_bugs.csv")
    assert str(own.data) not in str(raised.value)
    assert downloaded(own, own.client.job(sound["id"])) == expected
    # It computed nothing after the restart, so all that it has comes from its checkpoint.
    job = own.client.follow(resumed)
    assert (job["state"], "result.json" in job["artifacts"]) == ("cancelled", True)
    assert job["generation"] >= reached


def test_a_shutdown_in_mid_job_is_clean_and_leaves_no_process(own, dataset):
    id = own.client.submit("select", dataset, ENDLESS)
    wait_for(lambda: generation(own, id))
    family, logged = own.family(), len(own.log.read_text())
    with own.http.stream("GET", f"/v1/jobs/{id}/events") as stream:
        own.process.send_signal(signal.SIGINT)
        stream.read()  # a stream that was cut, and not ended, would raise
    assert own.process.wait(PATIENCE) == 0
    wait_for(lambda: not any(map(alive, family)), seconds=10)
    assert "raceback" not in own.log.read_text()[logged:]
    assert json.loads((own.data / "jobs" / id / "job.json").read_text())["state"] == "queued"


def test_a_job_says_what_it_waits_for_and_fails_if_only_other_versions_come(tmp_path):
    def waiting():
        return service.client.job(id)["waiting"] or ""

    with (
        Redis(tmp_path) as redis,
        Service(tmp_path, workers=0, redis_url=redis.url, give_up_seconds=1) as service,
    ):
        id = service.client.submit("select", service.client.upload(BUGS)["id"], QUICK)
        wait_for(lambda: "Waiting for a worker" in waiting())

        redis.stop()
        wait_for(lambda: "Redis cannot be reached" in waiting())
        assert service.http.get("/readyz").status_code == 503
        assert service.http.get("/healthz").status_code == 200
        redis.start()
        wait_for(lambda: service.http.get("/readyz").status_code == 200)

        with Workers(tmp_path, redis.url, module="other_version"):
            job = service.client.follow(id)
            assert job["state"] == "failed"
            assert "another version. They run termsieve 99" in job["error"]
            with Workers(tmp_path, redis.url):
                wait_for(lambda: len(service.workers()) == 2)
                job = service.finish("select", BUGS, QUICK)
                assert downloaded(service, job) == in_process("select", BUGS, QUICK)
