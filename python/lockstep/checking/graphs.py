"""The reference as the text of a case, at the sizes that the harness asks for."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from lockstep.checking.signature import DIFFERENTIABLE, Signature
from lockstep.errors import Untraceable
from lockstep.references import Body, Reference, Tensor, UnfitShapes

_MOST_CELLS = 1 << 29


@dataclass(frozen=True)
class Sized:
    """The reference at one choice of sizes."""

    inputs: list[Tensor]
    body: Body

    @property
    def written(self) -> list[int]:
        return [r.written_input for r in self.body.results if r.written_input is not None]

    @property
    def differentiable(self) -> list[int]:
        """The places of the results that get a cotangent."""
        return [i for i, r in enumerate(self.body.results) if r.tensor.type in DIFFERENTIABLE]


def _source(name: str, op: str, tensor: Tensor, ends: tuple[float, float] | None = None) -> str:
    limits = f" range=[{ends[0]!r},{ends[1]!r}]" if ends else ""
    return f"{name} = {op} {tensor.type}{list(tensor.shape)}{limits} iota"


class Graphs:
    def __init__(self, reference: Reference, signature: Signature, varied: Sequence[int]) -> None:
        self._reference = reference
        self._signature = signature
        self._varied = varied
        self._last: tuple[tuple[int, ...], Sized] | None = None
        self.first_refusal = ""
        self.first_cause: BaseException | None = None
        self.refusals = 0
        self.has_parameters = False

    @property
    def takes_none(self) -> bool:
        return self._last is None

    def sized(self, sizes: tuple[int, ...]) -> Sized:
        """Raises UnfitShapes."""
        if self._last and self._last[0] == sizes:
            return self._last[1]
        named = self._signature.named(sizes)
        try:
            inputs = self._signature.tensors_at(sizes)
            ranges = [spec.range_at(named) for spec in self._signature.specs]
        except ZeroDivisionError:
            raise UnfitShapes("a spec divides by 0") from None
        if any(n < 0 for x in inputs for n in x.shape) or any(r and r[0] > r[1] for r in ranges):
            raise UnfitShapes("a spec has an extent below 0, or an empty range")
        if any(math.prod(x.shape) > _MOST_CELLS for x in inputs):
            raise UnfitShapes(f"an input has more than {_MOST_CELLS:,} cells")
        body = self._reference.body(inputs)
        self.has_parameters |= body.has_parameters
        if not body.results:
            raise ValueError("the reference returns no tensor and writes to none")
        self._last = sizes, Sized(inputs, body)
        return self._last[1]

    def takes(self, sizes: tuple[int, ...]) -> bool:
        try:
            self.sized(sizes)
        except UnfitShapes as refusal:
            where = ", ".join(f"{name}={n}" for name, n in self._signature.named(sizes).items())
            if not self.refusals:
                self.first_refusal = f"{where}: {refusal}".lstrip(": ")
                self.first_cause = refusal.__cause__
            self.refusals += 1
            return False
        return True

    def pin_examples(self) -> None:
        """Fixes each extent of the example tensors that cannot vary, as a module's width."""
        dims = self._signature.dims
        sizes = [dim.example or dim.values[0] for dim in dims]
        for place, dim in enumerate(dims):
            others = [size for size in (2 * dim.example, dim.example + 1) if size in dim.values]
            varied = ((*sizes[:place], size, *sizes[place + 1 :]) for size in others)
            if dim.example and others and not any(map(self.takes, varied)):
                dim.values = [dim.example]
        self.refusals = 0

    def text(self, sizes: tuple[int, ...], has_gradients: bool) -> str:
        sized = self.sized(sizes)
        named = self._signature.named(sizes)
        lines = ["lockstep 6" if has_gradients else "lockstep 5"]
        for i, (spec, tensor) in enumerate(zip(self._signature.specs, sized.inputs)):
            lines.append(_source(f"x{i}", "param" if i else "input", tensor, spec.range_at(named)))
        lines.append(sized.body.statements)
        outputs = [result.node for result in sized.body.results]
        if has_gradients:
            if sized.body.no_gradients:
                raise Untraceable(sized.body.no_gradients)
            places = sized.differentiable
            if not places:
                raise ValueError("`gradients` needs a result of type f32, f16 or bf16")
            lines += [_source(f"dy{i}", "param", sized.body.results[i].tensor) for i in places]
            pairs = " ".join(f"{outputs[i]} dy{i}" for i in places)
            lines += [f"dx{i} = gradient x{i} {pairs}" for i in self._varied]
            outputs += [f"dx{i}" for i in self._varied]
        return "\n".join([*lines, f"output {' '.join(outputs)}", ""])
