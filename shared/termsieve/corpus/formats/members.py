"""The files in a folder or an archive. No name from an archive ever becomes a path on disk."""

import os
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import IO, cast

from termsieve.corpus.formats.sizes import check_bytes, check_shape
from termsieve.errors import InputError

# What file managers and mail programs leave beside the data.
_HOUSEKEEPING = re.compile(
    r"\..*|~\$.*|thumbs\.db|desktop\.ini|dovecot.*|courier.*|maildirfolder|maildirsize"
    r"|subscriptions|table_of_contents|.*\.msf",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Member:
    """A file, by the parts of its path below the folder that all the files share."""

    parts: tuple[str, ...]
    size: int
    open: Callable[[], IO[bytes]]

    @property
    def name(self) -> str:
        """Its path, with slashes."""
        return "/".join(self.parts)


def folder_members(folder: Path) -> list[Member]:
    """The files under `folder`."""
    return _listing(_walk(folder, (), set()))


def zip_members(archive: zipfile.ZipFile) -> list[Member]:
    """The files in a zip archive."""
    if any(entry.flag_bits & 1 for entry in archive.infolist()):
        raise InputError("The zip file has a password. Unpack it first.")
    return _listing(
        Member(_parts(entry.filename), entry.file_size, partial(archive.open, entry))
        for entry in archive.infolist()
        if not entry.filename.endswith(("/", "\\"))
    )


def tar_members(archive: tarfile.TarFile) -> list[Member]:
    """The files in a tar archive."""
    extract = cast(Callable[[tarfile.TarInfo], IO[bytes]], archive.extractfile)
    return _listing(
        Member(_parts(entry.name), entry.size, partial(extract, entry))
        for entry in archive
        if entry.isfile()
    )


def file_member(path: Path) -> Member:
    """A file on its own. It has no name, so that a result does not depend on one."""
    return Member((), path.stat().st_size, partial(_binary, path))


def _binary(path: Path) -> IO[bytes]:
    return path.open("rb")


def _parts(name: str) -> tuple[str, ...]:
    name = name.encode(errors="backslashreplace").decode()
    return PurePosixPath(name.replace("\\", "/").lstrip("/")).parts


def _walk(folder: Path, parts: tuple[str, ...], above: set[Path]) -> Iterator[Member]:
    if (real := folder.resolve()) in above:  # a link back up
        return
    for entry in list(os.scandir(folder)):
        path, below = Path(entry.path), (*parts, *_parts(entry.name))
        if entry.is_dir():
            yield from _walk(path, below, above | {real})
        elif entry.is_file():
            yield Member(below, entry.stat().st_size, partial(_binary, path))


def _is_data(parts: tuple[str, ...]) -> bool:
    if not parts or _HOUSEKEEPING.fullmatch(parts[-1]) or "__MACOSX" in parts:
        return False
    in_maildir = parts[-2:-1] in (("cur",), ("new",))  # whose folders are named like ".Sent"
    return in_maildir or not any(part.startswith(".") and part != ".." for part in parts)


def _listing(found: Iterable[Member]) -> list[Member]:
    members, size = [], 0
    for member in found:
        if _is_data(member.parts):
            members.append(member)
            check_bytes(size := size + member.size)
            check_shape(len(members))
    if not members:
        raise InputError("The folder or archive holds no files.")
    members.sort(key=lambda member: member.parts)
    folders = zip(members[0].parts[:-1], members[-1].parts[:-1], strict=False)
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], folders)))
    return [replace(member, parts=member.parts[shared:]) for member in members]
