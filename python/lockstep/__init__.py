"""`check`, which docs/python.md describes, and what an adapter of docs/adapters.md is given."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import numpy.typing as npt

from lockstep.dtypes import dtype_of
from lockstep.errors import Mismatch, NotJudged, Untraceable

if TYPE_CHECKING:
    from lockstep.checking.api import Report, check, load
else:

    def __getattr__(name: str) -> Any:
        """An adapter's process has no use for `check`, and may lack its extension."""
        if name not in __all__:
            raise AttributeError(f"module 'lockstep' has no attribute {name!r}")
        return getattr(importlib.import_module("lockstep.checking.api"), name)


__all__ = [
    "Array",
    "Declined",
    "Graph",
    "Mismatch",
    "Node",
    "NotJudged",
    "Options",
    "Report",
    "Runner",
    "Switch",
    "Untraceable",
    "check",
    "load",
]

Array = npt.NDArray[Any]
Options = dict[str, str]
Runner = Callable[..., Sequence[Any]]


class Declined(Exception):
    """The runtime is not meant to take this case, so it is not judged."""


@dataclass(frozen=True)
class Switch:
    """A stage, a pass or a setting that the runtime can do without."""

    name: str
    how: str = ""
    """How a user of the runtime switches it off, for the report."""
    parts: Sequence[Switch] = ()
    """The finer switches within a stage, the likeliest culprit first."""
    environment: str = ""
    """NAME=VALUE, if the runtime's process must start with that to have it off."""


@dataclass
class Node:
    """One statement of a case."""

    name: str
    op: str
    shape: tuple[int, ...]
    parents: list[Node]
    attrs: dict[str, Any]
    """As written: integers, tuples of them, words as np.float32, and a `type` by its name.

    One that is left out is missing.
    """
    value: Array | None = None
    """The cells of a const."""
    type: str = "f32"
    """The element type, as a case names it."""
    spelling: str = ""
    """The word after `as=`. An adapter may ignore it."""

    @property
    def dtype(self) -> np.dtype[Any]:
        """That of its arrays: NumPy's own, or one of ml_dtypes for bf16 and the 8-bit floats."""
        return dtype_of(self.type)


@dataclass
class Graph:
    """A well-formed graph, parents first. Broadcasts are left to the runtime."""

    nodes: list[Node]
    inputs: list[Node]
    """The input and the params, in the order that a runner gets them."""
    outputs: list[Node]
    threads: int
    inplace: bool
    """Whether the case asks for in-place ops, where the runtime has them."""
    onnx: bytes
    """The same graph as a model, if the adapter sets ONNX."""
    dynamic: str = "none"
    """The extents of the inputs that a compiler is not to be told: "none", "batch" or "all"."""
    off: frozenset[str] = frozenset()
    """The names of the switches to run it without. A stage does not bring its parts' names."""
