"""PyTorch's other spellings of the ops."""

from __future__ import annotations

import math

from lockstep import Node
from lockstep.dtypes import HALVES, INTEGERS
from lockstep.indexing import axis_of
from lockstep.source import RESULT, python_number
from lockstep.spellings import (
    ARITHMETIC,
    WHOLE_FOLDS,
    WIDE_FLOATS,
    Respeller,
    Spellings,
    exchanged_axes,
    inferred_shape,
    is_reciprocal,
    is_tensor,
    is_whole_fold,
    order_of,
    part_shape,
    reduced_axes,
    repeat_counts,
    subscripts,
    taken_range,
    transposed,
    unit_axes,
)
from lockstep.torch_indexing import assignment, from_the_front

REDUCERS = {"reduce_sum": "sum", "reduce_mean": "mean", "reduce_max": "amax", "reduce_min": "amin"}

_FUNCTIONS = ("neg", "abs", "exp", "log", "sqrt", "rsqrt", "tanh", "sigmoid", "erf", "sin", "cos")
_POINTWISE = {op: op for op in (*ARITHMETIC, *_FUNCTIONS, "floor", "round", "pow")}
_POINTWISE |= {"max": "maximum", "min": "minimum"}
_CLAMPS = {"max": "clamp_min", "min": "clamp_max"}
_COMPARISONS = {"equal": "eq", "less": "lt", "less_equal": "le"}
_ALONG_AXIS = ("softmax", "log_softmax", "cumsum", "argmax", "argmin")
_NAMES = _POINTWISE | _COMPARISONS | REDUCERS | {op: op for op in (*_ALONG_AXIS, "matmul", "relu")}
_ACTIVATIONS = {"silu": "silu", "hard_swish": "hardswish", "hard_sigmoid": "hardsigmoid"}
_MOVES = ("reshape", "flatten", "broadcast_to", "swap", "permute", "slice", "windows")


def _own_dtype(node: Node, x: str) -> list[str]:
    """Unless it is told the type, a sum of integers widens them."""
    widens = node.op in ("reduce_sum", "cumsum") and node.type in INTEGERS
    return [f"dtype={x}.dtype"] if widens else []


def _call(node: Node, operands: tuple[str, ...]) -> tuple[str, list[str]] | None:
    """The name that the op has as a function and as a method, and its arguments."""
    if not is_tensor(operands[0]) or (node.op == "matmul" and node.parents[0].type == "i8"):
        return None
    if node.op in _CLAMPS and not is_tensor(operands[1]):
        return _CLAMPS[node.op], list(operands)
    arguments = list(operands)
    if node.op in (*REDUCERS, *_ALONG_AXIS):
        arguments.append(str(reduced_axes(node) if node.op in REDUCERS else node.attrs["axis"]))
        arguments += ["keepdim=True"] if node.attrs.get("keep") else []
    return _NAMES[node.op], arguments + _own_dtype(node, operands[0])


def function(node: Node, *operands: str) -> str | None:
    call = _call(node, operands)
    return call and f"torch.{call[0]}({', '.join(call[1])})"


def method(node: Node, *operands: str) -> str | None:
    call = _call(node, operands)
    return call and f"{operands[0]}.{call[0]}({', '.join(call[1][1:])})"


def out(node: Node, *operands: str) -> str | None:
    is_cat = node.op == "concat"
    parts = f"[{', '.join(operands)}]"
    call = ("cat", [parts, str(node.attrs["axis"])]) if is_cat else _call(node, operands)
    dtype = {"bool": ", dtype=torch.bool", "i64": ", dtype=torch.int64"}.get(node.type, "")
    empty = f"{operands[0]}.new_empty({node.shape}{dtype})"
    return call and f"{empty}\ntorch.{call[0]}({', '.join(call[1])}, out={RESULT})"


def in_place(node: Node, *operands: str) -> str | None:
    call = _call(node, operands)
    return call and f"{operands[0]}.{_CLAMPS.get(node.op, call[0])}_({', '.join(call[1][1:])})"


