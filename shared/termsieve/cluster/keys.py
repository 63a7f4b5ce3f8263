"""Everything that termsieve keeps in Redis. Names hold ids and hashes, never a user's text."""

import hashlib
from functools import cache

from termsieve.versions import engine

#: Seconds for which a job's keys outlive the last sign of its process.
LIFETIME = 600

#: A hash of the workers' time that each running job has been using.
SHARES = "termsieve:shares"

#: Written by the coordinator, to learn whether Redis still takes writes.
PROBE = "termsieve:probe"


@cache
def queue() -> str:
    """This version's Celery queue. Its workers also subscribe to a channel of this name."""
    return f"termsieve:queue:{hashlib.sha256(engine().encode()).hexdigest()[:16]}"


def worker(name: str) -> str:
    """A worker's description, which expires, and a channel to which only it subscribes."""
    return f"termsieve:worker:{name}"


def work(job: str) -> str:
    """A hash of a job's `task:`, `claim:` and `blob:` fields. Deleting it withdraws them all."""
    return f"termsieve:job:{job}:work"


def replies(job: str) -> str:
    """The list onto which workers push a job's results."""
    return f"termsieve:job:{job}:replies"


def status(job: str) -> str:
    """A job's latest progress, as JSON."""
    return f"termsieve:job:{job}:status"


def points(job: str) -> str:
    """The list of a job's points, one per generation, as JSON."""
    return f"termsieve:job:{job}:points"
