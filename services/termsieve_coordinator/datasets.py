"""The uploaded datasets."""

import asyncio
from pathlib import Path

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException

from termsieve.corpus.settings import ReadSettings
from termsieve.errors import InputError, LimitError
from termsieve_coordinator.directory import Directory, new_id, write_record
from termsieve_coordinator.processes import Pool
from termsieve_coordinator.reading import profile_file
from termsieve_coordinator.records import Dataset, load_records
from termsieve_coordinator.uploads import known_as, save_upload, source_name

_RECORD = "dataset.json"


class Datasets:
    """The datasets of a directory.

    Attributes:
        records: all of them by id, oldest first.
    """

    def __init__(self, directory: Directory, readers: Pool) -> None:
        self.records = load_records(directory.datasets, _RECORD, Dataset)
        self._directory = directory
        self._readers = readers

    def get(self, id: str) -> Dataset:
        """The dataset `id`, or a 404."""
        if id not in self.records:
            raise HTTPException(404, f"There is no dataset {id}.")
        return self.records[id]

    def source(self, dataset: Dataset) -> Path:
        """The file of `dataset`."""
        return self._directory.datasets / dataset.id / source_name(dataset.suffix)

    async def add(self, file: UploadFile, settings: ReadSettings) -> Dataset:
        """Keep `file`, if it can be read."""
        with self._directory.draft() as draft:
            upload = await save_upload(file, draft)
            try:
                with known_as(upload.path, upload.name):
                    profile = await self._readers.call(profile_file, upload.path, settings)
            except InputError as error:
                status = 413 if isinstance(error, LimitError) else 415
                raise HTTPException(status, str(error)) from None
            dataset = Dataset(
                id=new_id(),
                name=upload.name,
                suffix=upload.suffix,
                bytes=upload.path.stat().st_size,
                sha256=upload.sha256,
                encoding=settings.encoding,
                header=settings.header,
                sheet=settings.sheet,
                profile=profile,
            )
            folder = self._directory.datasets / dataset.id
            await asyncio.to_thread(write_record, draft / _RECORD, dataset.model_dump(mode="json"))
            await asyncio.to_thread(self._directory.publish, draft, folder)
        self.records[dataset.id] = dataset
        return dataset

    async def delete(self, id: str) -> None:
        """Remove a dataset and its file."""
        await asyncio.to_thread(self._directory.remove, self._directory.datasets / self.get(id).id)
        del self.records[id]