def scatter_in_place(node: Node, x: str, indices: str, updates: str) -> str | None:
    if 0 in node.shape:
        return None
    counted = from_the_front(indices, node.parents[1], node.shape[axis_of(node)])
    name = "scatter_add_" if node.attrs.get("add") else "scatter_"
    return f"{x}.{name}({axis_of(node)}, {counted}, {updates})"


def assign(node: Node, x: str, cells: str) -> str:
    return f"{x}\n{assignment(node, cells, ARITHMETIC.get(node.attrs.get('by', ''), ''))}"


def augmented(node: Node, x: str, y: str) -> str:
    return f"{x}\n{RESULT} {ARITHMETIC.get(node.op, '**')}= {y}"


def fits_foreach(node: Node, operands: list[str]) -> bool:
    pairs = zip(node.parents, operands)
    is_even = all(parent.shape == node.shape or not is_tensor(name) for parent, name in pairs)
    return is_even and is_tensor(operands[0]) and not node.type.startswith("f8")


def foreach(node: Node, results: list[str], operands: list[list[str]]) -> list[str]:
    """The statements of one call for several nodes like this one."""
    lists = [f"[{', '.join(side)}]" for side in zip(*operands)]
    numbers = {names[-1] for names in operands if not is_tensor(names[-1])}
    lists[-1] = numbers.pop() if len(numbers) == 1 else lists[-1]
    name, targets = f"torch._foreach_{_POINTWISE[node.op]}", f"[{', '.join(results)}]"
    if node.spelling == "foreach":
        return [f"{targets} = {name}({', '.join(lists)})"]
    return [f"{name}_({', '.join(lists)})", f"{targets} = {lists[0]}"]


def clamp(node: Node, a: str, b: str) -> str:
    x, limit = (a, b) if is_tensor(a) else (b, a)
    return f"{x}.clamp({'min' if node.op == 'max' else 'max'}={limit})"


def masked_fill(node: Node, condition: str, *choices: str) -> str | None:
    for side, mask in ((0, condition), (1, f"~{condition}")):
        value, x = python_number(node.parents[1 + side]), choices[1 - side]
        is_whole = is_tensor(x) and node.parents[2 - side].shape == node.shape
        if value and is_whole and not node.type.startswith("f8"):
            return f"{x}.masked_fill({mask}, {value})"
    return None


def _product_name(node: Node) -> str | None:
    left, right = (parent.shape for parent in node.parents)
    names = {(1, 1): "dot", (2, 1): "mv", (2, 2): "mm", (3, 3): "bmm"}
    is_fit = node.type in WIDE_FLOATS and left[:-2] == right[:-2]
    return names.get((len(left), len(right))) if is_fit else None


def mm(node: Node, a: str, b: str) -> str | None:
    name = _product_name(node)
    return name and f"torch.{name}({a}, {b})"


def gemm(node: Node, a: str, b: str) -> str | None:
    name = {"mv": "addmv", "mm": "addmm", "bmm": "baddbmm"}.get(_product_name(node) or "")
    return name and f"torch.{name}({a}.new_zeros({node.shape[-1]}), {a}, {b})"


def linear(node: Node, a: str, b: str) -> str | None:
    is_fit = node.type in WIDE_FLOATS and len(node.parents[1].shape) == 2
    return f"F.linear({a}, {b}.T)" if is_fit else None


def linear_by_operators(node: Node, x: str, weight: str, bias: str | None = None) -> str | None:
    """In a narrow type, the product would be rounded before the bias is added."""
    if node.type != "f32" or "alpha" in node.attrs or "beta" in node.attrs:
        return None
    x += ".T" if node.attrs.get("trans_x") else ""
    weight += "" if node.attrs.get("trans_w") else ".T"
    return f"{x} @ {weight} + {bias}" if bias else f"{x} @ {weight}"


