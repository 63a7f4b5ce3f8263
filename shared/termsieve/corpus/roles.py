"""What a column is probably for, going by its name."""

import re

import polars as pl

from termsieve.corpus.columns import families, holds_several, text_of

# Likeliest first.
NAMES = {
    "id": ("issue key", "key", "number", "id", "bug id", "issue id", "ticket id", "message id"),
    "text": (
        *("text", "title", "summary", "subject", "short desc", "headline"),
        *("description", "body", "content", "message", "sentence", "review"),
    ),
    "label": (
        *("label", "class", "class att", "target", "category", "labels", "tags", "sentiment"),
        *("security", "topic", "issue type", "type", "severity", "priority", "component"),
    ),
    "author": ("author", "writer", "sender", "from"),
    "group": (
        *("group", "group id", "thread", "thread id", "conversation id", "work"),
        *("article id", "document id", "doc id", "article", "document"),
    ),
    "time": ("created", "created at", "date", "opened", "time", "timestamp"),
}


def named_for(role: str, names: list[str]) -> list[str]:
    """Those of `names` that people give to a column of this role, likeliest first."""
    spelled = {_letters(name.removeprefix("fields.")): name for name in reversed(names)}
    return [spelled[key] for key in map(_letters, NAMES[role]) if key in spelled]


def likely_id(table: pl.DataFrame) -> str | None:
    """A column that is named like an id and has a different value in nearly every row."""
    named = families(table)
    for name in named_for("id", list(named)):
        single = not holds_several(table, named[name])
        if single and text_of(table, name).hash().n_unique() >= 0.9 * table.height:
            return name
    return None


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
