"""What a call can do wrong, other than give wrong cells."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from lockstep.checking.frameworks import type_name
from lockstep.references import Result, Tensor
from lockstep.references.nesting import has_key, leaves, subscripts

# The kinds whose code to paste needs more than one plain call.
OVERWRITES_RESULT = "overwrites result"
LONE_GRADIENT = "lone gradient"
SHARED_STATE = "shared state"


class Fault(Exception):
    """Its arguments are the fault's kind and its message."""


def in_order(returned: object, wanted: Sequence[Result]) -> list[Any]:
    """The returned tensors: by their keys if both sides have any, and else as they come."""
    got = dict(leaves(returned))
    places = [result.place for result in wanted if result.written_input is None]
    if any(map(has_key, got)) and any(map(has_key, places)):
        if set(got) != set(places):
            theirs, ours = (", ".join(map(subscripts, each)) for each in (got, places))
            raise Fault("wrong keys", f"its results are {theirs}, and the reference's {ours}")
        return [got[place] for place in places]
    if len(got) != len(places):
        raise Fault(
            "wrong count", f"it returns {len(got)} tensors, and the reference {len(places)}"
        )
    return list(got.values())


def check_result(name: str, result: Any, wanted: Tensor) -> None:
    if not hasattr(result, "dtype"):
        raise Fault("no tensor", f"{name} is of type {type(result).__name__}, and no tensor")
    got = Tensor(type_name(result), tuple(result.shape))
    if got != wanted:
        raise Fault(
            "wrong shape" if got.type == wanted.type else "wrong type",
            f"{name} is {got.type}{list(got.shape)}, but should be "
            f"{wanted.type}{list(wanted.shape)}",
        )
