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


def ready_to_time(
    adapter: ModuleType, graph: Graph, options: Options, runner: Runner, inputs: list[Array]
) -> Timed:
    """An adapter's own `timed` is not the code that was tested, so it must give like results."""
    if not hasattr(adapter, "timed"):
        return partial(runner, *inputs)
    wanted = [np.array(result) for result in runner(*inputs)]
    timed: Timed = adapter.timed(graph, options, inputs)
    for node, want, got in zip(graph.outputs, wanted, timed()):
        margin = 1e-4 * np.abs(want[np.isfinite(want)]).max(initial=0)
        got = got.cpu() if hasattr(got, "cpu") else got
        if not np.allclose(np.asarray(got), want, atol=margin, equal_nan=True):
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
