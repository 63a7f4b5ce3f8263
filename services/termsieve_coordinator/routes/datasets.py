"""Uploading, listing and deleting datasets."""

from typing import Annotated

from fastapi import APIRouter, File, Form, Response, UploadFile

from termsieve.corpus.settings import ReadSettings
from termsieve_coordinator.problems import documented
from termsieve_coordinator.records import Dataset, Id
from termsieve_coordinator.routes.paging import Limit, Offset, Page, newest
from termsieve_coordinator.service import TheService

router = APIRouter(prefix="/v1/datasets", tags=["Datasets"])

_HELP = {name: field.description for name, field in ReadSettings.model_fields.items()}


@router.post("", status_code=201, responses=documented(413, 415, 507))
async def upload_dataset(
    service: TheService,
    response: Response,
    file: Annotated[UploadFile, File(description="A table, a mailbox or a zipped folder.")],
    encoding: Annotated[str | None, Form(max_length=50, description=_HELP["encoding"])] = None,
    header: Annotated[bool, Form(description=_HELP["header"])] = True,
    sheet: Annotated[str | None, Form(max_length=200, description=_HELP["sheet"])] = None,
) -> Dataset:
    """Keep a file for jobs to use, and describe its columns."""
    settings = ReadSettings.parse({"encoding": encoding, "header": header, "sheet": sheet})
    dataset = await service.datasets.add(file, settings)
    response.headers["Location"] = f"{router.prefix}/{dataset.id}"
    return dataset


@router.get("")
async def list_datasets(
    service: TheService, limit: Limit = 50, offset: Offset = 0
) -> Page[Dataset]:
    """The datasets, newest first."""
    records = service.datasets.records.values()
    return Page(items=newest(records, offset, limit), total=len(records))


@router.get("/{id}", responses=documented(404))
async def get_dataset(service: TheService, id: Id) -> Dataset:
    """One dataset, with its profile."""
    return service.datasets.get(id)


@router.delete("/{id}", status_code=204, responses=documented(404, 409))
async def delete_dataset(service: TheService, id: Id) -> None:
    """Remove a dataset that no active job uses. Jobs that have ended keep their outputs."""
    await service.jobs.delete_dataset(id)
