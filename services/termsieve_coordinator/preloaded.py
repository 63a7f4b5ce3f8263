"""Imported by the fork server alone, so that each process forked from it starts in milliseconds."""

import termsieve_coordinator.reading
import termsieve_coordinator.running  # noqa: F401
from termsieve.cluster.preload import preload

preload()
