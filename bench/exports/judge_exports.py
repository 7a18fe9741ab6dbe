"""Judges exported models on ONNX Runtime: as they are, and with one node off.

Exits with 1 unless each sound run agrees, and each faulty one names just the planted node.
"""

from __future__ import annotations

import argparse
import itertools
import json
import random
import re
import resource
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import networks
import onnx

EXPORTERS = ("torchscript", "dynamo")
FORMS = ("static", "dynamic", "f16")
FAULTY = Path(__file__).with_name("one_node_off.py")


@dataclass
class Run:
    result: dict[str, Any]
    seconds: float
    cpu_seconds: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.1f} s of CPU)"


def judge(oracle: Path, model: Path, backend: str) -> Run:
    """The CPU time leaves out that of the runtime's own process."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    command = [str(oracle), "diff", "--json", "--backend", backend, str(model)]
    printed = subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Run(json.loads(printed)["cases"][0], time.monotonic() - start, cpu)


def nodes_to_plant_in(model: Path) -> list[onnx.NodeProto]:
    """Those whose first result is a float, is read, and follows from the cells of an input."""
    graph = onnx.shape_inference.infer_shapes(onnx.load(model, load_external_data=False)).graph
    floats = {
        value.name
        for value in [*graph.value_info, *graph.output]
        if value.type.tensor_type.elem_type in (onnx.TensorProto.FLOAT, onnx.TensorProto.FLOAT16)
    }
    read = {name for node in graph.node for name in node.input} | {y.name for y in graph.output}
    varying = {value.name for value in graph.input}
    for node in graph.node:
        operands = {"Shape": [], "CastLike": node.input[:1]}.get(node.op_type, node.input)
        if varying.intersection(operands):
            varying.update(node.output)
    fit = floats & read & varying
    return [node for node in graph.node if node.output[0] in fit]


def judge_sound(oracle: Path, model: Path) -> bool:
    run = judge(oracle, model, "onnxruntime")
    result = run.result
    if result["outcome"] != "ok":
        print(f"{model.stem}: FALSE ALARM: {result['message']}")
        return False
    is_whole = not any(key in result for key in ("trusted", "unjudged_cells"))
    refused = f" {n} piece(s) NOT RUN," if (n := result.get("refused_pieces")) else ""
    print(
        f"{model.stem}: agrees{'' if is_whole else ' ONLY IN PART'}, {result['basis']};",
        f"{result.get('nodes_judged', 0)} nodes,{refused} {len(result.get('sizes', [0]))} size(s),",
        f"would notice {100 * result['resolution']:.2g}%; {run}",
    )
    return is_whole


def judge_faulty(oracle: Path, model: Path, node: onnx.NodeProto, by: float) -> bool:
    run = judge(oracle, model, f"{FAULTY}:node={node.name},by={by}")
    named = [fault["node"] for fault in run.result.get("faulty", [])]
    is_named = run.result["status"] == 1 and named == [node.name]
    fate = "named" if is_named else f"MISSED: {run.result['outcome']}, naming {named}"
    print(f"  {node.name} ({node.op_type}) {by:.0%} off: {fate}; {run}")
    return is_named


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("oracle", type=Path)
    parser.add_argument("folder", type=Path, help="keeps the exported models")
    parser.add_argument("size", choices=["small", "large"])
    parser.add_argument("--only", default="", help="a pattern for KIND-EXPORTER-FORM")
    parser.add_argument("--nodes", type=int, default=1, help="the faults for each model")
    parser.add_argument("--seed", type=int, default=0, help="picks the nodes")
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    kinds, forms = (networks.SMALL, FORMS) if given.size == "small" else (networks.LARGE, FORMS[:1])
    sound: Counter[bool] = Counter()
    faulty: Counter[bool] = Counter()
    for kind, exporter, form in itertools.product(kinds, EXPORTERS, forms):
        model = given.folder / f"{kind}-{exporter}-{form}.onnx"
        if not re.search(given.only, model.stem):
            continue
        if not model.exists():
            networks.export(kind, exporter, form, model)
        sound[judge_sound(given.oracle, model)] += 1
        nodes = nodes_to_plant_in(model)
        random.Random(f"{given.seed} {model.stem}").shuffle(nodes)
        for node in nodes[: given.nodes]:
            faulty[judge_faulty(given.oracle, model, node, 0.05 if form == "f16" else 0.01)] += 1
        sys.stdout.flush()
    print(f"{sound[True]} of {sound[True] + sound[False]} sound models agree")
    print(f"{faulty[True]} of {faulty[True] + faulty[False]} faulty nodes are named")
    return int(not sound or sound[False] + faulty[False] > 0)


if __name__ == "__main__":
    sys.exit(main())
