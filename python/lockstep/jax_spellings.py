"""JAX's other spellings of the ops: those of jax.numpy, and the primitives of jax.lax."""

from __future__ import annotations

from lockstep import Node
from lockstep.dtypes import DTYPE_SOURCES, INTEGERS
from lockstep.indexing import axis_of
from lockstep.spellings import (
    ARITHMETIC,
    WHOLE_FOLDS,
    WIDE_FLOATS,
    Spellings,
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

_SAME_NAMES = ("neg", "abs", "exp", "log", "sqrt", "tanh", "sin", "cos", "floor", "pow")
_POINTWISE = {op: op for op in (*_SAME_NAMES, *ARITHMETIC, "max", "min")}
_POINTWISE |= {"sigmoid": "logistic", "equal": "eq", "less": "lt", "less_equal": "le"}
_POINTWISE |= {"where": "select"}
_TURNS = ("swap", "permute")


def _stretched(name: str, parent: Node, shape: tuple[int, ...]) -> str:
    """A primitive neither broadcasts nor promotes."""
    if not is_tensor(name):
        return f"jnp.full({shape}, {name}, {DTYPE_SOURCES[parent.type]})"
    return name if parent.shape == shape else f"jnp.broadcast_to({name}, {shape})"


def pointwise(node: Node, *operands: str) -> str | None:
    if node.op == "abs" and node.type == "u8":  # The primitive takes only signed numbers.
        return None
    arguments = (_stretched(*pair, node.shape) for pair in zip(operands, node.parents))
    return f"jax.lax.{_POINTWISE[node.op]}({', '.join(arguments)})"


def reduction(node: Node, x: str) -> str | None:
    """jnp widens a narrow float before it sums, and a primitive does not."""
    is_narrow_sum = node.op == "reduce_sum" and node.type not in ("f32", *INTEGERS)
    axes = reduced_axes(node)
    if is_narrow_sum or node.attrs.get("keep") or 0 in node.parents[0].shape:
        return None
    arguments = f"{axes[0]}, np.int64" if node.op.startswith("arg") else axes
    return f"jax.lax.{node.op}({x}, {arguments})"


def dot_general(node: Node, a: str, b: str) -> str | None:
    left, right = (parent.shape for parent in node.parents)
    if node.type not in WIDE_FLOATS or (len(right) > 2 and left[:-2] != right[:-2]):
        return None
    batch = tuple(range(len(right) - 2))
    axes = ((len(left) - 1,), (len(batch),)), (batch, batch)
    return f"jax.lax.dot_general({a}, {b}, {axes})"


def lax_slice(node: Node, x: str) -> str | None:
    taken = taken_range(node)
    bounds = f"{taken.start}, {taken.stop}, {taken.step}"
    return f"jax.lax.slice_in_dim({x}, {bounds}, {axis_of(node)})" if taken.step > 0 else None


def broadcast_in_dim(node: Node, x: str) -> str:
    axes = range(len(node.shape) - len(node.parents[0].shape), len(node.shape))
    return f"jax.lax.broadcast_in_dim({x}, {node.shape}, {tuple(axes)})"


def narrow(node: Node, x: str, cells: str | None = None) -> str | None:
    taken = taken_range(node)
    if taken.step != 1:
        return None
    if not cells:
        return f"jax.lax.dynamic_slice_in_dim({x}, {taken.start}, {len(taken)}, {axis_of(node)})"
    cells = _stretched(cells, node.parents[1], part_shape(node))
    return f"jax.lax.dynamic_update_slice_in_dim({x}, {cells}, {taken.start}, {axis_of(node)})"


def split(node: Node, x: str) -> str | None:
    taken = taken_range(node)
    parts = f"jnp.split({x}, [{taken.start}, {taken.stop}], {axis_of(node)})"
    return f"{parts}[1]" if taken.step == 1 else None


def index(node: Node, x: str, cells: str | None = None) -> str:
    taken = taken_range(node)
    subscript = f"[{':, ' * axis_of(node)}np.arange({taken.start}, {taken.stop}, {taken.step})]"
    return f"{x}.at{subscript}.set({cells})" if cells else x + subscript


def einsum(node: Node, *operands: str) -> str | None:
    """It would sum a narrow float in its own type."""
    equation = subscripts(node) if node.op != "reduce_sum" or node.type == "f32" else None
    return equation and f'jnp.einsum("{equation}", {", ".join(operands)})'


def dot(node: Node, a: str, b: str) -> str | None:
    is_fit = node.type in WIDE_FLOATS and len(node.parents[1].shape) <= 2
    return f"jnp.dot({a}, {b})" if is_fit else None


def inferred(node: Node, x: str) -> str | None:
    shape = inferred_shape(node)
    return f"{x}.reshape({shape})" if shape else None


def squeeze(node: Node, x: str) -> str | None:
    if axes := unit_axes(node.parents[0].shape, node.shape):
        return f"jnp.squeeze({x}, {axes})"
    axes = unit_axes(node.shape, node.parents[0].shape)
    return f"jnp.expand_dims({x}, {axes})" if axes else None


def tile(node: Node, x: str) -> str | None:
    counts = repeat_counts(node)
    return f"jnp.tile({x}, {counts})" if counts else None


def no_axis(node: Node, x: str) -> str | None:
    dtype = f"dtype={x}.dtype" if node.op == "reduce_sum" and node.type in INTEGERS else ""
    return f"{x}.{WHOLE_FOLDS[node.op]}({dtype})" if is_whole_fold(node) else None


JAX_SPELLINGS: Spellings = {
    "function": {
        "add": "jnp.add({all})",
        "sub": "jnp.subtract({all})",
        "mul": "jnp.multiply({all})",
        "div": "jnp.divide({all})",
        "neg": "jnp.negative({0})",
    },
    "operator": {
        "abs": "abs({0})",
        "pow": "({0}) ** {1}",
        "less": "{0} < {1}",
        "equal": "{0} == {1}",
    },
    "lax": {
        **dict.fromkeys(_POINTWISE, pointwise),
        **dict.fromkeys(("reduce_sum", "reduce_max", "reduce_min", "argmax", "argmin"), reduction),
        **dict.fromkeys(_TURNS, lambda node, x: f"jax.lax.transpose({x}, {order_of(node)})"),
        "cast": "jax.lax.convert_element_type({0}, {dtype})",
        "reshape": "jax.lax.reshape({0}, {shape})",
        "concat": lambda node, *parts: (
            f"jax.lax.concatenate([{', '.join(parts)}], {axis_of(node)})"
        ),
        "cumsum": lambda node, x: f"jax.lax.cumsum({x}, {axis_of(node)})",
        "matmul": dot_general,
        "slice": lax_slice,
        "broadcast_to": broadcast_in_dim,
    },
    "mirrored": {"less": "{1} > {0}", "less_equal": "{1} >= {0}"},
    "clamp": {"max": "jnp.clip({0}, min={1})", "min": "jnp.clip({0}, max={1})"},
    "reciprocal": {
        "div": lambda node, a, b: (
            f"jnp.reciprocal({b})" if is_tensor(b) and is_reciprocal(node) else None
        )
    },
    "square": {"mul": lambda node, a, b: f"jnp.square({a})" if a == b else None},
    "mm": {"matmul": dot},
    "einsum": dict.fromkeys(("matmul", "reduce_sum", *_TURNS), einsum),
    "t": dict.fromkeys(_TURNS, transposed),
    "inferred": dict.fromkeys(("reshape", "flatten"), inferred),
    "squeeze": {"reshape": squeeze},
    "repeat": {"broadcast_to": tile},
    "narrow": {"slice": narrow, "update": narrow},
    "split": {"slice": split},
    "index": {"slice": index, "update": index},
    "no_axis": dict.fromkeys(WHOLE_FOLDS, no_axis),
}
