"""What a job and a worker say to each other.

A Celery task names a bundle of calls, which waits in the job's hash. So the queue stays small,
and a withdrawn or already answered task costs a worker one look-up.
"""

import base64
import json
from enum import IntEnum
from typing import Any

import msgpack

from termsieve.cluster import keys
from termsieve.errors import InputError, LimitError, TermsieveError

TASK = "termsieve.run"

_ERRORS = (LimitError, InputError, TermsieveError)  # the most specific first


class Reply(IntEnum):
    """The kinds of reply. Each travels as `[task, kind, content]`."""

    OUTCOMES = 0  # for each call `[encoded result, seconds]` or `[None, packed error]`
    STORED = 1  # the name of a blob that holds the packed outcomes
    MISSING = 2  # Redis lacks a blob that the task needs
    FULL = 3  # Redis has no room for the outcomes


def pack(value: Any) -> bytes:
    """Plain lists, numbers, strings and bytes, as bytes."""
    return msgpack.packb(value)


def unpack(data: bytes) -> Any:
    """The inverse of `pack`."""
    return msgpack.unpackb(data)


def pack_error(error: TermsieveError) -> tuple[int, str]:
    """An error as data."""
    return next(n for n, kind in enumerate(_ERRORS) if isinstance(error, kind)), str(error)


def unpack_error(kind: int, message: str) -> TermsieveError:
    """The inverse of `pack_error`."""
    return _ERRORS[kind](message)


def celery_message(job: str, task: str) -> str:
    """A task in Celery's message protocol 2, framed as kombu's Redis transport frames it.

    `send_task` blocks the event loop and hides the bytes that it queued. With them in hand, a
    job sends many tasks in one round trip, and can ask Redis whether one is still queued.
    """
    body = base64.b64encode(json.dumps([[job, task], {}, {}]).encode()).decode()
    return json.dumps(
        {
            "body": body,
            "content-type": "application/json",
            "content-encoding": "utf-8",
            "headers": {"lang": "py", "task": TASK, "id": task},
            "properties": {
                "body_encoding": "base64",
                "delivery_tag": task,
                "delivery_info": {"exchange": "", "routing_key": keys.queue()},
            },
        }
    )
