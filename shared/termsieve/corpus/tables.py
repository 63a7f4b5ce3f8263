"""The one reader: any supported file or folder becomes a table of strings."""

import bz2
import gzip
import lzma
import re
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import polars as pl

from termsieve.corpus.columns import listed
from termsieve.corpus.formats.decoding import as_text, check_encoding
from termsieve.corpus.formats.delimited import find_layout, is_prose, read_delimited
from termsieve.corpus.formats.documents import document_records
from termsieve.corpus.formats.json_text import JSON_START, json_records
from termsieve.corpus.formats.mailboxes import HEAD_BYTES, holds_mail, read_mail
from termsieve.corpus.formats.members import (
    Member,
    file_member,
    folder_members,
    tar_members,
    zip_members,
)
from termsieve.corpus.formats.messages import is_mail
from termsieve.corpus.formats.parquet import read_parquet
from termsieve.corpus.formats.records import table_of
from termsieve.corpus.formats.sheets import read_workbook
from termsieve.corpus.formats.sizes import CHUNK_BYTES, check_bytes, check_shape
from termsieve.corpus.formats.weka import ARFF_START, arff_records
from termsieve.corpus.settings import ReadSettings
from termsieve.errors import InputError

_PACKED: dict[bytes, Callable[[Path], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_FOREIGN = re.compile(rb"%PDF-|\x89PNG|\xff\xd8\xff|GIF8[79]a|\{\\rtf|!BDN|7z\xbc\xaf|Rar!\x1a")
_MARKUP = re.compile(r"\s*<(\?xml|!doctype|html|rss)\b", re.IGNORECASE)
_TABLE_NAME = re.compile(r"\.(csv|tsv|jsonl?|ndjson|parquet|xlsx?|arff)(\.gz)?$", re.IGNORECASE)
_NOTES_NAME = re.compile(r"(readme|licen[cs]e|_success)(\.\w+)?", re.IGNORECASE)
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)
_LAYERS = 3  # as in a zip of gzipped workbooks
_FORMATS = "CSV, TSV, JSON, JSON Lines, Parquet, xlsx, ARFF, mail or a folder of texts"


def read_table(path: Path, settings: ReadSettings | None = None) -> pl.DataFrame:
    """Read `path`. Every column is String, or List(String) where cells hold several values.

    The content tells the format, since an upload has no name to trust.
    """
    settings = settings or ReadSettings()
    check_encoding(settings.encoding)
    try:
        with TemporaryDirectory(prefix="termsieve-") as scratch:
            return _Reader(settings, Path(scratch)).read(Path(path))
    except (*_DAMAGE, NotImplementedError) as error:
        raise InputError(f"The archive is damaged or cut short: {str(error)!r}.") from None
    except RecursionError:
        raise InputError("The data is nested too deeply to be a table.") from None
    except OSError as error:
        name = str(error.filename or Path(path).name)
        raise InputError(f"Cannot read {name!r}: {error.strerror or error}.") from None


class _Reader:
    """One reading, with its scratch folder and its count of unpacked bytes."""

    def __init__(self, settings: ReadSettings, scratch: Path) -> None:
        self._settings = settings
        self._scratch = (scratch / str(number) for number in count())
        self._unpacked = 0

    def read(self, path: Path) -> pl.DataFrame:
        if path.is_dir():
            return self._members(folder_members(path), 0)
        if path.is_file():
            return self._file(path, path.name, 0)
        with path.open("rb") as pipe, (copy := next(self._scratch)).open("wb") as file:
            while chunk := pipe.read(CHUNK_BYTES):
                check_bytes(file.tell() + len(chunk))
                file.write(chunk)
        return self._file(copy, path.name, 0)

    def _file(self, path: Path, name: str, layer: int) -> pl.DataFrame:
        if layer > _LAYERS:
            raise InputError("The file holds archives within archives. Unpack it first.")
        check_bytes(path.stat().st_size)
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES)
        for magic, unpack in _PACKED.items():
            if re.match(magic, head):
                return self._file(self._unpack(partial(unpack, path)), Path(name).stem, layer + 1)
        if head.startswith((b"PK\3\4", b"PK\5\6")):
            return self._zip(path, layer)
        if head[257:263] in (b"ustar\0", b"ustar "):
            with tarfile.open(path, "r:") as archive:
                return self._members(tar_members(archive), layer)
        if head.startswith(b"PAR1") and not head[4:5].isalnum():
            return read_parquet(path)
        if head.startswith(b"\xd0\xcf\x11\xe0"):
            return read_workbook(path, self._settings)
        if _FOREIGN.match(head):
            raise _unsupported()
        if is_mail(head):
            return read_mail([file_member(path)], self._settings.encoding)
        return self._text(path, name)

    def _text(self, path: Path, name: str) -> pl.DataFrame:
        with as_text(path.open("rb"), self._settings.encoding) as text:
            head = text.read(2 * CHUNK_BYTES)
            text.seek(0)
            if not head.strip():
                raise InputError("The file is empty.")
            if JSON_START.match(head) or name.lower().endswith((".json", ".jsonl", ".ndjson")):
                return table_of(json_records(text))
            if ARFF_START.match(head):
                return table_of(arff_records(text))
            if _MARKUP.match(head):
                raise _unsupported()
            layout = find_layout(head, self._settings.header)
            if is_prose(head, layout) and not _TABLE_NAME.search(name):
                return table_of([{"id": name, "text": text.read()}])
        return read_delimited(path, layout, self._settings, next(self._scratch))

    def _zip(self, path: Path, layer: int) -> pl.DataFrame:
        with zipfile.ZipFile(path) as archive:
            names = set(archive.namelist())
            if "xl/workbook.xml" in names:
                return read_workbook(path, self._settings)
            if names & {"[Content_Types].xml", "mimetype"}:  # another kind of office document
                raise _unsupported()
            return self._members(zip_members(archive), layer)

    def _members(self, members: list[Member], layer: int) -> pl.DataFrame:
        data = [member for member in members if not _NOTES_NAME.fullmatch(member.name)] or members
        together = len({member.parts[:-1] for member in data}) == 1
        if together and all(_TABLE_NAME.search(member.name) for member in data):
            return self._tables(data, layer)
        sample = [member for member in data if member.size]
        sample = sample[:: max(1, len(sample) // 200)]
        if sum(map(holds_mail, sample)) >= max(len(sample) / 2, 1):
            return read_mail(data, self._settings.encoding)
        if len(data) == 1:
            return self._tables(data, layer)
        return table_of(document_records(data, self._settings.encoding))

    def _tables(self, members: list[Member], layer: int) -> pl.DataFrame:
        """One export in several files, as trackers make when they cap the rows of each."""
        tables: list[pl.DataFrame] = []
        for member in members:
            try:
                tables.append(self._file(self._unpack(member.open), member.name, layer + 1))
            except InputError as error:
                raise type(error)(f"In {member.name!r}: {error}") from None
            names = {name for table in tables for name in table.columns}
            check_shape(sum(map(len, tables)), len(names))
            shared = set(tables[0].columns) & set(tables[-1].columns)
            if len(shared) <= min(tables[0].width, tables[-1].width) / 2 and len(tables) > 1:
                raise InputError(
                    f"The tables {listed([members[0].name, member.name])} have different columns. "
                    "Give one file."
                )
        if len(tables) > 1 and "file" not in names:
            named = zip(tables, members, strict=True)
            tables = [table.with_columns(file=pl.lit(member.name)) for table, member in named]
        return pl.concat(tables, how="diagonal_relaxed")

    def _unpack(self, unpacked: Callable[[], IO[bytes]]) -> Path:
        with unpacked() as source:  # measured first, so that too much never reaches the disk
            while chunk := source.read(CHUNK_BYTES):
                self._unpacked += len(chunk)
                check_bytes(self._unpacked)
        with unpacked() as source, (copy := next(self._scratch)).open("wb") as file:
            shutil.copyfileobj(source, file)
        return copy


def _unsupported() -> InputError:
    return InputError(f"This kind of file cannot be read. Save it as {_FORMATS}.")
