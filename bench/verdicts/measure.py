"""How well `oracle diff` judges whole models. bench/verdicts/run starts this."""

from __future__ import annotations

import argparse
import contextlib
import importlib
import json
import os
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from models import DATA_KINDS, Model, mlp, random_model, transformer

from lockstep import Array, Node
from lockstep.scope import load_source
from lockstep.source import ELEMENTWISE_OPS

# rtol and atol: NumPy's default, PyTorch's for float32, and a common loose choice.
TOLERANCES = ((1e-5, 1e-8), (1.3e-6, 1e-5), (1e-3, 1e-3))
# JAX compiles each window afresh, so it gets a smaller share of the runs.
SHARES = {"numpy": 0.24, "torch": 0.24, "onnxruntime": 0.24, "liberal": 0.24, "jax": 0.04}
FAULTS = {
    "scale": "0.1% off",
    "row": "a row zeroed",
    "term": "a term dropped",
    "fused": "0.1% off when fused",
}
PLANTED = str(Path(__file__).with_name("planted.py"))
BATCH = 40


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*titles: str) -> None:
    print()
    row(*titles)
    print("|---" * len(titles) + "|")


def judged(oracle: str, backend: str, models: Iterator[Model]) -> Iterator[tuple[Model, Any]]:
    """Each model with its entry in the JSON of `oracle diff`."""
    while batch := [model for _, model in zip(range(BATCH), models)]:
        with tempfile.TemporaryDirectory() as folder:
            for number, model in enumerate(batch):
                model.save(Path(folder, f"{number:03}.case"))
            command = [oracle, "diff", folder, "--backend", backend, "--sanitizer=none", "--json"]
            done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
        yield from zip(batch, json.loads(done.stdout)["cases"], strict=True)


def output(model: Model, adapter: str, dtype: type = np.float32) -> Array:
    """The model's result in this process. On float64 inputs NumPy computes in float64."""
    module = importlib.import_module(adapter)
    source = module.source(model.graph, getattr(module, "OPTIONS", {}))
    if dtype is np.float64:
        source = source.replace(".astype(np.float32)", "")
    return np.asarray(load_source(source, model.graph)["run"](model.x.astype(dtype))[0])


def count_allclose(counts: Counter[Any], model: Model, result: Array) -> None:
    exact = output(model, "numpy_adapter", np.float64)
    counts.update(pair for pair in TOLERANCES if not np.allclose(result, exact, *pair))


def allclose_titles(what: str) -> list[str]:
    return [f"allclose({rtol:g}, {atol:g}) {what}" for rtol, atol in TOLERANCES]


def is_tanh_above_one(case: Any) -> bool:
    """A true finding in ONNX Runtime, which docs/found.md lists. Such a run is no sound one."""
    ops = {each["op"] for each in case.get("faulty", [])}
    return ops == {"tanh"} and all(
        abs(float(cell["actual"]["value"])) > 1 for cell in case["cells"]
    )


def sound(oracle: str, first_seed: int, runs: int) -> bool:
    heading(
        "backend",
        "runs",
        "alarms",
        "tanh above 1",
        "proved",
        "estimated",
        "not judged",
        "most of the spread's limit",
        *allclose_titles("alarms"),
    )
    is_clean = True
    for backend, share in SHARES.items():
        seeds = range(first_seed, first_seed + round(runs * share))
        first_seed = seeds.stop
        counts: Counter[Any] = Counter()
        closest = 0.0
        is_here = backend in ("numpy", "torch", "jax")
        for seed, (model, case) in zip(seeds, judged(oracle, backend, map(random_model, seeds))):
            outcome = case["basis"] if case["outcome"] == "ok" else case["outcome"]
            if backend == "onnxruntime" and is_tanh_above_one(case):
                outcome = "tanh"
            elif outcome not in ("proved", "estimated", "unjudged"):
                print(f"seed {seed}: {case['message']}")
                outcome, is_clean = "alarm", False
            counts[outcome] += 1
            closest = max(closest, case.get("share_of_spread", 0))
            if is_here:
                count_allclose(counts, model, output(model, f"{backend}_adapter"))
        outcomes = (counts[key] for key in ("alarm", "tanh", "proved", "estimated", "unjudged"))
        row(
            backend,
            len(seeds),
            *outcomes,
            f"{closest:.0%}",
            *(counts[pair] if is_here else "" for pair in TOLERANCES),
        )
    return is_clean


def can_have(node: Node, fault: str) -> bool:
    if fault == "term":
        return node.op in ("matmul", "reduce_mean")
    return bool(node.parents) and (fault != "fused" or bool(node.parents[0].parents))


