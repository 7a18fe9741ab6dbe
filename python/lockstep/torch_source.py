"""A graph as PyTorch source, eager or compiled."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import ClassVar

import numpy as np
import torch

from lockstep import Array, Declined, Graph, Node, Options, Runner
from lockstep.dtypes import DTYPE_SOURCES, HALVES, INTEGERS
from lockstep.gradients import Pullback, differentiated_nodes
from lockstep.scope import SEAM
from lockstep.source import (
    Speller,
    Writer,
    is_spare,
    namesakes,
    needs_ml_dtypes,
    number,
    slice_text,
)
from lockstep.spellings import Spellings, is_tensor
from lockstep.timing import Timed
from lockstep.torch_composites import COMPOSITE_FORMS, COMPOSITE_SPELLERS
from lockstep.torch_indexing import INDEXING_SPELLERS
from lockstep.torch_mutation import plan_writes
from lockstep.torch_quantised import QUANTISATION_TYPES, quantisation
from lockstep.torch_spellings import REDUCERS, TORCH_SPELLINGS, clamp, fits_foreach, foreach

_IN_PLACE = frozenset(
    {"add", "sub", "mul", "div", "neg", "abs", "exp", "log", "sqrt", "tanh", "sigmoid", "relu"}
)

_MOST_BYTE_PRODUCTS = 256

_RUN = """

def run(*inputs):
    torch.set_num_threads({threads})
    {call}
    return [{array} for result in results]
"""

# PyTorch does not know the dtypes of ml_dtypes, so their cells cross as integers.
_CROSSINGS = """
def to_torch(x):
    return torch.from_numpy(x.view(f"i{x.itemsize}")).view(getattr(torch, x.dtype.name))


def to_numpy(x):
    bits = x.view(getattr(torch, f"int{8 * x.itemsize}"))
    return bits.numpy().view(str(x.dtype).removeprefix("torch."))
"""

_VJP = """def vjp(function, xs, others, cotangents):
    xs = [x.detach().requires_grad_() for x in xs]
    ys = function(*xs, *others)
    pairs = [(y, dy) for y, dy in zip(ys, cotangents) if y.requires_grad]
    ends, cotangents = [y for y, _ in pairs], [dy for _, dy in pairs]
    gradients = torch.autograd.grad(ends, xs, cotangents, materialize_grads=True)
    return [y.detach() for y in ys], [gradient.detach() for gradient in gradients]