def einsum(node: Node, *operands: str) -> str | None:
    equation = subscripts(node)
    return equation and f'torch.einsum("{equation}", {", ".join(operands)})'


def transpose(node: Node, x: str) -> str | None:
    axes = exchanged_axes(node)
    return f"{x}.transpose{axes}" if axes else None


def movedim(node: Node, x: str) -> str:
    return f"{x}.movedim({order_of(node)}, {tuple(range(len(node.shape)))})"


def inferred(node: Node, x: str) -> str | None:
    if node.op != "broadcast_to":
        shape = inferred_shape(node)
        return f"{x}.reshape({shape})" if shape else None
    old = (-1,) * len(node.shape) + node.parents[0].shape
    pairs = zip(node.shape, old[len(old) - len(node.shape) :])
    return f"{x}.expand({tuple(-1 if new == n else new for new, n in pairs)})"


def squeeze(node: Node, x: str) -> str | None:
    if axes := unit_axes(node.parents[0].shape, node.shape):
        return f"{x}.squeeze({axes})"
    axes = unit_axes(node.shape, node.parents[0].shape)
    return x + "".join(f".unsqueeze({axis})" for axis in axes) if axes else None


def _merged_run(longer: tuple[int, ...], shorter: tuple[int, ...]) -> tuple[int, int] | None:
    """The first and the last of the axes of one shape that are a single axis of the other."""
    lost = len(longer) - len(shorter)
    for first in range(len(shorter) if lost > 0 else 0):
        end = first + lost + 1
        if (*longer[:first], math.prod(longer[first:end]), *longer[end:]) == shorter:
            return first, end - 1
    return None


def flatten(node: Node, x: str) -> str | None:
    if run := _merged_run(node.parents[0].shape, node.shape):
        return f"{x}.flatten{run}"
    run = _merged_run(node.shape, node.parents[0].shape)
    return run and f"{x}.unflatten({run[0]}, {node.shape[run[0] : run[1] + 1]})"


def repeat(node: Node, x: str) -> str | None:
    counts = repeat_counts(node)
    return f"{x}.repeat({counts})" if counts else None


def narrow(node: Node, x: str, cells: str | None = None) -> str | None:
    taken = taken_range(node)
    part = f".narrow({node.attrs['axis']}, {taken.start}, {len(taken)})"
    if taken.step != 1 or not cells:
        return x + part if taken.step == 1 else None
    return f"{x}.clone()\n{RESULT}{part}.{'copy_' if is_tensor(cells) else 'fill_'}({cells})"


def split(node: Node, x: str) -> str | None:
    taken = taken_range(node)
    rest = node.parents[0].shape[axis_of(node)] - taken.stop
    sizes = [size for size in (taken.start, len(taken), rest) if size]
    is_fit = taken and taken.step == 1
    return f"{x}.split({sizes}, {node.attrs['axis']})[{int(taken.start > 0)}]" if is_fit else None


def index(node: Node, x: str, cells: str | None = None) -> str | None:
    """These kernels may make a narrow NaN quiet, as those of a gather do."""
    taken = taken_range(node)
    if not taken or node.type in HALVES or node.type.startswith("f8"):
        return None
    places = f"torch.arange({taken.start}, {taken.stop}, {taken.step})"
    subscript = f"[{':, ' * axis_of(node)}{places}]"
    return f"{x}.clone()\n{RESULT}{subscript} = {cells}" if cells else x + subscript


def gather_by_index(node: Node, x: str, indices: str) -> str | None:
    if node.attrs.get("elements") or not node.parents[1].shape or 0 in node.shape:
        return None
    return f"{x}[{':, ' * axis_of(node)}{indices}]"


def slice_scatter(node: Node, x: str, cells: str) -> str | None:
    taken = taken_range(node)
    if taken.step < 0 or not is_tensor(cells):
        return None
    cells += "" if node.parents[1].shape == part_shape(node) else f".expand({part_shape(node)})"
    bounds = f"{taken.start}, {taken.stop}, {taken.step}"
    return f"{x}.slice_scatter({cells}, {node.attrs['axis']}, {bounds})"


