"""What `inputs`, `dims` and `gradients` say about the arguments of a function."""

from __future__ import annotations

import inspect
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Union

from lockstep.checking.frameworks import type_name
from lockstep.checking.specs import Spec, read_spec
from lockstep.dtypes import DTYPE_SOURCES
from lockstep.references import Tensor

if TYPE_CHECKING:
    from lockstep._native import RawDim

Dims = Mapping[str, Union[int, Iterable[int]]]

DIFFERENTIABLE = ("f32", "f16", "bf16")
_MOST_EXTENT = 2**31 - 1
_MOST_LISTED = 1 << 20


@dataclass
class Dim:
    name: str
    values: Sequence[int]
    """In rising order."""
    example: int = 0
    """Its value in the example tensors, if it comes from them."""

    def raw(self) -> RawDim:
        values = self.values
        if isinstance(values, range):
            return len(values), values.start, values.step, None, self.example
        return len(values), 0, 0, tuple(values), self.example


def _values(name: str, given: int | Iterable[int]) -> Sequence[int]:
    hint = f"write, for one, dims={{{name!r}: range(8, 4097, 8)}} or dims={{{name!r}: [64, 128]}}"
    values: Sequence[int]
    if isinstance(given, range):
        values = given if given.step > 0 else given[::-1]
    else:
        try:
            items = given if isinstance(given, Iterable) else [given]
            values = sorted({operator.index(x) for x, _ in zip(items, range(_MOST_LISTED))})
        except TypeError:
            raise TypeError(f"dims[{name!r}] must hold integers; {hint}") from None
    if not values or values[0] < 0 or values[-1] > _MOST_EXTENT:
        raise ValueError(f"dims[{name!r}] needs some values, all from 0 to {_MOST_EXTENT}; {hint}")
    return values


def is_tensor(value: object) -> bool:
    return hasattr(value, "shape") and hasattr(value, "dtype") and hasattr(value, "__dlpack__")


def _spec_of_example(tensor: Any, examples: dict[str, int]) -> Spec:
    """Equal extents stay equal, and an extent of 1 stays 1."""
    kind = type_name(tensor)
    if kind not in DTYPE_SOURCES:
        raise ValueError(f"an example has type {kind}; use one of {', '.join(DTYPE_SOURCES)}")
    examples.update((f"n{extent}", extent) for extent in tensor.shape if extent > 1)
    extents = (f"n{extent}" if extent > 1 else str(extent) for extent in tensor.shape)
    return read_spec(f"{kind}[{', '.join(extents)}]")


def _parameter_names(function: object, count: int) -> list[str]:
    try:
        parameters = inspect.signature(getattr(function, "forward", function)).parameters  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return [f"x{place}" for place in range(count)]
    names = [p.name for p in parameters.values() if p.kind <= p.POSITIONAL_OR_KEYWORD]
    return [names[place] if place < len(names) else f"x{place}" for place in range(count)]


class Signature:
    def __init__(self, inputs: Sequence[object], dims: Dims | None, named_by: object) -> None:
        if not isinstance(inputs, (list, tuple)):
            raise TypeError('`inputs` must be a list, such as ["f32[rows, d]", "f32[d]"]')
        if dims is not None and not isinstance(dims, Mapping):
            raise TypeError('`dims` must be a dict, such as {"d": range(8, 4097, 8)}')
        self.arguments = list(inputs)
        self.argument_names = _parameter_names(named_by, len(inputs))
        self.places = [i for i, x in enumerate(inputs) if isinstance(x, str) or is_tensor(x)]
        """Those of the tensors among the arguments. Any other is passed as it is."""
        if not self.places:
            raise ValueError('`inputs` has no tensor; write a spec such as "f32[n]" for each')
        examples: dict[str, int] = {}
        self.specs = [
            read_spec(x) if isinstance(x, str) else _spec_of_example(x, examples)
            for x in (inputs[place] for place in self.places)
        ]
        self.names = [self.argument_names[place] for place in self.places]
        self.dims = self._dims(dims or {}, examples)

    def _dims(self, limits: Dims, examples: Mapping[str, int]) -> list[Dim]:
        names = list(dict.fromkeys(name for spec in self.specs for name in spec.shape.names))
        in_ranges = [name for spec in self.specs if spec.range for name in spec.range.names]
        for name in [*limits, *in_ranges]:
            if name not in names:
                known = f"their extents are named {', '.join(names)}" if names else "none is named"
                raise ValueError(f"no input has an extent {name!r}; {known}")
        dims = []
        for name in names:
            values = _values(name, limits.get(name, range(1, _MOST_EXTENT)))
            example = examples.get(name, 0)
            dims.append(Dim(name, values, example if example in values else 0))
        return dims

    def named(self, sizes: Sequence[int]) -> dict[str, int]:
        return {dim.name: size for dim, size in zip(self.dims, sizes)}

    def tensors_at(self, sizes: Sequence[int]) -> list[Tensor]:
        named = self.named(sizes)
        return [spec.tensor_at(named) for spec in self.specs]

    def of_tensors(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """The function with its other arguments filled in."""
        if len(self.places) == len(self.arguments):
            return function

        def with_all_arguments(*tensors: Any) -> Any:
            given = dict(zip(self.places, tensors))
            return function(*(given.get(i, x) for i, x in enumerate(self.arguments)))

        return with_all_arguments

    def varied(self, gradients: bool | Sequence[int]) -> list[int]:
        """The tensors whose gradients are checked, by their place among the tensors."""
        floats = [p for p, spec in zip(self.places, self.specs) if spec.type in DIFFERENTIABLE]
        if isinstance(gradients, bool):
            if gradients and not floats:
                raise ValueError("gradients=True needs an input of type f32, f16 or bf16")
            gradients = floats if gradients else []
        if not isinstance(gradients, (list, tuple, range)) or any(
            p not in floats for p in gradients
        ):
            raise ValueError(f"`gradients` must be True, False, or some of the places {floats}")
        return sorted({self.places.index(place) for place in gradients})
