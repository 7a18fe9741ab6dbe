"""A reference says what a function should compute, as a graph for any shapes of its inputs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from lockstep.references.nesting import Place


@dataclass(frozen=True)
class Tensor:
    """A tensor without its cells."""

    type: str
    """The element type, as a case names it."""
    shape: tuple[int, ...]


@dataclass(frozen=True)
class Result:
    """A tensor that the function returns, or an input after the function has written to it."""

    node: str
    tensor: Tensor
    written_input: int | None = None
    place: Place = ()
    """Where it stands in what is returned."""
    is_double: bool = False
    """It is a float64, which the graph holds as an F32."""


@dataclass(frozen=True)
class Body:
    """The part of a case that follows its inputs, which are named `x0`, `x1` and so on."""

    statements: str
    """Consts and ops, a line each. Every name starts with `n`."""
    results: tuple[Result, ...]
    """The returned tensors in order, and then the inputs that are written."""
    no_gradients: str | None = None
    """A message for Untraceable, if the graph's gradients are not the reference's."""
    has_parameters: bool = False
    """The function reads tensors that require gradients, but are not among its inputs."""


class UnfitShapes(Exception):
    """The reference does not take inputs of these shapes, though it may take others."""


class Reference(Protocol):
    def body(self, inputs: Sequence[Tensor]) -> Body:
        """Raises UnfitShapes, or lockstep.Untraceable if no shapes would do."""

    def run(self, *inputs: Any) -> Any:
        """Runs the reference as its author would."""
