"""Keeps a service that hangs from slowing down every answer."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from insight_agents.errors import Unavailable

SLOW_SECONDS = 1.5
REST_SECONDS = 30.0


class Breaker:
    """After a failure that kept us waiting, fails at once for a while."""

    def __init__(self) -> None:
        self._until = 0.0
        self._reason = ""

    @contextmanager
    def guard(self) -> Iterator[None]:
        start = time.monotonic()
        if start < self._until:
            raise Unavailable(self._reason)
        try:
            yield
        except Unavailable as error:
            if (now := time.monotonic()) - start >= SLOW_SECONDS:
                self._until, self._reason = now + REST_SECONDS, str(error)
            raise
