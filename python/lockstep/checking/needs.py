"""What a failure needs, in words."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from lockstep.checking.examples import Example, Hazard, Input
from lockstep.checking.naming import Names
from lockstep.checking.signature import Dim

if TYPE_CHECKING:
    from lockstep._native import Attempt, Finding, SizeNeed


def _of_size(name: str, size: int, need: SizeNeed) -> Iterator[str]:
    if need["is_alone"]:
        yield f"{name} = {size}"
    if need["above"]:
        yield f"{name} > {need['above']}"
    if need["not_multiple_of"]:
        yield f"{name} that is no multiple of {need['not_multiple_of']}"
    if need["multiple_of"]:
        yield f"{name} that is a multiple of {need['multiple_of']}"
    if need["is_patchy"]:
        yield f"certain values of {name}, such as {size}"


def _of_input(name: str, given: Input, hazards: int, is_plain: bool) -> Iterator[str]:
    if hazards & Hazard.strides:
        yield f"{name} with strides {list(given.strides()[0])}"
    if hazards & Hazard.offsets:
        yield f"{name} at a storage offset of {given.layout.offset}"
    if hazards & Hazard.nan:
        yield f"a NaN in {name}"
    if hazards & Hazard.inf:
        yield f"an infinity in {name}"
    if hazards & Hazard.huge:
        cells = given.array().astype(np.float32)
        yield f"a huge value in {name} ({np.abs(cells[np.isfinite(cells)]).max():.3g})"
    if not is_plain and not hazards & (Hazard.nan | Hazard.inf | Hazard.huge):
        yield f"particular values in {name}"


def expects_nan(failure: Attempt) -> bool:
    return bool(failure["cells"]) and all(math.isnan(cell[1]) for cell in failure["cells"])


def needs_of(finding: Finding, example: Example, dims: Sequence[Dim], names: Names) -> list[str]:
    needs: list[str] = []
    for dim, size, need in zip(dims, example.sizes, finding["size_needs"]):
        needs += _of_size(dim.name, size, need)
    for i, (hazards, is_plain) in enumerate(finding["input_needs"]):
        needs += _of_input(names.of_input(i), example.inputs[i], hazards, is_plain)
    has_nan = any(hazards & Hazard.nan for hazards, _ in finding["input_needs"])
    if expects_nan(finding["failure"]) and not has_nan:
        needs.append("inputs for which the reference gives NaN")
    if example.has_gradients:
        needs.append("gradients")
    if finding["earlier"]:
        needs.append("an earlier call, whose state is left behind (or else a race)")
    return needs
