"""The parts of the script that shows a finding; lockstep.reproducer puts them together.

A built-in adapter's `_idiom` writes the call as a user of its runtime would.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Optional

from lockstep import Array, Graph, Node, Options
from lockstep.scripts.literals import Literals


@dataclass
class Input:
    variable: str
    cells: Array
    placing: str
    """An expression that lays out the array `x`, as lockstep.layout gives it."""


@dataclass
class FailingCall:
    graph: Graph
    options: Options
    source: str
    """The adapter's, which defines `run`."""
    inputs: list[Input]
    literals: Literals

    @property
    def arguments(self) -> str:
        return ", ".join(each.variable for each in self.inputs)


@dataclass
class Draft:
    """A script up to its call."""

    lines: list[str]
    call: str
    """An expression for the list of results."""
    reading: Callable[[Node], list[str]]
    """The statements that make a NumPy array of `got`, which is that output's result."""
    imports: list[str] = field(default_factory=list)
    """Only those that the script uses are kept."""
    widens_bf16: bool = False
    """Whether the reading makes f32 of it."""


Idiom = Callable[[FailingCall], Optional[Draft]]
"""Returns None for a call that only the adapter's own source can make."""
