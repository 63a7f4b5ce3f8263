"""Writes tests/stored/format-N, a data directory that every later version must still open.

Run `python tests/stored_formats.py` when the format's number has been raised.
"""

import json
import shutil
import tempfile
from pathlib import Path

from running_service import EXAMPLES, TESTS, Service
from sample_jobs import BUGS, QUICK, SAMPLES
from termsieve_coordinator.directory import FORMAT

QUESTIONS = {"select": EXAMPLES / "new_bugs.csv", "authors": EXAMPLES / "questioned.csv"}

_KEPT = ["model.json", "model.safetensors", "result.json"]  # nothing reads the others back


def main():
    stored = TESTS / "stored" / f"format-{FORMAT}"
    shutil.rmtree(stored, ignore_errors=True)
    with tempfile.TemporaryDirectory() as folder, Service(Path(folder), workers=1) as service:
        source, settings = SAMPLES["authors"]
        jobs = [
            service.finish("select", BUGS, QUICK | {"max_terms": 20}),
            service.finish("authors", source, settings | {"method": "delta"}),
        ]
        answers = {
            job["id"]: service.client.predict(job["id"], QUESTIONS[job["kind"]])
            .select("predicted", "score")
            .to_dict(as_series=False)
            for job in jobs
        }
        service.client.delete_dataset(jobs[1]["dataset"])
        service.part("termsieve_worker").children()[0].suspend()  # so that one job stays active
        service.client.submit("select", jobs[0]["dataset"], QUICK)
        secret_or_passing = ("token", "redis-url", "lock", "scratch", "checkpoint*")
        shutil.copytree(service.data, stored, ignore=shutil.ignore_patterns(*secret_or_passing))
    for job in jobs:
        record = stored / "jobs" / job["id"] / "job.json"
        record.write_text(
            json.dumps(json.loads(record.read_text()) | {"artifacts": _KEPT}, indent=1)
        )
        for name in set(job["artifacts"]) - set(_KEPT):
            (record.parent / "out" / name).unlink()
    (stored / "answers.json").write_text(json.dumps(answers, indent=1))


if __name__ == "__main__":
    main()
