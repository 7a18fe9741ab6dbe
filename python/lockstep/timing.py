"""Timing a case for `oracle bench`."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np

from lockstep import Array, Graph, Options, Runner

Timed = Callable[[], Sequence[Any]]

# Two ulp of the largest cell, for the types that are too coarse for the usual margin.
_MARGINS = {"f16": 2**-9, "bf16": 2**-6, "f8e4m3": 2**-2, "f8e5m2": 2**-1}


def ready_to_time(
    adapter: ModuleType, graph: Graph, options: Options, runner: Runner, inputs: list[Array]
) -> Timed:
    """An adapter's own `timed` is not the code that was tested, so it must give like results."""
    if not hasattr(adapter, "timed"):
        return partial(runner, *inputs)
    wanted = [np.array(result).astype(np.float64) for result in runner(*inputs)]
    timed: Timed = adapter.timed(graph, options, inputs)
    for node, want, got in zip(graph.outputs, wanted, timed()):
        got = got.cpu().double() if hasattr(got, "double") else got
        got = np.asarray(got.cpu() if hasattr(got, "cpu") else got).astype(np.float64)
        margin = _MARGINS.get(node.type, 1e-4) * np.abs(want[np.isfinite(want)]).max(initial=0)
        if not np.allclose(got, want, atol=margin, equal_nan=True):
            raise ValueError(f"`timed` gives another `{node.name}` than the runner")
    return timed


def median_seconds(timed: Timed, budget: float) -> float:
    """Of the calls that fit the budget, after the first."""
    timed()
    samples: list[float] = []
    deadline = time.perf_counter() + budget
    while (start := time.perf_counter()) < deadline or not samples:
        timed()
        samples.append(time.perf_counter() - start)
    return statistics.median(samples)
