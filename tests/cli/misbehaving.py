"""An adapter for neg and abs that goes wrong in one way: --backend misbehaving.py:how=WAY."""

import os
import subprocess
import time
from pathlib import Path

import numpy as np

import lockstep

NAME = "misbehaving"
OPS = ["neg", "abs"]
OPTIONS = {"how": "not-at-all", "file": ""}
calls = 0
hoard = []


def leave_children(pid_file):
    """One by a fork, and one in a session of its own."""
    forked = os.fork()
    if forked == 0:
        time.sleep(600)
        os._exit(0)
    detached = subprocess.Popen(["sleep", "600"], start_new_session=True, close_fds=False)
    with open(pid_file, "a") as pids:
        print(forked, detached.pid, file=pids)


def misbehave(how, file, graph, inputs):
    has_abs = any(node.op == "abs" for node in graph.nodes)
    if (
        (how == "hang-on-nan" and has_abs and any(np.isnan(x).any() for x in inputs))
        or (how == "hang-later" and calls > 20)
        or (how == "hang-when-told" and Path(file).exists())
    ):
        time.sleep(1e6)
    if how == "decline-abs" and has_abs:
        raise lockstep.Declined("the abs kernel is not loaded")
    if how == "decline-later" and calls > 3:
        raise lockstep.Declined("the device is lost")
    if how == "decline-odd" and inputs[0].size % 2 == 1:
        raise lockstep.Declined(f"{inputs[0].size} cells are odd")
    if how in ("raise-without-ops", "raise-both") and len(graph.nodes) == 1:
        raise ValueError("a model needs an op")
    if how in ("raise-always", "raise-both"):
        raise RuntimeError(f"no licence server at port {calls} for '{graph.nodes[0].name}'")
    if how == "leak":
        hoard.append(np.ones(1 << 22))
    if how == "fork" and calls == 1:
        leave_children(file)
    if how == "slow":
        time.sleep(sum(x.size for x in inputs) * 2e-6)


def prepare(graph, options):
    def run(*inputs):
        global calls
        calls += 1
        misbehave(options["how"], options["file"], graph, inputs)
        values = dict(zip((node.name for node in graph.inputs), inputs))
        for node in graph.nodes:
            if node.op == "const":
                values[node.name] = node.value
            elif node.op in OPS:
                x = values[node.parents[0].name]
                is_negated = node.op == "neg" or options["how"] == "wrong-abs"
                values[node.name] = -x if is_negated else np.abs(x)
        return [np.array(values[node.name]) for node in graph.outputs]

    return run