def no_axis(node: Node, x: str) -> str | None:
    arguments = "".join(_own_dtype(node, x))
    return f"{x}.{WHOLE_FOLDS[node.op]}({arguments})" if is_whole_fold(node) else None


def with_indices(node: Node, x: str) -> str | None:
    axes = reduced_axes(node)
    keep = ", keepdim=True" if node.attrs.get("keep") else ""
    part = "indices" if node.op.startswith("arg") else "values"
    return f"{x}.{node.op[-3:]}({axes[0]}{keep}).{part}" if len(axes) == 1 else None


# The Writer makes the `_foreach_` calls, and leaves to these forms the nodes that fit none.
_FOREACH: dict[str, Respeller] = dict.fromkeys(_POINTWISE, "{plain}")
_TURNS = ("swap", "permute")

TORCH_SPELLINGS: Spellings = {
    "function": dict.fromkeys((*ARITHMETIC, "equal", "matmul", *REDUCERS), function),
    "method": dict.fromkeys((op for op in _NAMES if op not in REDUCERS), method),
    "operator": {
        "neg": "-{0}",
        "abs": "abs({0})",
        "pow": lambda node, x, y: f"{x} ** {y}" if x[0] != "-" else f"({x}) ** {y}",
        "less": "{0} < {1}",
        "less_equal": "{0} <= {1}",
        "linear": linear_by_operators,
    },
    "out": dict.fromkeys((*(op for op in _NAMES if op != "relu"), "concat"), out),
    "in_place": {
        **dict.fromkeys((*_POINTWISE, "relu", "cumsum"), in_place),
        **{op: f"F.{name}({{0}}, inplace=True)" for op, name in _ACTIVATIONS.items()},
        "scatter": scatter_in_place,
        "update": assign,
    },
    "augmented": {**dict.fromkeys((*ARITHMETIC, "pow"), augmented), "update": assign},
    "foreach": _FOREACH,
    "foreach_in_place": _FOREACH,
    "clone": {**dict.fromkeys(_MOVES, "{plain}.clone()"), "detach": "{0}.clone()"},
    "contiguous": {**dict.fromkeys(_MOVES, "{plain}.contiguous()"), "detach": "{0}.contiguous()"},
    "mirrored": {
        "less": "{1} > {0}",
        "less_equal": "{1} >= {0}",
        "sub": lambda node, a, b: f"torch.rsub({b}, {a})" if is_tensor(b) else None,
    },
    "clamp": {"relu": "{0}.clamp(min=0)", "max": clamp, "min": clamp},
    "reciprocal": {
        "div": lambda node, a, b: (
            f"{b}.reciprocal()" if is_tensor(b) and is_reciprocal(node) else None
        )
    },
    "square": {"mul": lambda node, a, b: f"{a}.square()" if a == b else None},
    "masked_fill": {"where": masked_fill},
    "mm": {"matmul": mm},
    "gemm": {"matmul": gemm},
    "linear": {"matmul": linear},
    "einsum": dict.fromkeys(("matmul", "reduce_sum", *_TURNS), einsum),
    "transpose": {"permute": transpose},
    "t": dict.fromkeys(_TURNS, transposed),
    "movedim": dict.fromkeys(_TURNS, movedim),
    "inferred": dict.fromkeys(("reshape", "flatten", "broadcast_to"), inferred),
    "squeeze": {"reshape": squeeze},
    "flatten": {"reshape": flatten},
    "repeat": {"broadcast_to": repeat},
    "narrow": {"slice": narrow, "update": narrow},
    "split": {"slice": split},
    "index": {"slice": index, "update": index, "gather": gather_by_index},
    "slice_scatter": {"update": slice_scatter},
    "no_axis": dict.fromkeys(WHOLE_FOLDS, no_axis),
    "with_indices": dict.fromkeys(("reduce_max", "reduce_min", "argmax", "argmin"), with_indices),
}
