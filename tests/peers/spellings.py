"""Each spelling of a backend changes its source or its model, and still means the op.

Usage: spellings.py ORACLE BACKEND TYPE...
The types are those that it tries besides f32.
"""

import importlib
import json
import os
import subprocess
import sys
from pathlib import Path

SOURCES = {
    "x": "param T[3,4] uniform 1 at {0: 0, 1: -0, 2: inf, 3: nan}",
    "y": "param T[3,4] uniform 2 order=[1,0]",
    "z": "param T[3,4] uniform 3 pad=3",
    "w": "param T[4,5] uniform 4",
    "v": "param T[4] uniform 5",
    "b": "param T[5] uniform 6",
    "cube": "param T[2,3,4] uniform 7 order=[0,2,1]",
    "stack": "param T[2,4,2] uniform 8",
    "column": "param T[3,1] uniform 9",
    "mask": "param bool[3,4] uniform 10",
    "rows": "param i32[2] {2, -3}",
    "cells": "param i64[1,4] {2, 0, 1, -1}",
    "row": "param T[1,4] uniform 11",
    "zero": "const T[] {0}",
    "one": "const T[] {1}",
    "two": "const T[] {2}",
    "twos": "const T[4] cycle {2}",
}
FUNCTIONS = ["neg", "abs", "exp", "log", "sqrt", "rsqrt", "tanh", "sigmoid", "erf", "sin", "cos"]
FUNCTIONS += ["floor", "round", "relu", "silu", "hard_swish", "hard_sigmoid", "detach"]
BINARY = ["add", "sub", "mul", "div", "pow", "max", "min", "equal", "less", "less_equal"]
PARTS = ["axis=1 start=1 stop=3", "axis=0 step=-2", "axis=-1 start=-2", "axis=1 step=2"]
FOLDS = ["cube axes=[1]", "cube axes=[2] keep=1", "cube axes=[0,-1]", "flat", "cube"]

# For each op, the rest of some statements. Every spelling of the op must fit one of them.
USES = {
    **{op: ["y"] for op in FUNCTIONS},
    **{op: ["x y", "y y", "x two", "one y", "y v"] for op in BINARY},
    **dict.fromkeys(("reduce_sum", "reduce_mean", "reduce_max", "reduce_min"), FOLDS),
    **{op: ["cube axis=1", "cube axis=-1 keep=1", "flat axis=0"] for op in ("argmax", "argmin")},
    **{op: ["y axis=-1", "y axis=0"] for op in ("softmax", "cumsum")},
    "log_softmax": ["y axis=0"],  # Along the last axis it meets a bug of corpus/found/torch.
    "where": ["mask x y", "mask zero x", "mask x two"],
    "cast": ["y type=f16", "y type=f32"],
    "matmul": ["y w", "y v", "v w", "v v", "cube w", "cube stack", "y stack"],
    "linear": ["y w b trans_w=1", "y z"],
    "swap": ["y depth=0", "cube depth=0", "cube depth=1"],
    "permute": ["y axes=[1,0]", "cube axes=[2,1,0]", "cube axes=[1,-1,0]"],
    "reshape": [f"cube shape={s}" for s in ("[6,4]", "[2,1,3,4,1]", "[2,3,2,2]")]
    + ["column shape=[3]"],
    "flatten": ["cube"],
    "broadcast_to": ["column shape=[3,4]", "column shape=[2,3,2]"],
    "windows": ["y window=[2]"],
    "concat": ["x y axis=1"],
    "slice": [f"x {part}" for part in PARTS],
    "update": [f"x {u} {part}" for n, part in enumerate(PARTS) for u in ("two", f"part{n}")]
    + [f"y {u} {PARTS[0]}" for u in ("column", "shifted", "raised")],
    "gather": ["x rows axis=0"],
    "scatter": ["x cells row axis=0", "y cells row axis=0 add=1"],
}
STEPS = {
    "flat": "flatten cube",
    **{f"part{number}": f"slice z {part}" for number, part in enumerate(PARTS)},
    "shifted": "slice y axis=1 stop=2",
    "same": f"slice y {PARTS[0]}",
    "raised": "add same two",
}
CONST_USES = [f"{op} {pair}" for op in BINARY for pair in ("x zero", "x two", "two x", "two one")]
CONST_USES += ["where mask x zero", "where mask one zero", f"update x two {PARTS[0]}"]
CONST_USES += ["clip y zero one", "pad y two pads=[1,0,0,1]", "add y twos"]

ONLY_FLOATS = {"div", "pow", "reduce_mean", "softmax", "log_softmax", "linear", *FUNCTIONS}
ONLY_FLOATS -= {"neg", "abs", "relu", "detach"}


