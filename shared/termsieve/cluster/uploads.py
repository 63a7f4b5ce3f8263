"""The stored references of a job that Redis is believed to hold."""

import asyncio
import weakref
from typing import Any

from termsieve.cluster.blobs import delete_blob, put_blob
from termsieve.compute.codec import encode
from termsieve.compute.tasks import Ref


class Uploads:
    """Uploads each value once, and deletes it when the run has let go of it.

    Attributes:
        era: how often Redis has turned out to have lost them.
    """

    def __init__(self, client: Any, job: str) -> None:
        self.era = 0
        self._client = client
        self._job = job
        self._held: dict[str, weakref.ref[Ref[Any]]] = {}

    async def ensure(self, stored: dict[str, Ref[Any]]) -> None:
        """Upload those of `stored` that are new, and the references inside them."""
        for name, ref in stored.items():
            if name not in self._held:
                inner: dict[str, Ref[Any]] = {}
                data = await asyncio.to_thread(encode, ref.value, inner)
                await self.ensure(inner)
                await asyncio.to_thread(put_blob, self._client, self._job, name, data)
            self._held[name] = weakref.ref(ref)

    def lost(self, era: int) -> None:
        """A task sent in `era` missed a blob. The others of that era bring no news."""
        if era == self.era:
            self.era += 1
            self._held.clear()

    async def sweep(self) -> None:
        """Delete the blobs that nothing refers to any more."""
        for name in [name for name, ref in self._held.items() if ref() is None]:
            self._held.pop(name, None)
            await asyncio.to_thread(delete_blob, self._client, self._job, name)
