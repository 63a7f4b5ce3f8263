import subprocess
import sys
from pathlib import Path

from running_service import Service
from sample_jobs import BUGS, QUICK

CONFIG = """
[parameters]
"path.name" = "result.json"

[[operations]]
include-path-regex = "artifacts|predict|events"
parameters = {{ "path.id" = "{job}" }}

# A generated job could run for hours, so none names a real dataset. Settings are judged first.
[[operations]]
include-operation-id = "delete_job"
parameters = {{ "path.id" = "0000000000000000" }}
"""


def test_generated_requests_meet_no_server_error_and_get_documented_answers(tmp_path):
    with Service(tmp_path, workers=1) as service:
        job = service.finish("select", BUGS, QUICK | {"text": ["summary"]})
        service.client.delete_dataset(job["dataset"])
        (tmp_path / "schemathesis.toml").write_text(CONFIG.format(job=job["id"]))
        checks = "not_a_server_error,content_type_conformance,response_schema_conformance"
        command = [
            Path(sys.executable).with_name("schemathesis"),
            *("run", f"{service.url}/openapi.json", "--checks", checks),
            *("--header", f"Authorization: Bearer {service.token}"),
            *("--phases", "coverage,fuzzing", "--max-examples", "15", "--seed", "1"),
            *("--request-timeout", "120", "--suppress-health-check", "all", "--no-color"),
        ]
        ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stdout[-8000:] + ran.stderr
        assert 'route="predict",status="200"' in service.http.get("/metrics").text