"""


class Torch(Writer):
    vjp_source = _VJP
    word_form = "{}"
    dtypes: ClassVar[dict[str, str]] = {
        name: "torch." + source.partition(".")[2].rstrip("_")
        for name, source in DTYPE_SOURCES.items()
    }
    number_types = ("f32", "f16", "bf16", *INTEGERS)
    forms: ClassVar[dict[str, str]] = {
        **namesakes(torch, "torch"),
        "detach": "{0}.detach()",
        "cast": "{0}.to({dtype})",
        "equal": "{0} == {1}",
        "add": "{0} + {1}",
        "sub": "{0} - {1}",
        "mul": "{0} * {1}",
        "div": "{0} / {1}",
        "max": "torch.maximum({0}, {1})",
        "min": "torch.minimum({0}, {1})",
        "keep_left": "torch.broadcast_tensors({0}, {1})[0]",
        "relu_backward": "torch.ops.aten.threshold_backward({1}, {0}, 0)",
        "matches": "({0}.view(torch.int32) == {1}.view(torch.int32)).float()",
        "pick_negated": "torch.where({1} == 1, -{0}, 0.0)",
        "mse_grad": "{scale} * {1} * {0}",
        "one_hot_grad": "torch.where({1} == 1, -({0} / {count}), 0.0)",
        "softmax_grad": "-(torch.exp({1}) * (-({0} / {count}){plus_zero}))",
        "descend": "torch.sub({0}, {1}, alpha={lr})",
        "reshape": "{0}.reshape({shape})",
        "flatten": "{0}.flatten()",
        "broadcast_to": "{0}.expand({shape})",
        "sum": "{0}.sum()",
        "swap": "{0}.transpose({depth}, {next})",
        "permute": "{0}.permute({axes})",
        "concat": "torch.cat([{all}], {axis})",
        "matmul": "{0} @ {1}",
        "softmax": "torch.softmax({0}, {axis})",
        "log_softmax": "torch.log_softmax({0}, {axis})",
        "argmax": "torch.argmax({0}, {axis}, keepdim={keep})",
        "argmin": "torch.argmin({0}, {axis}, keepdim={keep})",
        "cumsum": "torch.cumsum({0}, {axis}, dtype={dtype})",
        **COMPOSITE_FORMS,
    }
    spellers: ClassVar[dict[str, Speller]] = {**INDEXING_SPELLERS, **COMPOSITE_SPELLERS}
    spellings: ClassVar[Spellings] = TORCH_SPELLINGS
    integer_forms: ClassVar[dict[str, str]] = {
        "sum": "{0}.sum(dtype={dtype})",
        "matmul": "{0} @ {1}",
    }
    into_forms: ClassVar[dict[str, str]] = {
        "detach": "{out}.copy_({0})",
        "max": "torch.maximum({all}, out={out})",
        "min": "torch.minimum({all}, out={out})",
        "relu": "torch.clamp_min({0}, 0, out={out})",
        "descend": "torch.sub({all}, alpha={lr}, out={out})",
        "concat": "torch.cat([{all}], {axis}, out={out})",
        "reduce_sum": "torch.sum({0}, {axes}, keepdim={keep}, out={out})",
        "softmax": "torch.softmax({0}, {axis}, out={out})",
        "log_softmax": "torch.log_softmax({0}, {axis}, out={out})",
        **{op: f"torch.{op}({{all}}, out={{out}})" for op in _IN_PLACE - {"relu"} | {"matmul"}},
    }

    def __init__(self, graph: Graph, options: Options) -> None:
        super().__init__(graph)
        self.device = options["device"]
        self.to = "" if self.device == "cpu" else f".to({self.device!r})"
        self.head = "import torch\nimport torch.nn.functional as F\n"
        self.const_form = "torch.from_numpy({})" + self.to
        self.array_form = "{}.cpu().numpy()" if self.to else "{}.numpy()"
        if needs_ml_dtypes(graph):
            self.head += "\n" + _CROSSINGS
            self.const_form = "to_torch({})" + self.to
            self.array_form = "to_numpy({}.cpu())" if self.to else "to_numpy({})"
        self.empty_form = "torch.empty({}, dtype={})" + self.to
        self.full_form = "torch.full({}, {}, dtype={})" + self.to
        self.inline_form = "torch.tensor({}, dtype={})" + self.to
        self.threads = int(options["threads"] or graph.threads)

    def arranged(self, graph: Graph) -> Graph:
        self.plan = plan_writes(graph)
        return self.plan.graph

    def step(self, node: Node) -> list[str]:
        """The first node of a `_foreach_` group writes a call for each kind of operands in it."""
        group = self.plan.groups.get(node.name)
        if not group:
            return super().step(node)
        lines: list[str] = []
        kinds: dict[tuple[object, ...], list[Node]] = {}
        for each in group if node is group[0] else ():
            operands = self.operands(each)
            if fits_foreach(each, operands):
                kinds.setdefault((each.type, *map(is_tensor, operands)), []).append(each)
            else:
                lines += super().step(each)
        for alike in kinds.values():
            results = [self.names[each.name] for each in alike]
            lines += [f"    {s}" for s in foreach(node, results, list(map(self.operands, alike)))]
        return lines

    def check_pullback(self, call: Pullback) -> None:
        nodes = differentiated_nodes(call)
        active = {node.name for node in nodes}
        for node in nodes:
            if node.op in QUANTISATION_TYPES or node.type.startswith("f8"):
                raise Declined("PyTorch has no gradient through quantised or 8-bit floats")
            if node.op == "batch_norm" and any(p.name in active for p in node.parents[1:3]):
                raise Declined("PyTorch has no gradient for the statistics of a batch_norm")
            scales = (node.attrs.get(key, 1) for key in ("alpha", "beta"))
            if node.op == "linear" and 0 in node.shape and not all(map(math.isfinite, scales)):
                raise Declined("an empty sum with a scale that is not finite may be 0 or NaN")

    def reduction(self, node: Node, operand: str) -> str:
        shape = node.parents[0].shape
        axes = node.attrs.get("axes", tuple(range(len(shape))))
        if not axes and shape:
            raise Declined("to PyTorch, no axes mean all of them")
        if node.op in ("reduce_max", "reduce_min") and any(shape[axis] == 0 for axis in axes):
            raise Declined("PyTorch has no maximum of nothing")
        keywords = f"keepdim={bool(node.attrs.get('keep'))}"
        if node.op == "reduce_sum" and node.type in INTEGERS:
            keywords += f", dtype={self.dtypes[node.type]}"
        return f"{operand}.{REDUCERS[node.op]}({axes}, {keywords})"

    def byte_product(self, node: Node, a: str, b: str) -> str:
        """The one product of bytes into i32 takes only two matrices."""
        left, right = (parent.shape for parent in node.parents)
        if len(left) == len(right) == 2:
            return f"torch._int_mm({a}, {b})"
        if len(right) <= 2:
            a = f"{a}.reshape({math.prod(left[:-1])}, {left[-1]})"
            b += "[:, None]" if len(right) == 1 else ""
            return f"torch._int_mm({a}, {b}).reshape({node.shape})"
        batch = np.broadcast_shapes(left[:-2], right[:-2])
        count = math.prod(batch)
        if not 0 < count <= _MOST_BYTE_PRODUCTS:
            raise Declined("PyTorch has no batched product of bytes")
        a, b = (
            f"{x}.expand({batch + matrix}).reshape({(count, *matrix)})"
            for x, matrix in ((a, (1, *left)[-2:]), (b, right[-2:]))
        )
        products = f"[torch._int_mm(a, b) for a, b in zip({a}, {b})]"
        return f"torch.stack({products}).reshape({node.shape})"

    def sliced(self, node: Node, operand: str) -> str:
        """PyTorch has no negative step, and multiplies a stride by any other."""
        axis = node.attrs["axis"]
        start, stop, step = (node.attrs.get(key) for key in ("start", "stop", "step"))
        extent = node.parents[0].shape[axis]
        taken = range(extent)[start:stop:step]
        if all(abs(bound or 0) < 1 << 31 for bound in (start, stop, step)) and taken.step > 0:
            return f"{operand}[{slice_text(node, start, stop, step)}]"
        if taken.step < 0 and node.type.startswith("f8"):
            raise Declined("PyTorch cannot flip 8-bit floats")
        rising = taken[:: 1 if taken.step > 0 else -1] or range(0)
        step = rising.step if len(rising) > 1 else 1
        part = (
            f"{operand}[{slice_text(node, rising.start, rising.start + len(rising) * step, step)}]"
        )
        return part if taken.step > 0 else f"{part}.flip({axis})"

    def linear(self, node: Node, operands: list[str]) -> str:
        """Only addmm has scales, and it takes only matrices and needs a bias."""
        if node.attrs.get("alpha") == 0:
            raise Declined("to BLAS, an alpha of 0 leaves the factors unread")
        x, weight, *bias = operands
        x += ".T" if node.attrs.get("trans_x") else ""
        weight += ".T" if node.attrs.get("trans_w") else ""
        scales = {key: number(node.attrs[key]) for key in ("alpha", "beta") if key in node.attrs}
        # At other ranks F.linear may round its product to a narrow type before it adds the bias.
        is_one_kernel = node.type not in HALVES or len(node.shape) == 2 or not bias
        if not scales and is_one_kernel and all(len(b.shape) == 1 for b in node.parents[2:]):
            return f"F.linear({', '.join([x, weight, *bias])})"
        if not bias and node.type not in HALVES:
            return f"{scales.get('alpha', 1.0)} * F.linear({x}, {weight})"
        if not bias:  # a product afterwards would round to the narrow type a second time
            bias, scales["beta"] = [f"{x}.new_zeros(())"], "0"
        if len(node.shape) != 2:
            x = f"{x}.reshape({math.prod(node.shape[:-1])}, {node.parents[0].shape[-1]})"
            flat = (math.prod(node.shape[:-1]), node.shape[-1])
            bias = [f"{bias[0]}.expand({node.shape}).reshape({flat})"]
        keywords = "".join(f", {key}={value}" for key, value in scales.items())
        product = f"torch.addmm({bias[0]}, {x}, {weight}.T{keywords})"
        return product if len(node.shape) == 2 else f"{product}.reshape({node.shape})"

    def expression(self, node: Node, operands: list[str]) -> str:
        if node.op == "linear":
            return self.linear(node, operands)
        if node.op in QUANTISATION_TYPES:
            return quantisation(node, operands)
        if node.op == "matmul" and node.parents[0].type == "i8":
            return self.byte_product(node, *operands)
        if node.op in REDUCERS:
            return self.reduction(node, operands[0])
        if node.op in ("max", "min") and not all(map(is_tensor, operands)):
            return clamp(node, *operands)
        if node.op == "slice":
            return self.sliced(node, operands[0])
        if node.op in _IN_PLACE and is_spare(self.graph, node):
            return f"{operands[0]}.{node.op}_({', '.join(operands[1:])})"
        return super().expression(node, operands)


TORCH_OPS = [*Torch.forms, *Torch.spellers, *REDUCERS, "slice", "linear", "gradient"]
# The 8-bit floats have few kernels.
_ANY_TYPE_OPS = (
    *("detach", "cast", "abs", "equal", "where", "keep_left"),
    *("reshape", "flatten", "broadcast_to", "swap", "permute", "concat", "slice"),
)
TORCH_TYPES = {
    "*": ["f32", "f16", "bf16", *INTEGERS],
    **dict.fromkeys(_ANY_TYPE_OPS, "all"),
    "gradient": ["f32", "f16", "bf16"],
    "matmul": ["f32", "f16", "bf16", "i8", "i32", "i64"],
    "conv": ["f32", "f16", "bf16", "i8", "i32"],
    **dict.fromkeys(("resize", *INDEXING_SPELLERS), ("f32", "f16", "bf16", *INTEGERS, "bool")),
}


def torch_source(graph: Graph, options: Options, call: str, setup: Sequence[str] = ()) -> str:
    """`call` is an expression for what runs the function `graph`, and `setup` has any statements
    that ready its `tensors`."""
    writer = Torch(graph, options)
    tensor, array = writer.const_form.format("x"), writer.array_form.format("result")
    head = "import copy\n" * bool(writer.plan.overwritten) + writer.head
    # A deep copy has the strides of its original, gaps and all.
    lines = [f"tensors[{i}] = copy.deepcopy(tensors[{i}])" for i in writer.plan.overwritten]
    lines += setup
    if lines:
        lines = [f"tensors = [{tensor} for x in inputs]", *lines, f"results = {call}(*tensors)"]
    else:
        lines = [f"results = {call}(*({tensor} for x in inputs))"]
    run = _RUN.format(threads=writer.threads, call="\n    ".join(lines), array=array)
    return SEAM.join([head, writer.write(), run])


def _tensor_of(x: Array) -> torch.Tensor:
    return torch.from_numpy(x.view(f"i{x.itemsize}")).view(getattr(torch, x.dtype.name))


def torch_timed(writer: Torch, function: Runner, inputs: list[Array]) -> Timed:
    """On tensors of PyTorch's own, which are aligned as it likes them."""
    torch.set_num_threads(writer.threads)
    call = partial(function, *(_tensor_of(x).to(writer.device, copy=True) for x in inputs))
    return (lambda: (call(), torch.accelerator.synchronize())[0]) if writer.to else call


def check_options(options: Options) -> None:
    if options["threads"]:
        torch.set_num_threads(int(options["threads"]))
    torch.zeros(1, device=options["device"])
