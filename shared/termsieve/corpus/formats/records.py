"""Nested records, as JSON and Parquet hold them, to a flat table."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import polars as pl

from termsieve.corpus.columns import distinct_names
from termsieve.corpus.formats.sizes import check_shape

_BATCH_ROWS = 2_000
# The member that stands for a whole object: a label's name, a user's login, a comment's body.
_NAMES = ("login", "name", "value", "title", "body", "text")
_LISTS = pl.List(pl.String)


def table_of(records: Iterable[dict[str, Any]]) -> pl.DataFrame:
    """A row per record. Members of inner objects become columns such as `user.login`."""
    records = iter(records)
    parts: list[tuple[int, dict[str, pl.Series]]] = []
    lists: dict[str, bool] = {}
    rows = 0
    while batch := list(islice(records, _BATCH_ROWS)):
        part = {}
        rows += len(batch)
        for name, column in _columns(batch, ""):
            part[name] = column
            lists[name] = lists.get(name, False) or column.dtype == pl.List
            check_shape(rows, len(lists))
        check_shape(rows, len(lists))
        parts.append((len(batch), part))
    return pl.DataFrame(
        [
            pl.concat(
                [_as_type(part.get(name), height, several) for height, part in parts], rechunk=True
            ).alias(title)
            for (name, several), title in zip(lists.items(), distinct_names(lists), strict=True)
        ]
    )


def _columns(records: list[dict[str, Any]], prefix: str) -> Iterator[tuple[str, pl.Series]]:
    for key in dict.fromkeys(chain.from_iterable(records)):
        name = _whole(f"{prefix}{key}")
        values = [record.get(key) for record in records]
        types = set(map(type, values)) - {type(None)}
        if types <= {str}:
            yield name, _strings(values)
        elif list in types:
            yield name, pl.Series([_items(value) for value in values], dtype=_LISTS)
        else:
            cells = [_name_of(value) if type(value) is dict else _cell(value) for value in values]
            if dict not in types or any(cells):
                yield name, _strings(cells)
        if dict in types:
            yield from _columns([v if type(v) is dict else {} for v in values], f"{name}.")


def _strings(values: list[Any]) -> pl.Series:
    try:
        return pl.Series(values, dtype=pl.String)
    except (UnicodeError, TypeError):
        return pl.Series([value and _whole(value) for value in values], dtype=pl.String)


def _whole(text: str) -> str:
    """JSON can hold half of an emoji, where a tracker cut a text short. UTF-8 cannot."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _items(value: Any) -> list[str] | None:
    if value is None:
        return None
    items = value if type(value) is list else [value]
    return [_whole(cell) for cell in map(_cell, items) if cell is not None]


def _cell(value: Any) -> str | None:
    if value is None or type(value) is str:
        return value
    if type(value) is dict and (name := _name_of(value)):
        return name
    if isinstance(value, dict | list | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def _name_of(value: dict[str, Any]) -> str | None:
    return next((value[key] for key in _NAMES if type(value.get(key)) is str), None)


def _as_type(column: pl.Series | None, height: int, several: bool) -> pl.Series:
    if column is None:
        return pl.Series(dtype=_LISTS if several else pl.String).extend_constant(None, height)
    if several and column.dtype != pl.List:
        return pl.Series([_items(value) for value in column], dtype=_LISTS)
    return column
