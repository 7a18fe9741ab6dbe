"""Complex tensors as pairs of real ones: enough for a rotary embedding."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lockstep.references.aten import arithmetic, indexing, views  # noqa: F401
from lockstep.references.aten.table import COMPLEX, REAL, Out, lowers
from lockstep.references.graph import Node, apply, broadcast_to, cast, concat, narrow, reshape


@dataclass(frozen=True)
class Complex:
    real: Node
    imag: Node


def parts_of(value: Node | Complex) -> tuple[Node, ...]:
    return (value.real, value.imag) if isinstance(value, Complex) else (value,)


def _as_complex(x: Any, type: str) -> Complex:
    if isinstance(x, Node):
        return Complex(cast(x, type), broadcast_to(cast(0, type), x.shape))
    return Complex(cast(x.real, type), cast(x.imag, type))


@lowers("complex")
def _complex(real: Node, imag: Node, out: Out) -> Complex:
    return Complex(broadcast_to(real, out.shape), broadcast_to(imag, out.shape))


@lowers("polar")
def _polar(abs: Node, angle: Node) -> Complex:
    return Complex(abs * apply("cos", angle), abs * apply("sin", angle))


@lowers("view_as_complex")
def _view_as_complex(x: Node, out: Out) -> Complex:
    return Complex(*(reshape(narrow(x, x.rank - 1, i, 1), out.shape) for i in (0, 1)))


@lowers("view_as_real", table=COMPLEX)
def _view_as_real(x: Complex) -> Node:
    return concat([reshape(part, (*part.shape, 1)) for part in parts_of(x)], x.real.rank)


@lowers("real", table=COMPLEX)
def _real(x: Complex) -> Node:
    return x.real


@lowers("imag", table=COMPLEX)
def _imag(x: Complex) -> Node:
    return x.imag


@lowers("_conj", "conj_physical", "_conj_physical", table=COMPLEX)
def _conj(x: Complex) -> Complex:
    return Complex(x.real, -x.imag)


@lowers("to", "_to_copy", table=COMPLEX)
def _convert(x: Any, dtype: Any, out: Out) -> Any:
    return _as_complex(x, out.type) if dtype is None or dtype.is_complex else x.real


@lowers("add", table=COMPLEX)
def _add(x: Any, other: Any, out: Out) -> Complex:
    a, b = _as_complex(x, out.type), _as_complex(other, out.type)
    return Complex(a.real + b.real, a.imag + b.imag)


@lowers("sub", table=COMPLEX)
def _sub(x: Any, other: Any, out: Out) -> Complex:
    a, b = _as_complex(x, out.type), _as_complex(other, out.type)
    return Complex(a.real - b.real, a.imag - b.imag)


@lowers("mul", table=COMPLEX)
def _mul(x: Any, other: Any, out: Out) -> Complex:
    a, b = _as_complex(x, out.type), _as_complex(other, out.type)
    return Complex(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real)


@lowers("exp", table=COMPLEX)
def _exp(x: Complex) -> Complex:
    return _polar(apply("exp", x.real), x.imag)


def _on_each_part(lowering: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(lowering)
    def both(x: Complex, **arguments: Any) -> Any:
        real, imag = (lowering(x=part, **arguments) for part in parts_of(x))
        return NotImplemented if real is NotImplemented else Complex(real, imag)

    return both


for _name in (
    *("view", "reshape", "_unsafe_view", "squeeze", "unsqueeze", "flatten", "unflatten", "expand"),
    *("permute", "transpose", "t", "slice", "select", "index", "index_select", "repeat"),
    *("clone", "contiguous", "alias", "detach", "neg"),
):
    COMPLEX[_name] = [_on_each_part(lowering) for lowering in REAL[_name]]
