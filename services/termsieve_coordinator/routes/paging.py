"""Lists, a page at a time."""

from collections.abc import Reversible
from itertools import islice
from typing import Annotated, Any, Generic, TypeVar

from fastapi import Query
from pydantic import BaseModel, Field

T = TypeVar("T")

Limit = Annotated[int, Query(ge=1, le=500, description="The most items on the page.")]
Offset = Annotated[int, Query(ge=0, le=10**9, description="How many of the newest to skip.")]


class Page(BaseModel, Generic[T]):
    """Some items, newest first."""

    items: list[T]
    total: int = Field(description="The items on all pages.")


def newest(oldest_first: Reversible[Any], offset: int, limit: int) -> list[Any]:
    """One page's items."""
    return list(islice(reversed(oldest_first), offset, offset + limit))
