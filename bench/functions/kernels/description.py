"""What describes a kernel and its bugs."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

TYPES = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}
NARROW = ("f16", "bf16")

Sizes = Mapping[str, int]
Edit = Callable[[Tensor], Tensor]


class Candidate:
    """A simulated GPU kernel, with the named bug or with none. Each instance has its own caches."""

    def __init__(self, bug: str | None = None) -> None:
        self.bug = bug
        self.cache: dict[object, Tensor] = {}

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Sequence[Tensor]]:
        """The output, and what to save for the backward pass."""
        raise NotImplementedError

    def backward(self, dy: Tensor, *saved: Tensor) -> Sequence[Tensor | None]:
        """A gradient for each input."""
        raise NotImplementedError

    def __call__(self, *inputs: Tensor) -> Tensor:
        return Launch.apply(self, *inputs)


class Launch(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(ctx: Any, candidate: Candidate, *inputs: Tensor) -> Tensor:
        y, saved = candidate.forward(*inputs)
        ctx.candidate = candidate
        ctx.save_for_backward(*saved)
        return y

    @staticmethod
    def backward(ctx: Any, dy: Tensor) -> tuple[Tensor | None, ...]:
        return (None, *ctx.candidate.backward(dy, *ctx.saved_tensors))


@dataclass(frozen=True)
class Bug:
    """A bug, and a witness: an input on which it is clearly wrong.

    The witness is random data of these `sizes`, changed by `edits`. Their keys are the reference's
    parameters, and "dy" for the output's gradient. A call of the sizes in `after` comes first, and
    its buffers are refilled for the witness where they fit.
    """

    name: str
    what: str
    sizes: Sizes
    edits: Mapping[str, Edit] = field(default_factory=dict)
    after: Sizes | None = None
    types: Sequence[str] = tuple(TYPES)
    backward: bool = False  # the forward pass is right


@dataclass(frozen=True)
class Kernel:
    name: str
    candidate: type[Candidate]
    reference: Callable[..., Tensor]
    inputs: Sequence[str]  # specs, with {t} for the float type under test
    typical: Sequence[Sizes]  # five shapes that a unit test would have
    bugs: Sequence[Bug]
    dims: Mapping[str, Sequence[int]] = field(default_factory=dict)
    gradients: bool = True
    writes: Sequence[int] = ()  # the inputs that it is meant to change

    def specs(self, float_type: str) -> list[str]:
        return [spec.format(t=float_type) for spec in self.inputs]


def shapes(names: str, *rows: Sequence[int]) -> list[Sizes]:
    return [dict(zip(names.split(), row)) for row in rows]
