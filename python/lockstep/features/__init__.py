"""Asking an adapter what its runtime made of a graph. Each module here knows one runtime."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable

_MOST_SHARE = 1 / 8


class Feedback:
    """Skips graphs as needed to keep the features to a small share of the process's time."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._spent = 0.0

    def collect(self, features: Callable[[], Iterable[str]]) -> bytes:
        """A line for each."""
        asked = time.monotonic()
        if self._spent > _MOST_SHARE * (asked - self._started):
            return b""
        try:
            given = features()
            names = None if given is None or isinstance(given, str) else set(given)
        finally:
            self._spent += time.monotonic() - asked
        if names is None or not all(isinstance(name, str) for name in names):
            raise TypeError("its features() must return a list of names")
        return "\n".join(" ".join(name.split()) for name in names).encode(errors="replace")
