"""A script that shows a finding with the runtime and NumPy alone."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from lockstep import Array, Graph
from lockstep.scope import SEAM
from lockstep.source import array_literal, large_consts
from lockstep.wire import Payload

_MOST_LISTED = 512

_PERTURB = "ctypes.CDLL(None).mallopt(-6, 165)  # glibc: cells left unwritten show as 1.5e16"

_JUDGE = """
def is_wrong(name, actual, expected, low, high, may_be_nan):
    actual = np.asarray(actual)
    if (actual.shape, actual.dtype) != (expected.shape, expected.dtype):
        print(name, "is", actual.dtype, actual.shape, "but should be float32", expected.shape)
        return True
    in_order = lambda x: x.view(np.int32) ^ ((x.view(np.int32) >> 31) & 0x7FFFFFFF)  # -0 < +0
    is_right = (in_order(low) <= in_order(actual)) & (in_order(actual) <= in_order(high))
    is_right |= (in_order(actual) == in_order(expected)) | (np.isnan(actual) & (may_be_nan > 0))
    for cell in map(tuple, np.argwhere(~is_right)[:8].tolist()):
        print(f"{name}{list(cell)}: expected {expected[cell]!s}, got {actual[cell]!s}")
    return not is_right.all()
"""


class Literals:
    """Small arrays stand in the script, and large ones in a file beside it."""

    def __init__(self) -> None:
        self.large: dict[str, Array] = {}

    def of(self, array: Array) -> str:
        if (
            array.size <= _MOST_LISTED
            or (array.view(np.uint32) == array.view(np.uint32).flat[0]).all()
        ):
            return array_literal(array)
        name = f"a{len(self.large)}"
        self.large[name] = array
        return f'DATA["{name}"]'


def write_reproducer(
    folder: Path, graph: Graph, source: str, placings: list[str], payload: Payload
) -> None:
    """The payload has the inputs, then each output's value, bounds and where a NaN will do."""
    literals = Literals()
    body = ["inputs = []"]
    for node, placing in zip(graph.inputs, placings):
        body += [f"x = {literals.of(payload.array(node.shape))}", f"inputs.append({placing})"]
    body += ["results = run(*inputs)", "wrong = False"]
    for number, node in enumerate(graph.outputs):
        body += ["wrong |= is_wrong(", f'    "{node.name}",', f"    results[{number}],"]
        for key in ("expected", "low", "high", "may_be_nan"):
            body.append(f"    {key}={literals.of(payload.array(node.shape))},")
        body.append(")")
    body += ['print("wrong" if wrong else "all as expected")', "sys.exit(int(wrong))"]

    weights = large_consts(graph) if "CONSTS" in source else {}
    consts = ", ".join(f'"{name}": {literals.of(cells)}' for name, cells in weights.items())

    head = ['"""Exits with 1 while a result is outside `low` to `high`, or with an error."""', ""]
    head += ["import ctypes", "import sys"]
    head += ["from pathlib import Path"] if graph.onnx or literals.large else []
    head += ["", "import numpy as np", "", _PERTURB]
    if graph.onnx:
        head.append('MODEL = Path(__file__).with_name("model.onnx").read_bytes()')
    if literals.large:
        np.savez_compressed(folder / "data.npz", **literals.large)  # type: ignore[arg-type]
        head.append('DATA = np.load(Path(__file__).with_name("data.npz"))')
    if consts:
        head.append(f"CONSTS = {{{consts}}}")
    source = source.replace(SEAM, "\n")
    (folder / "repro.py").write_text("\n".join([*head, source, _JUDGE, "", *body, ""]))
