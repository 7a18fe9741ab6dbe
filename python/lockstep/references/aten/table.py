"""The table of lowerings, and how one is called.

A lowering names the arguments that it wants as the op's schema does, but `x` stands for `self` and
`input`. Tensors come as nodes. It is passed over if the op is given an argument that it does not
name. It may also ask for `out`, the type and shape of PyTorch's first result, and for `common`, the
type that PyTorch promotes its first two arguments to.

It returns a node for each result, which is then cast to that result's type; or NotImplemented, to
have the op decomposed.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import torch
from torch._prims_common import ELEMENTWISE_TYPE_PROMOTION_KIND, elementwise_dtypes

from lockstep.references.aten.overloads import Op, name_of
from lockstep.references.graph import Inexpressible, Node, Shape, cast

DTYPES = {
    "f32": torch.float32,
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f8e4m3": torch.float8_e4m3fn,
    "f8e5m2": torch.float8_e5m2,
    "i8": torch.int8,
    "u8": torch.uint8,
    "i32": torch.int32,
    "i64": torch.int64,
    "bool": torch.bool,
}
_TYPES = {dtype: name for name, dtype in DTYPES.items()} | {torch.float64: "f32"}

# These change no cell, or are plain from the result.
_IGNORED = frozenset(
    {"layout", "device", "pin_memory", "memory_format", "non_blocking", "copy", "requires_grad"}
    | {"dtype", "size", "shape", "implicit", "sparse_grad", "cudnn_enable", "cudnn_enabled"}
)

Function = TypeVar("Function", bound=Callable[..., Any])
Table = dict[str, list[Callable[..., Any]]]
REAL: Table = {}
COMPLEX: Table = {}


@dataclass(frozen=True)
class Out:
    type: str
    shape: Shape


def type_of(dtype: torch.dtype) -> str:
    """Doubles are computed in F32. A complex type has that of its parts."""
    real = dtype.to_real()
    if real not in _TYPES:
        raise Inexpressible(f"Lockstep has no type for {dtype}")
    return _TYPES[real]


def axis_of(dim: int, rank: int) -> int:
    return int(dim) % max(rank, 1)


def lowers(*names: str, table: Table = REAL) -> Callable[[Function], Function]:
    """Enters a lowering for each overload of these ops whose arguments it takes."""

    def enter(function: Function) -> Function:
        for name in names:
            table.setdefault(name, []).append(function)
        return function

    return enter


@cache
def _parameters(function: Callable[..., Any]) -> tuple[frozenset[str], frozenset[str]]:
    """All that it takes, and the op's arguments that it cannot do without."""
    parameters = inspect.signature(function).parameters
    required = {name for name, p in parameters.items() if p.default is p.empty}
    return frozenset(parameters), frozenset(required - {"out", "common"})


@cache
def _schema(op: Op) -> list[tuple[str, str, Any]]:
    """Each argument's name in the schema and here, and its default."""
    arguments = op._schema.arguments
    return [
        (a.name, "x" if a.name in ("self", "input") else a.name, a.default_value) for a in arguments
    ]


def lowering(op: Op, args: Sequence[Any], kwargs: dict[str, Any]) -> Callable[..., Any] | None:
    """It takes each result's Out and a way to read an argument, and gives the results' values."""
    arguments = {}
    given = set()
    for i, (key, name, default) in enumerate(_schema(op)):
        value = arguments[name] = args[i] if i < len(args) else kwargs.get(key, default)
        usual = False if default is None and isinstance(value, bool) else default
        is_default = value is None or (isinstance(value, (int, float, str)) and value == usual)
        if not is_default and name not in _IGNORED:
            given.add(name)
    is_complex = any(_is_complex(value) for value in arguments.values())
    for function in (COMPLEX if is_complex else REAL).get(name_of(op), ()):
        taken, required = _parameters(function)
        if given <= taken and required <= arguments.keys():
            return lambda outs, read, function=function: _call(function, arguments, outs, read)
    return None


def _is_complex(value: Any) -> bool:
    if isinstance(value, (list, tuple)):
        return any(_is_complex(item) for item in value)
    dtype = value.dtype if isinstance(value, torch.Tensor) else value
    return isinstance(value, complex) or (isinstance(dtype, torch.dtype) and dtype.is_complex)


def _call(
    function: Callable[..., Any],
    arguments: dict[str, Any],
    outs: Sequence[Out],
    read: Callable[[Any], Any],
) -> Any:
    taken, _ = _parameters(function)
    passed = {name: read(value) for name, value in arguments.items() if name in taken}
    if "out" in taken:
        passed["out"] = outs[0]
    if "common" in taken:
        kind = ELEMENTWISE_TYPE_PROMOTION_KIND.DEFAULT
        _, dtype = elementwise_dtypes(*list(arguments.values())[:2], type_promotion_kind=kind)
        passed["common"] = type_of(dtype)
    returned = function(**passed)
    if returned is NotImplemented:
        return NotImplemented
    values = returned if isinstance(returned, list) else [returned]
    assert len(values) == len(outs)
    return [
        cast(value, out.type) if isinstance(value, Node) else value
        for value, out in zip(values, outs)
    ]
