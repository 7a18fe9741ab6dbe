"""Reading a spec such as "bf16[rows, 2*d] range=[-1, 1]"."""

from __future__ import annotations

import ast
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from types import CodeType

from lockstep.checking.frameworks import TYPES_BY_NAME
from lockstep.dtypes import DTYPE_SOURCES, FLOATS
from lockstep.references import Tensor

_MOST_RANK = 8
_SPEC = re.compile(
    r"\s*(?P<type>\w+)\s*\[(?P<shape>[^]]*)\]\s*(?:range\s*=\s*\[(?P<range>[^]]*)\]\s*)?",
    re.IGNORECASE,
)
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.USub)
_SYNTAX = (ast.Expression, ast.List, ast.BinOp, ast.UnaryOp, ast.Name, ast.Load, *_ARITHMETIC)


@dataclass(frozen=True)
class Numbers:
    """A list of sums and products of numbers and names."""

    code: CodeType
    names: tuple[str, ...]
    length: int

    def at(self, sizes: Mapping[str, int]) -> list[float]:
        numbers: list[float] = eval(self.code, {"__builtins__": {}}, sizes)
        return numbers


def _numbers(text: str, kinds: tuple[type, ...]) -> Numbers | None:
    try:
        tree = ast.parse(f"[{text}]", mode="eval")
    except (SyntaxError, ValueError):
        return None
    nodes = list(ast.walk(tree))
    for node in nodes:
        is_number = isinstance(node, ast.Constant) and type(node.value) in kinds
        if not is_number and not isinstance(node, _SYNTAX):
            return None
    if not isinstance(tree.body, ast.List) or sum(isinstance(n, ast.List) for n in nodes) > 1:
        return None
    names = sorted((n for n in nodes if isinstance(n, ast.Name)), key=lambda n: n.col_offset)
    code = compile(tree, "<spec>", "eval")
    return Numbers(code, tuple(name.id for name in names), len(tree.body.elts))


@dataclass(frozen=True)
class Spec:
    text: str
    type: str
    shape: Numbers
    range: Numbers | None

    def tensor_at(self, sizes: Mapping[str, int]) -> Tensor:
        return Tensor(self.type, tuple(map(int, self.shape.at(sizes))))

    def range_at(self, sizes: Mapping[str, int]) -> tuple[float, float] | None:
        if self.range is None:
            return None
        least, most = self.range.at(sizes)
        return least, most


def _range(text: str, written: str, kind: str) -> Numbers:
    ends = _numbers(written, (int, float) if kind in FLOATS else (int,))
    numbers = "finite numbers" if kind in FLOATS else "integers"
    if ends is None or ends.length != 2 or {"inf", "nan"} & set(ends.names):
        raise ValueError(f"{text!r}: a range is two {numbers}, as in range=[0, 10]")
    if not ends.names and not -math.inf < ends.at({})[0] <= ends.at({})[1] < math.inf:
        raise ValueError(f"{text!r}: a range is two {numbers}, and the lesser comes first")
    return ends


def read_spec(text: str) -> Spec:
    match = _SPEC.fullmatch(text)
    if not match:
        raise ValueError(
            f'{text!r} is no spec; write one like "f32[rows, 64]" or "i64[n] range=[0, 9]". '
            "To pass a string to the function, wrap the function in a lambda."
        )
    kind = TYPES_BY_NAME.get(match["type"].lower(), match["type"].lower())
    if kind not in DTYPE_SOURCES:
        raise ValueError(f"{text!r}: the type must be one of {', '.join(DTYPE_SOURCES)}")
    shape = _numbers(match["shape"], (int,))
    if shape is None:
        raise ValueError(
            f"{text!r}: write each extent as an integer, a name that is no keyword of Python, "
            "or those with +, -, * and //, and put commas between the extents"
        )
    if shape.length > _MOST_RANK:
        raise ValueError(f"{text!r}: a tensor may have at most {_MOST_RANK} axes")
    written = match["range"]
    return Spec(text, kind, shape, None if written is None else _range(text, written, kind))
