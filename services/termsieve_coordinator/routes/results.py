"""What an ended job gives: its files, and its model's predictions."""

import asyncio
import zipfile
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi.responses import FileResponse
from starlette.datastructures import UploadFile

from termsieve.corpus.settings import ReadSettings
from termsieve.errors import InputError, TermsieveError
from termsieve.runs.kinds import KINDS
from termsieve_coordinator.access import is_form
from termsieve_coordinator.jobs import settings_of
from termsieve_coordinator.problems import documented
from termsieve_coordinator.reading import Questions, Scoring, score_file, score_json
from termsieve_coordinator.records import Id, Job
from termsieve_coordinator.service import TheService
from termsieve_coordinator.uploads import Upload, known_as, save_upload

router = APIRouter(prefix="/v1/jobs", tags=["Results"], responses=documented(404, 409))

_MEDIA_TYPES = {
    "json": "application/json",
    "csv": "text/csv",
    "jsonl": "application/jsonl",
    "parquet": "application/vnd.apache.parquet",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

# A report runs no script, and has an origin of its own: it can reach neither API nor network.
_SANDBOX = (
    "sandbox allow-downloads; default-src 'none'; "
    "style-src 'unsafe-inline'; img-src data: blob:; "
    "font-src data:; frame-ancestors 'self'"
)

_FORM: dict[str, Any] = ReadSettings.model_json_schema() | {"required": ["file"]}
_FORM["properties"]["file"] = {"type": "string", "format": "binary", "description": "A table."}
_PREDICT_BODY = {
    "content": {
        "application/json": {"schema": Questions.model_json_schema()},
        "multipart/form-data": {"schema": _FORM},
    },
}


async def _with_outputs(service: TheService, id: Id) -> Job:
    job = service.jobs.get(id)
    if not job.artifacts:
        ending = "It has no outputs." if job.finished else "Its outputs are not ready."
        raise HTTPException(409, f"The job's state is {job.state}. {ending}")
    return job


async def _draft(service: TheService) -> AsyncIterator[Path]:
    """A folder that lasts until the response has been sent."""
    with service.directory.draft() as folder:
        yield folder


Ended = Annotated[Job, Depends(_with_outputs)]
Draft = Annotated[Path, Depends(_draft)]


def _sends(*media_types: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {media_type: {} for media_type in media_types}}}


def _artifact(service: TheService, job: Job, name: str) -> Path:
    path = service.jobs.folder(job.id).out / name
    if not path.is_file():
        raise TermsieveError(f"The job's folder is damaged: {name} is missing.")
    return path


@router.get("/{id}/artifacts.zip", response_class=Response, responses=_sends("application/zip"))
async def download_artifacts(service: TheService, job: Ended, draft: Draft) -> Response:
    """All of a job's files: the folder that the command's `--out` would hold."""
    path = draft / f"termsieve-{job.id}.zip"

    def archive() -> None:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
            for name in job.artifacts:
                zipped.write(_artifact(service, job, name), name)

    await asyncio.to_thread(archive)
    return FileResponse(path, filename=path.name)


@router.get("/{id}/artifacts/{name}", response_class=Response, responses=_sends("*/*"))
async def download_artifact(service: TheService, job: Ended, name: str) -> Response:
    """One of the files that the job lists as `artifacts`."""
    if name not in job.artifacts:
        raise HTTPException(404, f"The job's artifacts are {', '.join(job.artifacts)}.")
    return FileResponse(
        _artifact(service, job, name),
        headers={"Content-Security-Policy": _SANDBOX},
        filename=name,
        content_disposition_type="inline" if name.endswith(".html") else "attachment",
    )


@router.post(
    "/{id}/predict",
    response_class=Response,
    responses=_sends(*_MEDIA_TYPES.values()) | documented(413),
    openapi_extra={"requestBody": _PREDICT_BODY},
)
async def predict(
    service: TheService,
    request: Request,
    job: Ended,
    draft: Draft,
    how: Annotated[Scoring, Query()],
) -> Response:
    """Score texts, rows or a file with the job's model. As JSON, the rows are `items`."""
    if not job.fields:
        raise HTTPException(409, f"A {job.kind} job leaves no model to predict with.")
    format = how.format = how.format or (
        "csv" if request.headers.get("accept") == "text/csv" else "json"
    )
    out = service.jobs.folder(job.id).out
    answer: bytes | Path
    if how.own or is_form(request):
        upload, settings = _own_file(service, job) if how.own else await _sent_file(request, draft)
        with known_as(upload.path, upload.name):
            answer = await service.readers.call(score_file, out, upload, settings, how, draft)
    else:
        body = await request.body()
        answer = await service.scorers.call(score_json, out, body, how, draft)
    headers = {"Content-Disposition": f'attachment; filename="scored.{format}"'}
    if isinstance(answer, Path):
        return FileResponse(answer, headers=headers, media_type=_MEDIA_TYPES[format])
    return Response(answer, headers=headers, media_type=_MEDIA_TYPES[format])


def _own_file(service: TheService, job: Job) -> tuple[Upload, ReadSettings]:
    dataset = service.datasets.get(job.dataset)
    settings = ReadSettings.within(KINDS[job.kind].settings.parse(settings_of(job, dataset)))
    source = service.datasets.source(dataset)
    return Upload(source, dataset.name, dataset.suffix, dataset.sha256), settings


async def _sent_file(request: Request, draft: Path) -> tuple[Upload, ReadSettings]:
    async with request.form(max_files=1, max_fields=10) as form:
        fields = dict(form)
        if not isinstance(file := fields.pop("file", None), UploadFile):
            raise InputError("The form needs a `file`.")
        settings = ReadSettings.parse({name: value for name, value in fields.items() if value})
        return await save_upload(file, draft), settings