TURNS = ["swap", "permute"]
OF_ONNX = {
    **{word: ["const"] for word in ("float", "inline", "full")},
    "sum": ["add"],
    "mirrored": ["less", "less_equal"],
    "clamp": ["relu"],
    "reciprocal": ["div"],
    "square": ["mul"],
    "like": ["cast"],
    "gemm": ["matmul"],
    "linear": ["matmul"],
    "einsum": ["matmul", "reduce_sum", *TURNS],
    "t": TURNS,
    "inferred": ["reshape", "flatten", "broadcast_to"],
    "repeat": ["broadcast_to"],
    "squeeze": ["reshape"],
    "flatten": ["reshape"],
    **{word: ["slice"] for word in ("narrow", "split", "index")},
    "global_pool": ["reduce_mean", "reduce_max"],
}

# It notes a digest of what the runtime would get, by the name of the case's input.
DIGEST_ADAPTER = """
import hashlib
from lockstep import Declined
import {0} as peer
from {0} import *
_expands = getattr(peer, "_expands", None)

def source(graph, options):
    digest = hashlib.sha256(peer.source(graph, options).encode() + graph.onnx).hexdigest()
    with open("digests.txt", "a") as log:
        print(graph.inputs[0].name, digest, file=log)
    raise Declined("it only looks")
"""


def graph(statement, prefix, type_name, word, const_word):
    """The lines of one statement, with sources of its own, so that it may overwrite them."""
    known, lines = SOURCES | STEPS, {}

    def define(name, text):
        op, *words = text.split()
        for each in filter(known.__contains__, words):
            define(each, known[each])
        if type_name[0] in "iu" and "T[" in text and op == "param":
            words = [words[0], "range=[0,9]", *words[1:3], *(w for w in words[3:] if "=" in w)]
        text = " ".join([op, *(prefix + each if each in known else each for each in words)])
        spelling = const_word if op == "const" else word * (name == "r")
        text = text.replace("T[", f"{type_name}[") + f" as={spelling}" * bool(spelling)
        lines.setdefault(name, f"{prefix}{name} = {text}")

    define("r", statement)
    return list(lines.values())


def case(name, op, type_name, word, setup=""):
    statements = CONST_USES if op == "const" else [f"{op} {use}" for use in USES[op]]
    statements = [
        s for s in statements if type_name[0] not in "iu" or s.split()[0] not in ONLY_FLOATS
    ]
    lines = ["lockstep 7", setup, f"{name} = input [] {{0}}"]
    for number, statement in enumerate(statements):
        words = ("", word) if op == "const" else (word, "")
        lines += graph(statement, f"g{number}_", type_name, *words)
    outputs = " ".join(f"g{number}_r" for number in range(len(statements)))
    return "\n".join([*lines, f"output {outputs}", ""]) if statements else ""


def diff(oracle, backend, folder):
    command = [oracle, "diff", "--backend", backend, "--json", folder]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)["cases"]


def main(oracle, backend, *types):
    module = backend.partition(":")[0].replace("-", "_") + "_adapter"
    root = Path(__file__).parents[2]
    sys.path += [str(root / "adapters"), str(root / "python")]
    adapter = importlib.import_module(module)
    for folder in ("spelled", "both"):
        os.mkdir(folder)
    rows = [(w, op, "") for w, ops in getattr(adapter, "_SPELLINGS", OF_ONNX).items() for op in ops]
    if module == "torch_compile_adapter":  # It gets the very calls that `torch` does.
        rows = [row for row in rows if row[1] == "update"]
    if backend == "onnxruntime":
        old_ops = sorted(USES.keys() - {"hard_swish", "scatter"})
        rows += [("", op, f"setup opset={n}") for n in (11, 13, 24) for op in old_ops]
    if {"dynamic", "onnx_spellings"} & {*getattr(adapter, "TAKES", ())}:
        rows += [("", "matmul", f"setup dynamic={axes}") for axes in ("batch", "all")]
    names = []
    for word, op, setup in rows:
        name = f"{op}_{word or setup.partition(' ')[2].replace('=', '_')}"
        names.append(name)
        Path(f"both/{name}.case").write_text(case(name, op, "f32", word, setup))
        Path(f"both/{name}-plain.case").write_text(case(name, op, "f32", ""))
        for type_name in ("f32", *types):
            if text := case(name, op, type_name, word, setup):
                Path(f"spelled/{name}-{type_name}.case").write_text(text)

    Path("digests.py").write_text(DIGEST_ADAPTER.format(module))
    diff(oracle, "digests.py", "both")
    digests = {name: set() for name in names}
    for name, digest in map(str.split, Path("digests.txt").read_text().splitlines()):
        digests[name].add(digest)
    faults = [f"{name} changes nothing" for name in names if len(digests[name]) != 2]

    results = diff(oracle, backend, "spelled")
    for result in results:
        may_lack_type = result["outcome"] == "declined" and not result["path"].endswith("f32.case")
        if result["outcome"] != "ok" and not may_lack_type:
            faults.append(f"{result['path']}: {result['outcome']}: {result.get('message')}")
    agree = sum(result["outcome"] == "ok" for result in results)
    print(*faults, f"{len(rows)} spellings; {agree} of {len(results)} cases agree", sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
