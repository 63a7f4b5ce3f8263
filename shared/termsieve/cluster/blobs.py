"""Byte strings of any size in a job's hash. One Redis value holds 512 MB at most."""

from typing import Any

from redis.exceptions import OutOfMemoryError

from termsieve.cluster import keys

CHUNK = 8 * 1024**2  # small enough that moving one does not hold up other clients


class MissingBlobError(Exception):
    """Redis has lost the blob, or a part of it."""


def put_blob(client: Any, job: str, name: str, data: bytes) -> None:
    """Store `data`. The number of chunks goes last, so that half a blob reads as missing."""
    chunks = [memoryview(data)[start : start + CHUNK] for start in range(0, len(data), CHUNK)]
    fields = [(f"blob:{name}:{number}", chunk) for number, chunk in enumerate(chunks)]
    key = keys.work(job)
    try:
        for field, value in [*fields, (f"blob:{name}", len(chunks))]:
            client.pipeline(False).hset(key, field, value).expire(key, keys.LIFETIME).execute()
    except OutOfMemoryError:
        client.hdel(key, *dict(fields))  # half a blob would keep Redis full for the other jobs
        raise


def get_blob(client: Any, job: str, name: str) -> bytes:
    """The bytes stored under `name`."""

    def read(field: str) -> bytes:
        if (value := client.hget(keys.work(job), field)) is None:
            raise MissingBlobError(name)
        return value

    return b"".join(read(f"blob:{name}:{number}") for number in range(int(read(f"blob:{name}"))))


def delete_blob(client: Any, job: str, name: str) -> None:
    """Remove a blob, if it is there."""
    chunks = range(int(client.hget(keys.work(job), f"blob:{name}") or 0))
    client.hdel(keys.work(job), f"blob:{name}", *(f"blob:{name}:{number}" for number in chunks))