def with_fault(seed: int, fault: str) -> Iterator[Model]:
    """Yields the model if its fault, in a random node, changes any bit of the output."""
    model = random_model(seed)
    before = output(model, "numpy_adapter")
    nodes = [node for node in model.nodes if can_have(node, fault)]
    nodes[model.random.integers(len(nodes))].name += f"__{fault}"
    if output(model, "planted").tobytes() != before.tobytes():
        yield model


def faults(oracle: str, first_seed: int, runs: int) -> bool:
    heading(
        "fault",
        "reach an output",
        "caught",
        "just the right node named",
        "proved",
        *allclose_titles("catches"),
    )
    total: Counter[Any] = Counter()
    for number, (fault, title) in enumerate(FAULTS.items()):
        seeds = range(first_seed + number * runs, first_seed + (number + 1) * runs)
        counts: Counter[Any] = Counter()
        models = (model for seed in seeds for model in with_fault(seed, fault))
        for model, case in judged(oracle, PLANTED, models):
            planted = [node.name for node in model.nodes if "__" in node.name]
            is_caught = case["outcome"] == "divergence"
            is_named = [each["node"] for each in case.get("faulty", [])] == planted
            if not is_caught or not is_named:
                print(f"{planted[0]} on {model.data} data: {case.get('message', 'missed')}")
            counts.update(reach=1, caught=is_caught, named=is_caught and is_named)
            counts.update(proved=is_caught and case["basis"] == "proved")
            count_allclose(counts, model, output(model, "planted"))
        row(title, *(counts[key] for key in ("reach", "caught", "named", "proved", *TOLERANCES)))
        total += Counter() if fault == "fused" else counts
    return total["named"] >= 0.99 * total["reach"] > 0


def resident_bytes(pid: int) -> int:
    """Of a process and its descendants. A page that two of them share counts twice."""
    with contextlib.suppress(OSError):
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return own + sum(resident_bytes(int(child)) for child in children)
    return 0


def time_model(oracle: str, title: str, model: Model) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        case, onnx = Path(folder, "model.case"), Path(folder, "model.onnx")
        model.save(case)
        subprocess.run([oracle, "convert", case, onnx], check=True)
        started, peak = time.monotonic(), 0
        command = [oracle, "diff", str(onnx), "--backend", "onnxruntime", "--json"]
        report = Path(folder, "report.json")
        with report.open("w") as out, subprocess.Popen(command, stdout=out) as diff:
            while diff.poll() is None:
                peak = max(peak, resident_bytes(diff.pid))
                time.sleep(0.02)
        seconds = time.monotonic() - started
        (result,) = json.loads(report.read_text())["cases"]
    verdict = f"{result['outcome']}, {result.get('basis')}, {result.get('resolution', 1):.4%}"
    row(
        title, f"{seconds:.1f}", f"{model.weight_bytes / 2**20:.0f}", f"{peak / 2**20:.0f}", verdict
    )
    return diff.returncode == 0


def sizes(oracle: str, seed: int) -> bool:
    heading(
        "on ONNX Runtime, 128 rows",
        "seconds",
        "weights, MiB",
        "peak memory, MiB",
        "verdict and resolution",
    )
    data = DATA_KINDS[0]
    return all(
        [
            time_model(oracle, "768-3072-768", mlp(seed, data, 128, [768, 3072, 768])),
            time_model(oracle, "4096-4096", mlp(seed, data, 128, [4096, 4096])),
            time_model(oracle, "12 layers of 768", mlp(seed, data, 128, [768] * 13)),
            time_model(oracle, "120 layers of 768", mlp(seed, data, 128, [768] * 121)),
            time_model(
                oracle, "12 GPT-2 blocks of 768", transformer(seed, data, 128, 768, 12, False)
            ),
            time_model(
                oracle, "12 Llama blocks of 768", transformer(seed, data, 128, 768, 12, True)
            ),
        ]
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("oracle")
    parser.add_argument("part", choices=["sound", "faults", "sizes"])
    parser.add_argument(
        "--seed", type=int, default=1_000_000, help="the first; lower ones chose the spread's limit"
    )
    parser.add_argument("--runs", type=int, help="2100 sound runs in all, or 150 of each fault")
    given = parser.parse_args()
    ELEMENTWISE_OPS.extend(["sqrt", "tanh", "sigmoid", "relu"])
    np.seterr(all="ignore")
    if given.part == "sound":
        return int(not sound(given.oracle, given.seed, given.runs or 2100))
    if given.part == "faults":
        return int(not faults(given.oracle, given.seed, given.runs or 150))
    return int(not sizes(given.oracle, given.seed))


if __name__ == "__main__":
    raise SystemExit(main())
