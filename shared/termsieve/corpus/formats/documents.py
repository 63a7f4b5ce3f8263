"""A text in each file, and a folder for each class or author."""

from collections.abc import Iterator

from termsieve.corpus.formats.decoding import as_text
from termsieve.corpus.formats.members import Member
from termsieve.errors import InputError

_SPLITS = {"train", "test", "dev", "val", "valid", "validation"}
_NOT_TEXT = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".msg", ".zip", ".gz", ".png", ".jpg")


def document_records(
    members: list[Member], encoding: str | None
) -> Iterator[dict[str, str | None]]:
    """A row per file. Its first folder is its `label`, and a folder inside that is its `group`."""
    tops = {member.parts[0].lower() for member in members if len(member.parts) > 1}
    split = bool(tops) and tops <= _SPLITS and any(len(member.parts) > 2 for member in members)
    for member in members:
        if member.name.lower().endswith(_NOT_TEXT):
            raise InputError(
                f"{member.name!r} is not plain text. Save it as .txt, or move it out of the folder."
            )
        folders = member.parts[split:-1]
        record: dict[str, str | None] = {"id": member.name}
        if tops:
            record["label"] = folders[0] if folders else None
        with as_text(member.open(), encoding, repr(member.name)) as text:
            record["text"] = text.read()
        if len(folders) > 1:
            record["group"] = "/".join(folders[:2])
        if split:
            record["split"] = member.parts[0] if len(member.parts) > 1 else None
        yield record
