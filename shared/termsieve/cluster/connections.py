"""Connections to Redis. They fail at once: every caller has its own way of waiting."""

from typing import Any

import redis
import redis.asyncio

# Protocol 2 spares each connection a handshake. The pool's default of 100 is below the streams'.
_OPTIONS: dict[str, Any] = {"protocol": 2, "max_connections": 10_000, "socket_connect_timeout": 2}


def connect(url: str, timeout: float = 30) -> Any:
    """A blocking client. The default timeout lets a blob's chunk cross a slow network."""
    return redis.Redis.from_url(url, socket_timeout=timeout, **_OPTIONS)


def connect_async(url: str, timeout: float = 30) -> Any:
    """A client for an event loop."""
    return redis.asyncio.Redis.from_url(url, socket_timeout=timeout, **_OPTIONS)
