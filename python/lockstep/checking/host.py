"""Calls the candidate or the reference for the harness, and sees what else the call did."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from lockstep import Declined
from lockstep.checking.examples import Example, example_of
from lockstep.checking.frameworks import NumPy, leaves, packed, type_name
from lockstep.checking.graphs import Graphs, Sized
from lockstep.checking.memory import Memory
from lockstep.checking.naming import Names
from lockstep.checking.signature import Signature
from lockstep.checking.store import Store
from lockstep.dtypes import dtype_of
from lockstep.references import Tensor
from lockstep.unwritten import fill_cached_blocks

if TYPE_CHECKING:
    from lockstep._native import RawExample

_MOST_MESSAGE = 400


@dataclass(frozen=True)
class Callee:
    function: Callable[..., Any]
    """It takes only the tensors."""
    framework: NumPy


class _Fault(Exception):
    """Its arguments are the fault's kind and its message."""


def _check_result(name: str, result: Any, wanted: Tensor) -> None:
    if not hasattr(result, "dtype"):
        raise _Fault("no tensor", f"{name} is of type {type(result).__name__}, and no tensor")
    got = Tensor(type_name(result), tuple(result.shape))
    if got != wanted:
        raise _Fault(
            "wrong shape" if got.type == wanted.type else "wrong type",
            f"{name} is {got.type}{list(got.shape)}, but should be "
            f"{wanted.type}{list(wanted.shape)}",
        )


def without_expanded(example: Example, written: Sequence[int]) -> Example:
    """An input that is written cannot have cells that share their memory."""
    inputs = list(example.inputs)
    for i in written:
        inputs[i] = inputs[i]._replace(layout=inputs[i].layout._replace(expanded=0))
    return example._replace(inputs=tuple(inputs))


@dataclass
class Host:
    candidate: Callee
    reference: Callee | None
    graphs: Graphs
    signature: Signature
    varied: Sequence[int]
    store: Store | None
    last_exception: Exception | None = None
    """The last that the candidate raised."""
    notes: list[str] = field(default_factory=list)
    """For the report of a pass."""

    def graph_at(self, sizes: tuple[int, ...], has_gradients: bool) -> bytes | None:
        return self.graphs.text(sizes, has_gradients).encode() if self.graphs.takes(sizes) else None

    def names(self, sized: Sized) -> Names:
        return Names(self.signature.names, sized, self.varied)

    def call(
        self, raw: RawExample, is_of_reference: bool, fresh_byte: int
    ) -> list[bytes] | tuple[str, str]:
        sized = self.graphs.sized(raw[0])
        example = without_expanded(example_of(raw), sized.written)
        callee = self.reference if is_of_reference and self.reference else self.candidate
        if self.store:
            self.store.note_call(example)
        memories = [Memory(given) for given in example.inputs]
        tensors = callee.framework.tensors(memories)
        if callee.framework.name == "numpy":
            wanted = (result.tensor for result in sized.body.results)
            sizes = {math.prod(x.shape) * dtype_of(x.type).itemsize for x in wanted}
            fill_cached_blocks(sizes, fresh_byte)
        try:
            results = [packed(x) for x in self._results(callee, sized, tensors)]
            for i, (tensor, memory) in enumerate(zip(tensors, memories)):
                callee.framework.copy_back(tensor, memory)
                if not memory.is_untouched():
                    self._check_writes(sized, i, memory)
        except _Fault as fault:
            return fault.args[0], fault.args[1]
        except Declined as refusal:
            return "", ascii(str(refusal))[1:-1]
        except Exception as error:
            if not is_of_reference:
                self.last_exception = error
            kind = f"raises {type(error).__name__}"
            words = str(error).strip().partition("\n")[0][:_MOST_MESSAGE]
            return kind, f"it {kind}: {ascii(words)[1:-1]}".rstrip(": ")
        return results

    def _check_writes(self, sized: Sized, place: int, memory: Memory) -> None:
        name = self.names(sized).of_input(place)
        if memory.has_stray_write():
            raise _Fault("stray write", f"it writes outside the cells of {name}")
        if place not in sized.written:
            raise _Fault("changed input", f"it changes its input {name}")

    def _results(self, callee: Callee, sized: Sized, tensors: list[Any]) -> list[Any]:
        wanted = sized.body.results
        written = sized.written

        def function(*arguments: Any) -> list[Any]:
            results = list(leaves(callee.function(*arguments)))
            if len(results) + len(written) != len(wanted):
                raise _Fault(
                    "wrong count",
                    f"it returns {len(results)} tensors, and the reference "
                    f"{len(wanted) - len(written)}",
                )
            results += [arguments[i] for i in written]
            for i, result in enumerate(wanted):
                results[i] = callee.framework.as_type(results[i], result.tensor.type)
                _check_result(self.names(sized).of_output(i), results[i], result.tensor)
            return results

        arguments, cotangents = tensors[: len(sized.inputs)], tensors[len(sized.inputs) :]
        if not cotangents:
            return callee.framework.forward(function, arguments)
        by_place = dict(zip(sized.differentiable, cotangents))
        return callee.framework.backward(function, arguments, self.varied, written, by_place)
