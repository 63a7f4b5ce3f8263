"""Calls and values as bytes, in MessagePack. Decoding builds data and registered records only.

Besides MessagePack's own types, these survive the round trip: tuples, NumPy arrays and scalars,
SciPy CSR arrays, polars frames, records, references and calls.
"""

import dataclasses
import hashlib
import io
from collections.abc import Callable
from enum import IntEnum
from typing import Any

import msgpack
import numpy as np
import polars as pl
from scipy import sparse

from termsieve.compute.tasks import Call, Ref, find, name_of
from termsieve.settings import Settings

Resolve = Callable[[str, Callable[[], Any] | None], Ref[Any]]
"""Given a reference's key and what makes its value (None if it is stored), the reference to use."""


class _Kind(IntEnum):
    TUPLE, ARRAY, CSR, FRAME, RECORD, CALL, STORED, DERIVED = range(8)


def digest(data: bytes) -> str:
    """The content hash that names blobs and calls."""
    return hashlib.sha256(data).hexdigest()


def encode(value: Any, stored: dict[str, Ref[Any]] | None = None) -> bytes:
    """Encode `value`, and add to `stored`, by digest, each `Ref.of` that it mentions."""

    def extend(kind: _Kind, parts: Any) -> msgpack.ExtType:
        return msgpack.ExtType(kind, encode(parts, stored))

    def convert(item: Any) -> Any:
        match item:
            case np.ndarray() if not item.dtype.hasobject:
                return extend(_Kind.ARRAY, [item.dtype.str, list(item.shape), item.tobytes()])
            case np.generic():
                return item.item()
            case tuple() if type(item) is tuple:
                return extend(_Kind.TUPLE, list(item))
            case Call():
                return extend(_Kind.CALL, [name_of(item.function), list(item.args)])
            case Ref() if item.recipe:
                if item.encoded is None:  # every generation sends the same chain of recipes
                    inner: dict[str, Ref[Any]] = {}
                    item.encoded = encode(item.recipe, inner), inner
                if stored is not None:
                    stored.update(item.encoded[1])
                return msgpack.ExtType(_Kind.DERIVED, item.encoded[0])
            case Ref():
                item.digest = item.digest or digest(encode(item.value))
                if stored is not None:
                    stored[item.digest] = item
                return extend(_Kind.STORED, item.digest)
            case sparse.csr_array():
                return extend(_Kind.CSR, [item.data, item.indices, item.indptr, list(item.shape)])
            case pl.DataFrame():
                # The oldest level writes plain strings; views would drag a slice's parent along.
                stream = item.rechunk().write_ipc_stream(None, compat_level=pl.CompatLevel.oldest())
                return msgpack.ExtType(_Kind.FRAME, stream.getvalue())
            case Settings():
                return extend(_Kind.RECORD, [name_of(type(item)), dict(item)])
            case _ if dataclasses.is_dataclass(item):
                fields = {f.name: getattr(item, f.name) for f in dataclasses.fields(item)}
                return extend(_Kind.RECORD, [name_of(type(item)), fields])
        raise TypeError(f"a {type(item).__name__} cannot be sent to a task or returned by one")

    packer = msgpack.Packer(default=convert, strict_types=True, buf_size=1024)
    return bytes(packer.pack(value))


def decode(data: bytes, resolve: Resolve | None = None) -> Any:
    """The inverse of `encode`. Arrays come back writable."""

    def restore(kind: int, payload: bytes) -> Any:
        if kind == _Kind.FRAME:
            return pl.read_ipc_stream(io.BytesIO(payload))
        if kind == _Kind.DERIVED and resolve:  # a cached value's recipe is never decoded
            return resolve(digest(payload), lambda: decode(payload, resolve)())
        parts = decode(payload, resolve)
        match kind:
            case _Kind.TUPLE:
                return tuple(parts)
            case _Kind.ARRAY:
                return np.frombuffer(parts[2], parts[0]).reshape(parts[1]).copy()
            case _Kind.CSR:
                return sparse.csr_array(tuple(parts[:3]), shape=tuple(parts[3]))
            case _Kind.RECORD:
                return find(parts[0])(**parts[1])
            case _Kind.CALL:
                return Call(find(parts[0]), tuple(parts[1]))
            case _Kind.STORED if resolve:
                return resolve(parts, None)
        raise ValueError(f"cannot decode a value of kind {kind} here")

    return msgpack.unpackb(data, ext_hook=restore, strict_map_key=False)
