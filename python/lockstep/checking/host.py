"""Calls the candidate or the reference for the harness, and sees what else the call did."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from lockstep import Declined
from lockstep.checking.autograd import Backward, probe
from lockstep.checking.examples import Example, Layout, example_of
from lockstep.checking.faults import OVERWRITES_RESULT, Fault, check_result, in_order
from lockstep.checking.frameworks import NumPy, Torch, packed, type_name
from lockstep.checking.graphs import Graphs, Sized
from lockstep.checking.memory import Memory
from lockstep.checking.naming import Names
from lockstep.checking.signature import Signature
from lockstep.checking.store import Store
from lockstep.dtypes import dtype_of
from lockstep.unwritten import fill_cached_blocks

if TYPE_CHECKING:
    from lockstep._native import RawExample

_MOST_MESSAGE = 400
_MOST_KEPT_BYTES = 1 << 16


@dataclass(frozen=True)
class Callee:
    function: Callable[..., Any]
    """It takes only the tensors."""
    framework: NumPy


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
    _has_raised: bool = False
    """Whether the candidate's last call did."""
    _last_results: Sequence[tuple[Any, bytes]] = ()
    """The candidate's, each with the cells that it had."""

    def graph_at(self, sizes: tuple[int, ...], has_gradients: bool) -> bytes | None:
        return self.graphs.text(sizes, has_gradients).encode() if self.graphs.takes(sizes) else None

    def names(self, sized: Sized) -> Names:
        return Names(self.signature.names, sized, self.varied)

    def call(
        self, raw: RawExample, is_of_reference: bool, fresh_byte: int
    ) -> list[bytes] | tuple[str, str]:
        sized = self.graphs.sized(raw[0])
        example = without_expanded(example_of(raw), sized.written)
        if self.store:
            self.store.note_call(example)
        if not is_of_reference:
            self._has_raised = False
        try:
            if is_of_reference and self.reference:
                return self._call_reference(self.reference, sized, example, fresh_byte)
            return self._call(self.candidate, sized, example, fresh_byte)
        except Fault as fault:
            return fault.args[0], fault.args[1]
        except Declined as refusal:
            return "", ascii(str(refusal))[1:-1]
        except Exception as error:
            if not is_of_reference:
                self.last_exception, self._has_raised = error, True
            kind = f"raises {type(error).__name__}"
            words = str(error).strip().partition("\n")[0][:_MOST_MESSAGE]
            return kind, f"it {kind}: {ascii(words)[1:-1]}".rstrip(": ")

    def _call_reference(
        self, callee: Callee, sized: Sized, example: Example, fresh_byte: int
    ) -> list[bytes]:
        """A layout that the reference refuses, as `view` does, excuses only a refusal."""
        try:
            return self._call(callee, sized, example, fresh_byte)
        except RuntimeError:
            if self._has_raised:
                raise
        plain = tuple(given._replace(layout=Layout()) for given in example.inputs)
        return self._call(callee, sized, example._replace(inputs=plain), fresh_byte)

    def _call(self, callee: Callee, sized: Sized, example: Example, fresh_byte: int) -> list[bytes]:
        framework = callee.framework
        memories = [Memory(given) for given in example.inputs]
        tensors = framework.tensors(memories)
        steps = [framework.steps(tensor) for tensor in tensors]
        if framework.name == "numpy":
            wanted = (result.tensor for result in sized.body.results)
            sizes = {math.prod(x.shape) * dtype_of(x.type).itemsize for x in wanted}
            fill_cached_blocks(sizes, fresh_byte)
        results = self._results(callee, sized, tensors, example.seed)
        cells = [packed(result) for result in results]
        for i, (tensor, memory) in enumerate(zip(tensors, memories)):
            framework.copy_back(tensor, memory)
            if not memory.is_untouched():
                self._check_writes(sized, i, memory)
            if i not in sized.written and framework.steps(tensor) != steps[i]:
                name = self.names(sized).of_input(i)
                raise Fault("changed input", f"it changes the shape or strides of its input {name}")
        if callee is self.candidate:
            self._check_last_results(list(zip(results, cells)))
        return cells

    def _check_writes(self, sized: Sized, place: int, memory: Memory) -> None:
        name = self.names(sized).of_input(place)
        if memory.has_stray_write():
            raise Fault("stray write", f"it writes outside the cells of {name}")
        if place not in sized.written:
            raise Fault("changed input", f"it changes its input {name}")

    def _check_last_results(self, results: Sequence[tuple[Any, bytes]]) -> None:
        last = self._last_results
        self._last_results = [pair for pair in results if len(pair[1]) <= _MOST_KEPT_BYTES]
        if any(packed(result) != cells for result, cells in last):
            raise Fault(
                OVERWRITES_RESULT,
                "it overwrites the result of its last call. If it is meant to, clone its results",
            )

    def _results(self, callee: Callee, sized: Sized, tensors: list[Any], seed: int) -> list[Any]:
        wanted, written = sized.body.results, sized.written
        framework, names = callee.framework, self.names(sized)

        def function(*arguments: Any) -> list[Any]:
            results = in_order(callee.function(*arguments), wanted)
            results += [arguments[i] for i in written]
            for i, result in enumerate(wanted):
                if result.is_double and hasattr(results[i], "dtype"):
                    is_double = type_name(results[i]) == "float64"
                    results[i] = framework.as_f32(results[i]) if is_double else results[i]
                results[i] = framework.as_type(results[i], result.tensor.type)
                check_result(names.of_output(i), results[i], result.tensor)
            return results

        arguments, cotangents = tensors[: len(sized.inputs)], tensors[len(sized.inputs) :]
        if not cotangents:
            return framework.forward(function, arguments)
        by_place = dict(zip(sized.differentiable, cotangents))
        results = framework.backward(function, arguments, self.varied, written, by_place)
        if isinstance(framework, Torch) and callee is self.candidate and not written:
            call = Backward(framework, function, arguments, self.varied, by_place)
            probe(call, results[len(wanted) :], seed, names.of_input)
        return results
