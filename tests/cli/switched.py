"""A runtime for `neg` with an optimiser of many passes. Its option `bug` plants a fault."""

import itertools

from lockstep import Declined, Switch

OPS = ["neg"]
OPTIONS = {"bug": "none", "harm": "x"}

PASSES = [f"pass{number}" for number in range(20)]
graphs = itertools.count()


def switches(options):
    late = Switch("late", parts=[Switch("fold", "fold=False"), Switch("<b>odd")])
    optimiser = Switch("optimiser", "level=0", [*map(Switch, PASSES), late])
    return [optimiser, Switch("vectors", environment="NO_VECTORS=1")]


def is_faulty(bug, off):
    def runs(name):
        return not off & {name, "optimiser", *(["late"] if name not in PASSES else [])}

    return {
        "none": False,
        "kernel": True,
        "optimiser": "optimiser" not in off,
        "either": runs("pass3") or runs("pass17"),
        "chain": runs("pass3") and runs("pass17"),
        "odd": runs("<b>odd"),
        "declines": True,
        "required": runs("pass12"),
        "flaky": runs("fold") and next(graphs) % 3 == 0,
        # It goes by itself, at the very time that a switch is first tried.
        "fades": not is_faulty.has_faded,
    }.get(bug, runs(bug))


is_faulty.has_faded = False


def source(graph, options):
    bug, off = options["bug"], graph.off
    is_faulty.has_faded |= bool(off)
    if len(graph.nodes) != 2 or (bug == "declines" and off):
        raise Declined("not this")
    if bug == "required" and "pass1" in off and "optimiser" not in off:
        raise RuntimeError("pass1 is required")
    fault = '"NO_VECTORS" not in os.environ' if bug == "vectors" else is_faulty(bug, off)
    return f"import os\n\nrun = lambda x: [{options['harm']} if {fault} else -x]\n"
