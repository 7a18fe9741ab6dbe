"""What a report calls the tensors of a call."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from lockstep.checking.graphs import Sized
from lockstep.references.nesting import has_key, subscripts


@dataclass(frozen=True)
class Names:
    arguments: Sequence[str]
    sized: Sized
    varied: Sequence[int]

    def _returned(self) -> int:
        return len(self.sized.body.results) - len(self.sized.written)

    def of_input(self, place: int) -> str:
        """The name of an argument or, after them, of a cotangent. It is an identifier."""
        if place < len(self.arguments):
            return self.arguments[place]
        differentiable = self.sized.differentiable
        suffix = differentiable[place - len(self.arguments)] if len(differentiable) > 1 else ""
        return f"grad_output{suffix}"

    def of_output(self, place: int) -> str:
        results = self.sized.body.results
        if place >= len(results):
            return f"the gradient of {self.arguments[self.varied[place - len(results)]]}"
        written = results[place].written_input
        if written is not None:
            return f"{self.arguments[written]} after the call"
        if has_key(results[place].place):
            return f"result{subscripts(results[place].place)}"
        return f"result {place}" if self._returned() > 1 else "the result"
