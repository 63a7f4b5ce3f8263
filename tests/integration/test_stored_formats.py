import json
import shutil

import pytest

from running_service import TESTS, Service
from stored_formats import QUESTIONS
from termsieve_coordinator.directory import FORMAT


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_data_directory_of_each_format_still_opens_predicts_and_resumes(tmp_path, number):
    data = shutil.copytree(TESTS / "stored" / f"format-{number}", tmp_path / "data")
    answers = json.loads((data / "answers.json").read_text())
    with Service(tmp_path, workers=1) as service:
        [dataset] = service.http.get("/v1/datasets").json()["items"]
        assert dataset["profile"]["suggested"]["label"] == "label"
        jobs = {
            job["id"]: service.client.follow(job["id"]) for job in service.client.jobs()["items"]
        }
        assert [job["state"] for job in jobs.values()] == ["succeeded"] * 3
        for id, expected in answers.items():
            scored = service.client.predict(id, QUESTIONS[jobs[id]["kind"]])
            assert scored["predicted"].to_list() == expected["predicted"]
            assert scored["score"].to_list() == pytest.approx(expected["score"], abs=1e-4)
