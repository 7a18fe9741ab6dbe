"""Calls that a hand-written backward pass in PyTorch meets in training, but seldom in a test."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lockstep.checking.faults import LONE_GRADIENT, SHARED_STATE, Fault
from lockstep.checking.frameworks import Function, Torch, packed

_ONE_IN = 16


@dataclass(frozen=True)
class Backward:
    """A call with gradients, which writes to no input."""

    framework: Torch
    function: Function
    tensors: Sequence[Any]
    varied: Sequence[int]
    cotangents: Mapping[int, Any]

    def gradients(self, varied: Sequence[int], function: Function | None = None) -> list[Any]:
        tensors = [tensor.detach() for tensor in self.tensors]
        found = self.framework.backward(
            function or self.function, tensors, varied, [], self.cotangents
        )
        return found[-len(varied) :]


def _check_alone(call: Backward, usual: Sequence[Any], name_of: Callable[[int], str]) -> None:
    """The other inputs are frozen. Another kernel may then run, so only a lost gradient counts."""
    for place, together in zip(call.varied, usual):
        [alone] = call.gradients([place])
        is_clear = together.count_nonzero() > max(1, together.numel() // 2)
        if is_clear and together.abs().max() > 0.5 and not alone.any():
            message = f"{name_of(place)} gets no gradient when it alone requires one"
            raise Fault(LONE_GRADIENT, message)


def _check_second_call(call: Backward, name_of: Callable[[int], str]) -> None:
    def twice(*tensors: Any) -> list[Any]:
        results = call.function(*tensors)
        kept = [result.clone() for result in results]
        call.function(*(reversed_like(tensor) for tensor in tensors))
        return kept

    def reversed_like(tensor: Any) -> Any:
        if not tensor.is_floating_point() or tensor.element_size() == 1:
            return tensor
        other = tensor.detach().flip(list(range(tensor.ndim)))
        return other.requires_grad_(tensor.requires_grad)

    def words(function: Function | None) -> list[bytes]:
        return [packed(gradient) for gradient in call.gradients(call.varied, function)]

    def cloned(*tensors: Any) -> list[Any]:
        return [result.clone() for result in call.function(*tensors)]

    # A kernel with atomics differs from itself, and then says nothing.
    first, second = words(cloned), words(twice)
    if first != second and all(words(cloned) == first and words(twice) == second for _ in range(4)):
        place = next(p for p, a, b in zip(call.varied, first, second) if a != b)
        raise Fault(
            SHARED_STATE,
            f"the gradient of {name_of(place)} changes if another call comes before the backward "
            "pass, so the two share what they save",
        )


def probe(call: Backward, usual: Sequence[Any], seed: int, name_of: Callable[[int], str]) -> None:
    """Makes further calls for a few seeds. `usual` are the gradients of the plain call."""
    if seed % _ONE_IN == 0 and len(call.varied) > 1:
        _check_alone(call, usual, name_of)
    if seed % _ONE_IN == 1:
        _check_second_call(call, name_of)
