"""The tensors that a function returns, in whatever tuples, lists and dicts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

Place = tuple[object, ...]
"""The keys and the indices that lead to a tensor."""


def leaves(value: object, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    if isinstance(value, (Mapping, tuple, list)):
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from leaves(item, (*place, key))
    elif value is not None:
        yield place, value


def has_key(place: Place) -> bool:
    return any(not isinstance(step, int) for step in place)


def subscripts(place: Place) -> str:
    return "".join(f"[{step!r}]" for step in place)
