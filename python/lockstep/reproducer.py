"""A script that shows a finding with the runtime and NumPy alone."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from lockstep import Array, Graph
from lockstep.dtypes import DTYPE_SOURCES, ML_TYPES, bits_of, type_of
from lockstep.scope import SEAM
from lockstep.source import array_literal, is_uniform, large_consts, needs_ml_dtypes
from lockstep.wire import Payload

_MOST_LISTED = 512

_PERTURB = "ctypes.CDLL(None).mallopt(-6, 165)  # glibc: bytes left unwritten hold 0x5a"

_JUDGE = """
def in_order(x):
    if x.dtype == np.int64:  # Lockstep has one value for all those past 32 bits
        return np.where(x == x.astype(np.int32), x, -(2**31))
    if x.dtype.kind in "iub":
        return x.view(np.uint8) if x.dtype == bool else x
    bits = x.view(f"i{x.itemsize}").astype(np.int64)
    return np.where(bits < 0, bits ^ (2 ** (8 * x.itemsize - 1) - 1), bits)  # -0 < +0


def is_wrong(name, actual, expected, low, high, may_be_nan):
    actual = np.asarray(actual)
    if (actual.shape, actual.dtype) != (expected.shape, expected.dtype):
        print(name, "is", actual.dtype, actual.shape, "and not", expected.dtype, expected.shape)
        return True
    is_right = (in_order(low) <= in_order(actual)) & (in_order(actual) <= in_order(high))
    is_right |= in_order(actual) == in_order(expected)
    # may_be_nan is 1 where any NaN will do, or else the bits of the one that will.
    is_that_nan = actual.view(f"u{actual.itemsize}") == may_be_nan.view(np.uint32)
    is_right |= np.isnan(actual) & ((may_be_nan == 1) | is_that_nan)
    for cell in map(tuple, np.argwhere(~is_right)[:8].tolist()):
        print(f"{name}{list(cell)}: expected {expected[cell]!s}, got {actual[cell]!s}")
    return not is_right.all()
"""


class Literals:
    """Small arrays stand in the script, and large ones in a file beside it."""

    def __init__(self) -> None:
        self.large: dict[str, Array] = {}

    def of(self, array: Array) -> str:
        if array.size <= _MOST_LISTED or is_uniform(array):
            return array_literal(array)
        name = f"a{len(self.large)}"
        if type_of(array.dtype) in ML_TYPES:  # NumPy's files cannot name these dtypes
            self.large[name] = bits_of(array)
            return f'DATA["{name}"].view({DTYPE_SOURCES[type_of(array.dtype)]})'
        self.large[name] = array
        return f'DATA["{name}"]'


def write_reproducer(
    folder: Path,
    graph: Graph,
    source: str,
    placings: list[str],
    payload: Payload,
    earlier_calls: list[list[Array]],
) -> None:
    """The payload has the inputs, then each output's value, bounds and where a NaN will do."""
    literals = Literals()
    body = ["# The same session ran other sizes first."] if earlier_calls else []
    body += [f"run({', '.join(map(literals.of, inputs))})" for inputs in earlier_calls]
    body.append("inputs = []")
    for node, placing in zip(graph.inputs, placings):
        cells = literals.of(payload.array(node.shape, node.dtype))
        body += [f"x = {cells}", f"inputs.append({placing})"]
    body += ["results = run(*inputs)", "wrong = False"]
    for number, node in enumerate(graph.outputs):
        body += ["wrong |= is_wrong(", f"    {node.name!r},", f"    results[{number}],"]
        for key in ("expected", "low", "high", "may_be_nan"):
            dtype = np.dtype(np.int32) if key == "may_be_nan" else node.dtype
            body.append(f"    {key}={literals.of(payload.array(node.shape, dtype))},")
        body.append(")")
    body += ['print("wrong" if wrong else "all as expected")', "sys.exit(int(wrong))"]

    weights = large_consts(graph) if "CONSTS" in source else {}
    consts = ", ".join(f'"{name}": {literals.of(cells)}' for name, cells in weights.items())

    head = ['"""Exits with 1 while a result is outside `low` to `high`, or with an error."""', ""]
    head += ["import ctypes", "import sys"]
    head += ["from pathlib import Path"] if graph.onnx or literals.large else []
    head += ["", "import ml_dtypes"] if needs_ml_dtypes(graph) else [""]
    head += ["import numpy as np", "", _PERTURB]
    if graph.onnx:
        head.append('MODEL = Path(__file__).with_name("model.onnx").read_bytes()')
    if literals.large:
        np.savez_compressed(folder / "data.npz", **literals.large)  # type: ignore[arg-type]
        head.append('DATA = np.load(Path(__file__).with_name("data.npz"))')
    if consts:
        head.append(f"CONSTS = {{{consts}}}")
    source = source.replace(SEAM, "\n")
    (folder / "repro.py").write_text("\n".join([*head, source, _JUDGE, "", *body, ""]))
