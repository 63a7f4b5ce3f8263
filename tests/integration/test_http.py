import gzip
import io
import json
import socket
import zipfile
from concurrent.futures import ThreadPoolExecutor

import httpx
import polars as pl
import pytest
import redis
from polars.testing import assert_frame_equal

from running_service import EXAMPLES, wait_for
from sample_jobs import BUGS, ENDLESS, QUICK, SAMPLES, downloaded, files_in, in_process
from termsieve.corpus.tables import read_table
from termsieve.errors import InputError
from termsieve.runs.folder import load_model
from termsieve.runs.kinds import KINDS
from termsieve.runs.predict import predict_table

NOWHERE = "0" * 16


@pytest.fixture(scope="module")
def dataset(service):
    return service.client.upload(BUGS)["id"]


@pytest.fixture(scope="module")
def ended(service, dataset):
    return service.client.follow(service.client.submit("select", dataset, QUICK))


@pytest.fixture
def endless(service, dataset):
    id = service.client.submit("select", dataset, ENDLESS)
    yield id
    service.client.cancel(id)
    service.client.follow(id)


def refusal(response, status):
    """The detail of a problem document."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["status"] == status
    return response.json()["detail"]


def submit(service, dataset, settings=QUICK, **options):
    body = {"kind": "select", "dataset": dataset, "settings": settings}
    return service.http.post("/v1/jobs", json=body, **options)


def events(service, id, **options):
    with service.http.stream("GET", f"/v1/jobs/{id}/events", **options) as response:
        event = {}
        for line in response.iter_lines():
            if line:
                event.update([line.split(": ", 1)])
            elif "data" in event:
                yield event["event"], event["id"], json.loads(event.pop("data"))


@pytest.mark.parametrize("batch_size", [None, 1])
@pytest.mark.parametrize("kind", KINDS)
def test_a_job_gives_the_files_of_a_run_in_process(service, tmp_path, kind, batch_size):
    source, settings = SAMPLES[kind]
    parsed = KINDS[kind].settings.parse(settings | {"batch_size": batch_size})
    seen = []
    result = service.client.run(kind, source, parsed, tmp_path, seen.append)
    expected = in_process(kind, source, settings)
    assert files_in(tmp_path) == expected
    assert result == json.loads(expected["result.json"])
    assert seen[-1]["fraction"] == 1


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("bugs_chromium_6k.csv", {"strategy": "conventional"}),
        ("bugs_chromium_6k.csv", {"strategy": "ig"}),
        ("location_geovirus.csv", {"strategy": "stopwords"}),
    ],
)
def test_real_data_gives_the_files_of_a_run_in_process(service, data, name, settings):
    uploaded = service.client.upload(data / name)
    columns = {key: uploaded["profile"]["suggested"][key] for key in ("text", "label")}
    settings = settings | columns | {"generations": 10, "outer_folds": 0, "seed": 3}
    job = service.client.follow(service.client.submit("select", uploaded["id"], settings))
    assert downloaded(service, job) == in_process("select", data / name, settings)


def test_a_folder_is_uploaded_without_its_hidden_files(service, tmp_path):
    for number, row in enumerate(pl.read_csv(BUGS).iter_rows(named=True)):
        (tmp_path / row["label"]).mkdir(exist_ok=True)
        (tmp_path / row["label"] / f"{number}.txt").write_text(row["description"], "utf-8")
    (tmp_path / ".env").write_text("private")
    settings = QUICK | {"text": ["text"]}
    job = service.finish("select", tmp_path, settings)
    assert downloaded(service, job) == in_process("select", tmp_path, settings)
    [archive] = (service.data / "datasets" / job["dataset"]).glob("*.zip")
    assert ".env" not in zipfile.ZipFile(archive).namelist()


def test_an_upload_is_profiled_and_keeps_its_name_out_of_every_path(service):
    name = "../../தமிழ் <b>\u2028.csv.gz"
    response = service.http.post(
        "/v1/datasets", files={"file": (name, gzip.compress(BUGS.read_bytes()))}
    )
    created = response.json()
    assert response.status_code == 201
    assert created["name"] == name.removeprefix("../../")
    assert created["profile"]["rows"] == pl.read_csv(BUGS).height
    assert service.http.get(response.headers["location"]).json() == created
    stored = {path.name for path in (service.data / "datasets" / created["id"]).iterdir()}
    assert stored == {"dataset.json", "uploaded-file.csv.gz"}
    job = service.client.follow(service.client.submit("select", created["id"], QUICK))
    assert job["dataset_name"] == created["name"]


def test_a_job_reads_its_dataset_as_it_was_uploaded(service):
    files = {
        "file": (
            "old.csv",
            (BUGS.read_text("utf-8") + "\n").replace("a", "à").encode("cp1252", "replace"),
        )
    }
    assert "encoding" in refusal(service.http.post("/v1/datasets", files=files), 415)
    created = service.http.post("/v1/datasets", files=files, data={"encoding": "cp1252"}).json()
    settings = QUICK | {"text": ["summàry"], "label": "làbel"}
    job = service.client.follow(service.client.submit("select", created["id"], settings))
    assert job["state"] == "succeeded"


def test_a_file_that_cannot_be_read_leaves_nothing(service):
    before = set(service.data.glob("datasets/*"))
    response = service.http.post("/v1/datasets", files={"file": ("a.pdf", b"%PDF-1.7")})
    assert "cannot be read" in refusal(response, 415)
    assert set(service.data.glob("datasets/*")) == before
    wait_for(lambda: not list(service.data.glob("scratch/*")))


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"label": "lable"}, "'label'"),
        ({"population": 10**9}, "population"),
        ({"colour": "red"}, "no setting 'colour'"),
    ],
)
def test_a_wrong_setting_or_column_is_refused_before_it_queues(service, dataset, wrong, cause):
    before = service.client.jobs()["total"]
    assert cause in refusal(submit(service, dataset, QUICK | wrong), 422)
    assert service.client.jobs()["total"] == before


def test_the_client_takes_back_its_upload_when_the_job_is_refused(service, tmp_path):
    before = service.http.get("/v1/datasets").json()["total"]
    settings = KINDS["select"].settings.parse(QUICK | {"label": "lable"})
    with pytest.raises(InputError, match="'label'"):
        service.client.run("select", BUGS, settings, tmp_path)
    assert service.http.get("/v1/datasets").json()["total"] == before


def test_one_idempotency_key_makes_one_job(service, dataset):
    key = {"Idempotency-Key": "the same"}
    with ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(lambda _: submit(service, dataset, headers=key), range(4)))
    assert {answer.status_code for answer in answers} == {202}
    assert len({answer.headers["location"] for answer in answers}) == 1
    other = submit(service, dataset, QUICK | {"seed": 1}, headers=key)
    assert "different job" in refusal(other, 422)
    service.client.follow(answers[0].json()["id"])


def test_pages_list_every_job_once_and_newest_first(service, ended, endless):
    whole = service.http.get("/v1/jobs", params={"limit": 500}).json()
    pages = [
        service.http.get("/v1/jobs", params={"limit": 2, "offset": offset}).json()["items"]
        for offset in range(0, whole["total"], 2)
    ]
    assert [job["id"] for page in pages for job in page] == [job["id"] for job in whole["items"]]
    assert whole["items"][0]["id"] == endless
    running = service.http.get("/v1/jobs", params={"state": "running"}).json()["items"]
    assert [job["id"] for job in running] == [endless]


def test_a_stream_resumes_after_the_last_point_that_was_seen(service, endless):
    id, first = next((id, data) for name, id, data in events(service, endless) if name == "points")
    resumed = events(service, endless, headers={"Last-Event-ID": id})
    later = next(data for name, _, data in resumed if name == "points")
    generations = [point["generation"] for point in first + later]
    assert generations == list(range(generations[0], generations[0] + len(generations)))


def test_the_stream_of_an_ended_job_gives_its_status_and_ends(service, ended):
    assert [data for name, _, data in events(service, ended["id"]) if name == "status"] == [ended]
    assert ended == service.client.job(ended["id"])


def test_a_cancelled_job_keeps_the_best_so_far(service, endless):
    wait_for(lambda: service.client.job(endless)["generation"] > 3)
    assert service.http.post(f"/v1/jobs/{endless}/cancel").json()["state"] != "running"
    job = service.client.follow(endless)
    assert job["state"] == "cancelled"
    result = service.http.get(f"/v1/jobs/{endless}/artifacts/result.json").json()
    assert result["stopped"]["reason"] == "cancelled"
    assert result["terms"]
    assert service.client.predict(endless, EXAMPLES / "new_bugs.csv").height


def test_an_active_job_has_no_results_and_holds_on_to_its_dataset(service, dataset, endless):
    path = f"/v1/jobs/{endless}"
    assert "not ready" in refusal(service.http.get(f"{path}/artifacts/result.json"), 409)
    assert "not ready" in refusal(service.http.post(f"{path}/predict", json={"texts": []}), 409)
    assert "Cancel it first" in refusal(service.http.delete(path), 409)
    assert endless in refusal(service.http.delete(f"/v1/datasets/{dataset}"), 409)


def test_deleting_removes_all_of_a_job_and_its_dataset(service):
    job = service.finish("select", BUGS, QUICK)
    service.client.delete_dataset(job["dataset"])
    assert service.client.predict(job["id"], EXAMPLES / "new_bugs.csv").height
    service.client.delete_job(job["id"])
    refusal(service.http.get(f"/v1/jobs/{job['id']}"), 404)
    assert not [p for id in (job["id"], job["dataset"]) for p in service.data.rglob(id)]
    assert redis.Redis.from_url(service.redis_url()).keys(f"*{job['id']}*") == []


@pytest.mark.parametrize("path", ["", "/events", "/artifacts.zip", "/artifacts/result.json"])
def test_an_unknown_job_is_a_404(service, path):
    refusal(service.http.get(f"/v1/jobs/{NOWHERE}{path}"), 404)


@pytest.mark.parametrize("name", ["job.json", "..%2Fjob.json", "%2E%2E", "result.json%00"])
def test_only_listed_artifacts_are_served(service, ended, name):
    refusal(service.http.get(f"/v1/jobs/{ended['id']}/artifacts/{name}"), 404)


def test_artifacts_are_sandboxed(service, ended):
    for name in ended["artifacts"]:
        response = service.http.get(f"/v1/jobs/{ended['id']}/artifacts/{name}")
        assert response.content == (service.data / "jobs" / ended["id"] / "out" / name).read_bytes()
        policy = response.headers["content-security-policy"]
        assert policy.startswith("sandbox ")
        assert "allow-same-origin" not in policy


def test_every_way_of_predicting_gives_the_librarys_answer(service, ended):
    source, path = EXAMPLES / "new_bugs.csv", f"/v1/jobs/{ended['id']}/predict"
    table, model = read_table(source), load_model(service.data / "jobs" / ended["id"] / "out")
    expected = predict_table(model, table, sort=True)
    assert_frame_equal(service.client.predict(ended["id"], source, sort=True), expected)
    rows = {"json": {"rows": table.to_dicts()}}
    for body in (rows, {"files": {"file": source.read_bytes()}}):
        answer = service.http.post(path, params={"sort": True}, **body)
        assert answer.json()["items"] == expected.to_dicts()
        sheet = service.http.post(
            path, params={"sort": True}, headers={"Accept": "text/csv"}, **body
        )
        assert pl.read_csv(io.BytesIO(sheet.content))["score"].equals(expected["score"])


def test_bare_texts_suit_a_model_of_one_column(service, dataset, ended):
    body = {"texts": ["anyone can read the password", ""]}
    answer = service.http.post(f"/v1/jobs/{ended['id']}/predict", json=body)
    assert "summary, description" in refusal(answer, 422)
    job = service.client.follow(
        service.client.submit("select", dataset, QUICK | {"text": ["summary"]})
    )
    items = service.http.post(f"/v1/jobs/{job['id']}/predict", json=body).json()["items"]
    assert [item["summary"] for item in items] == body["texts"]
    assert service.http.post(f"/v1/jobs/{job['id']}/predict", json={"rows": []}).json() == {
        "items": []
    }


def test_every_route_but_the_health_checks_needs_the_token(service):
    paths = service.http.get("/openapi.json").json()["paths"]
    routes = [(method, path) for path in paths for method in paths[path]]
    for method, path in [*routes, ("get", "/docs"), ("get", "/openapi.json")]:
        for token in ("", "Bearer wrong", f"Basic {service.token}"):
            url = path.format(id=NOWHERE, name="x")
            answer = service.http.request(method, url, headers={"Authorization": token})
            assert answer.status_code == (200 if path in ("/healthz", "/readyz") else 401), path


@pytest.mark.parametrize(
    ("with_token", "status"), [(False, b"401"), (True, b"413")], ids=["stranger", "too large"]
)
def test_an_upload_is_refused_before_its_body_is_read(service, with_token, status):
    head = [
        "POST /v1/datasets HTTP/1.1",
        "Host: localhost",
        "Content-Type: multipart/form-data; boundary=x",
        f"Content-Length: {2**40}",
        f"Authorization: Bearer {service.token if with_token else 'wrong'}",
    ]
    with socket.create_connection(("127.0.0.1", httpx.URL(service.url).port), 60) as connection:
        connection.sendall("\r\n".join([*head, "", ""]).encode())
        assert connection.recv(100).split()[1] == status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "rebound.example"}, 400),
        ({"Host": "localhost.example:80"}, 400),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_other_hosts_and_origins_are_refused(service, headers, status):
    refusal(service.http.get("/v1/jobs", headers=headers), status)


def test_a_session_cookie_stands_in_for_the_token_until_sign_out(service, ended):
    with httpx.Client(base_url=service.url, headers={"Origin": service.url}, timeout=60) as browser:
        opened = browser.post("/v1/session", headers={"Authorization": f"Bearer {service.token}"})
        cookie = opened.headers["set-cookie"]
        assert "HttpOnly" in cookie
        assert "SameSite=strict" in cookie
        assert service.token not in cookie
        for path in ("/events", "/artifacts.zip"):
            assert browser.get(f"/v1/jobs/{ended['id']}{path}").status_code == 200
        refusal(browser.post("/v1/session"), 401)
        assert browser.delete("/v1/session").status_code == 204
        refusal(browser.get("/v1/jobs", headers={"Cookie": cookie.split(";")[0]}), 401)


def test_secrets_are_their_owners_alone_and_stay_out_of_logs_and_command_lines(service, ended):
    for name in ("token", "redis-url", "datasets", "jobs"):
        assert (service.data / name).stat().st_mode & 0o077 == 0
    shown = service.log.read_text() + str([p.as_dict(["cmdline"]) for p in service.family()])
    assert service.token not in shown
    assert httpx.URL(service.redis_url()).password not in shown
    with pytest.raises(redis.AuthenticationError):
        redis.Redis(port=httpx.URL(service.redis_url()).port).ping()


def test_nothing_listens_beyond_loopback(service):
    sockets = [*service.process.net_connections(), *service.part("redis").net_connections()]
    assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}


def test_logs_are_json_lines_that_name_the_job(service, ended):
    lines = [json.loads(line) for line in service.log.read_text().splitlines() if line[:1] == "{"]
    messages = [line["message"] for line in lines if line.get("job") == ended["id"]]
    assert messages[0] == "Started."
    assert messages[-1].startswith("Ended as succeeded.")


def test_workers_and_metrics_are_shown(service, ended):
    workers = wait_for(lambda: len(found := service.workers()) == 2 and found)
    assert {worker["pid"] for worker in workers} <= {process.pid for process in service.family()}
    metrics = service.http.get("/metrics").text
    assert 'termsieve_request_seconds_count{route="submit_job",status="202"}' in metrics
    assert 'termsieve_jobs{state="succeeded"} 0.0' not in metrics
    assert "termsieve_redis_up 1.0" in metrics


def test_the_reference_has_every_setting_and_needs_no_other_host(service):
    schemas = service.http.get("/openapi.json").json()["components"]["schemas"]
    page = service.http.get("/docs").text
    for kind in KINDS.values():
        assert set(schemas[kind.settings.__name__]["properties"]) == set(kind.settings.model_fields)
        assert all(f"<code>{name}</code>" in page for name in kind.settings.model_fields)
    assert "<script" not in page
    assert '="http' not in page
