"""Checks that each bug of the benchmark is real, and that each sound kernel is right.

A result's error is its greatest distance from the reference in float64, over the greatest value of
that. It is right within a limit: LIMITS, or twice the error of the reference in the kernel's own
type if that is more. It is clearly wrong at four times the limit.
"""

from __future__ import annotations

import inspect
import math
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from calls import copies, random_dy, random_inputs, results
from kernels import KERNELS, edits
from kernels.description import TYPES, Bug, Kernel
from torch import Tensor

LIMITS = {"f32": 2e-5, "f16": 2**-9, "bf16": 2**-6}
CLEARLY = 4


class InFloat64(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
    """Keeps a reference's x.float() from narrowing."""

    def __torch_function__(
        self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        return (Tensor.double if func is Tensor.float else func)(*args, **(kwargs or {}))


def widened(x: Tensor) -> Tensor:
    return x.to(torch.float64 if x.is_floating_point() else x.dtype, copy=True)


def error(got: Tensor, exact: Tensor) -> float:
    if got.shape != exact.shape:
        return math.inf
    exact = exact.double()
    distance = float((got.double() - exact).masked_fill(got == exact, 0).abs().max())
    size = float(exact.nan_to_num(0, 0, 0).abs().max())
    return math.inf if math.isnan(distance) else distance / (size or 1)


def excesses(
    kernel: Kernel,
    float_type: str,
    candidate: Callable[..., Tensor],
    inputs: Sequence[Tensor],
    dy: Tensor | None,
) -> list[float]:
    """Error over limit for the output, the gradients, and the inputs as the call leaves them."""
    wide, own = [widened(x) for x in inputs], copies(inputs)
    with InFloat64():
        exact = results(kernel.reference, wide, None if dy is None else dy.double()) + wide
    eager = results(kernel.reference, own, dy) + own
    got = results(candidate, inputs, dy) + list(inputs)
    limits = [max(LIMITS[float_type], 2 * error(*pair)) for pair in zip(eager, exact)]
    if math.inf in limits:
        raise ValueError(f"{kernel.name} {float_type}: the reference itself fails on this input")
    return [
        error(mine, right) / limit if mine.dtype == theirs.dtype else math.inf
        for mine, theirs, right, limit in zip(got, eager, exact, limits)
    ]


def on_witness(kernel: Kernel, float_type: str, bug: Bug, planted: bool) -> list[float]:
    torch.manual_seed(0)
    candidate = kernel.candidate(bug.name if planted else None)
    names = inspect.signature(kernel.reference).parameters
    inputs = [
        bug.edits.get(name, torch.clone)(x)
        for name, x in zip(names, random_inputs(kernel, float_type, bug.sizes))
    ]
    if bug.after:
        earlier = random_inputs(kernel, float_type, bug.after)
        results(candidate, earlier, random_dy(kernel, earlier))
        inputs = [old.copy_(x) if old.shape == x.shape else x for old, x in zip(earlier, inputs)]
    dy = random_dy(kernel, inputs)
    if "dy" in bug.edits:
        dy = bug.edits["dy"](dy)
    return excesses(kernel, float_type, candidate, inputs, dy)


def scattered(x: Tensor) -> Tensor:
    """The same values, with the axes' order in memory reversed, an offset and gaps."""
    axes = list(reversed(range(x.ndim)))
    return edits.offset(torch.stack([x.permute(axes)] * 2, -1))[..., 0].permute(axes)


def on_odd_layout(kernel: Kernel, float_type: str) -> list[float]:
    torch.manual_seed(0)
    inputs = [scattered(x) for x in random_inputs(kernel, float_type, kernel.typical[-1])]
    dy = random_dy(kernel, inputs)
    dy = None if dy is None else scattered(dy)
    return excesses(kernel, float_type, kernel.candidate(), inputs, dy)


def complaints(kernel: Kernel) -> Iterator[str]:
    for float_type in TYPES:
        if (worst := max(on_odd_layout(kernel, float_type))) > 1:
            yield f"{float_type}: the sound kernel is at {worst:.2g} times the limit"
    for bug in kernel.bugs:
        if any(bug.sizes[name] not in allowed for name, allowed in kernel.dims.items()):
            yield f"{bug.name}: the witness is outside the kernel's dims"
        for float_type in bug.types:
            where = f"{float_type} {bug.name}"
            if (worst := max(on_witness(kernel, float_type, bug, planted=False))) > 1:
                yield f"{where}: the sound kernel is at {worst:.2g} times the limit"
            found = on_witness(kernel, float_type, bug, planted=True)
            if max(found) < CLEARLY:
                yield f"{where}: the bug is at only {max(found):.2g} times the limit"
            if bug.backward and found[0] > 1:
                yield f"{where}: the forward pass is wrong too"


def main() -> int:
    torch.set_num_threads(1)
    torch.use_deterministic_algorithms(True)  # so that torch.empty gives NaN
    lines = [f"{name} {line}" for name, kernel in KERNELS.items() for line in complaints(kernel)]
    witnesses = sum(len(bug.types) for kernel in KERNELS.values() for bug in kernel.bugs)
    print(*lines, f"{witnesses} witnesses, {len(lines)} complaints", sep="\n")
    return 1 if lines else 0


if __name__ == "__main__":
    sys.exit(main())
