"""The call for PyTorch: eager, or compiled beside eager."""

from __future__ import annotations

import re

from lockstep import Array, Node
from lockstep.dtypes import type_of
from lockstep.scripts import Draft, FailingCall, Input
from lockstep.scripts.literals import Library, is_dense
from lockstep.scripts.statements import parts_of
from lockstep.source import array_literal
from lockstep.torch_source import Torch

_REORDERED = re.compile(r"x\.transpose\(\[([\d, ]+)\]\)\.copy\(\)\.transpose\(\[([\d, ]+)\]\)")


class _Tensors(Library):
    module = "torch"
    listed_form = "torch.tensor({}, dtype={})"
    full_form = "torch.full({}, {}, dtype={})"
    counted_form = "torch.arange({}, {}).to({})"
    cell_form = "{}.view(-1)[{}]"

    def dtype(self, array: Array) -> str:
        return Torch.dtypes[type_of(array.dtype)]

    def plain(self, name: str, array: Array) -> list[str] | None:
        """The NaN that PyTorch makes in f8e5m2 has other bits."""
        has_other_nan = type_of(array.dtype) == "f8e5m2" and (array != array).any()
        return None if has_other_nan else super().plain(name, array)

    def repeated(self, period: Array, array: Array) -> str:
        times, rest = divmod(array.size, period.size)
        cut = f"({times + 1})[:{array.size}]" if rest else f"({times})"
        return f"{self.listed(period)}.repeat{cut}.reshape{array.shape}"


def _input_lines(call: FailingCall, x: Input, writer: Torch) -> list[str]:
    """By way of NumPy only if the words or the layout need it."""
    name, order = x.variable, _REORDERED.fullmatch(x.placing)
    lines = _Tensors().plain(name, x.cells)
    if lines and is_dense(x.cells, x.placing):
        return lines
    if lines and order:
        return [*lines, f"{name} = {name}.permute({order[1]}).contiguous().permute({order[2]})"]
    lines = call.literals.assign_placed(name, x.cells, x.placing)
    return [*lines, f"{name} = {writer.const_form.format(name)}"]


def _with_tensor_consts(statements: list[str], call: FailingCall, writer: Torch) -> list[str]:
    consts = [node.value for node in call.graph.nodes if node.value is not None]
    by_text = {writer.const_form.format(array_literal(x)): x for x in consts if x.size <= 1024}
    lines = []
    for statement in statements:
        name, _, value = statement.partition(" = ")
        lines += (value in by_text and _Tensors().plain(name, by_text[value])) or [statement]
    return lines


def _reading(node: Node) -> list[str]:
    if node.type == "bf16":
        return ["assert got.dtype == torch.bfloat16, got.dtype", "got = got.float().numpy()"]
    return ["got = to_numpy(got)" if node.type.startswith("f8") else "got = got.numpy()"]


def torch_idiom(call: FailingCall) -> Draft | None:
    if call.options["device"] != "cpu":
        return None
    writer, parts = Torch(call.graph, call.options), parts_of(call.source)
    lines = _with_tensor_consts(parts.before_run, call, writer)
    lines.append(f"torch.set_num_threads({writer.threads})")
    for x in call.inputs:
        lines += _input_lines(call, x, writer)
    return Draft(lines, f"graph({call.arguments})", _reading, parts.imports, widens_bf16=True)


def compiled_idiom(call: FailingCall) -> Draft | None:
    if not (draft := torch_idiom(call)):
        return None
    names = [x.variable for x in call.inputs]
    overwritten = Torch(call.graph, call.options).plan.overwritten
    spares = [f"copy.deepcopy({x})" if i in overwritten else x for i, x in enumerate(names)]
    draft.lines.append(f'print("eager:   ", *graph({", ".join(spares)}))')
    if call.graph.dynamic == "batch":
        draft.lines += [f"torch._dynamo.maybe_mark_dynamic({name}, 0)" for name in names]
    *setup, _reset, compiling = parts_of(call.source.replace("backend='inductor', ", "")).after_run
    results = f"results = {compiling.removeprefix('compiled = ')}({call.arguments})"
    draft.lines += [*setup, results, 'print("compiled:", *results)']
    draft.call = "results"
    return draft
