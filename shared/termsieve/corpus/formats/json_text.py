"""JSON and JSON Lines, as a stream of records."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate, chain, islice
from typing import IO, Any

from termsieve.corpus.formats.sizes import CHUNK_BYTES, check_shape
from termsieve.corpus.roles import named_for
from termsieve.errors import InputError

JSON_START = re.compile(r'\s*(\{\s*["}]|(\[\s*)+(\{|\]\s*$|"[^\n]*"\s*[,\]]))')
_BETWEEN = re.compile(r"[\s,\[\]]*")
_PAGES = ("issues", "items", "bugs")  # where Jira, GitHub and Bugzilla put a page of results
# Numbers keep their spelling, so that a long id is not rounded.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)


def json_records(text: IO[str]) -> Iterator[dict[str, Any]]:
    """The objects in lines, in an array, in pages of either, or in an answer that wraps them."""
    # JSON Lines can be counted far faster than parsed.
    chunks = iter(lambda: text.read(CHUNK_BYTES), "")
    for rows in accumulate(chunk.count("}\n{") for chunk in chunks):
        check_shape(rows)
    text.seek(0)
    values = _values(text)
    first = list(islice(values, 2))
    for value, depth in chain(first, values):
        if type(value) is not dict:
            raise InputError(
                'Each row in a JSON file must be an object, such as {"text": "…", "label": "…"}.'
            )
        if not depth and (len(first) == 1 or not value.keys().isdisjoint(_PAGES)):
            yield from _unwrapped(value)
        else:
            yield value


def _unwrapped(document: dict[str, Any]) -> list[dict[str, Any]]:
    members = list(document.values())
    if any(type(document[key]) is str for key in named_for("text", list(document))):
        return [document]
    tables = {
        key: value
        for key, value in document.items()
        if type(value) is list and all(type(item) is dict for item in value)
    }
    tables = {key: rows for key, rows in tables.items() if rows} or tables
    if len(tables) == 1:
        return tables.popitem()[1]
    if tables:
        raise InputError(
            "The JSON object holds several lists of rows. Save one as a file of its own."
        )
    # A data frame, column by column.
    if all(type(m) is list and len(m) == len(members[0]) for m in members):
        return [dict(zip(document, row, strict=True)) for row in zip(*members, strict=True)]
    if all(type(m) is dict and m.keys() == members[0].keys() for m in members):
        if named_for("text", list(members[0])):
            return [{"id": key} | row for key, row in document.items()]
        return [{name: document[name][key] for name in document} for key in members[0]]
    return [document]


def _values(text: IO[str]) -> Iterator[tuple[Any, int]]:
    """Each value that is no array, and how many arrays enclose it. Little is held at a time."""
    buffer, at, depth, lines = "", 0, 0, 1
    while True:
        gap = _BETWEEN.match(buffer, at)[0]  # type: ignore[index]  # it matches nothing, too
        at += len(gap)
        if gap != "\n":
            depth += gap.count("[") - gap.count("]")
        try:
            value, at = _DECODER.raw_decode(buffer, at)
        except json.JSONDecodeError as error:
            cut_off = error.pos > len(buffer) - 16 or error.msg.startswith("Unterminated")
            more = text.read(max(CHUNK_BYTES, len(buffer) - at)) if cut_off else ""
            if more:
                lines += buffer.count("\n", 0, at)
                buffer, at = buffer[at:] + more, 0
            elif at < len(buffer) or depth:
                cause = "it is cut short" if at == len(buffer) else error.msg.removesuffix(" at")
                raise InputError(
                    f"The JSON is not valid at line {lines + error.lineno - 1:,}: {cause}."
                ) from None
            else:
                return
        else:
            yield value, depth
