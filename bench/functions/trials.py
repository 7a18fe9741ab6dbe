"""One run of the benchmark: a kernel, in one type, under `lockstep.check` or `assert_close`."""

from __future__ import annotations

import importlib
import time
from typing import NamedTuple

import torch
from calls import copies, random_dy, random_inputs, results
from kernels import KERNELS

TOLERANCES = {"assert_close": None, "assert_close 1e-2": 1e-2}


class Trial(NamedTuple):
    tool: str  # "check", or a key of TOLERANCES
    kernel: str
    float_type: str
    bug: str | None
    seed: int


class Outcome(NamedTuple):
    verdict: str  # "alarm", "pass", "not judged" or "error"
    seconds: float
    message: str


def with_check(trial: Trial) -> tuple[str, str]:
    lockstep = importlib.import_module("lockstep")  # the baseline runs without it
    kernel = KERNELS[trial.kernel]
    try:
        report = lockstep.check(
            kernel.candidate(trial.bug),
            kernel.reference,
            kernel.specs(trial.float_type),
            dims=dict(kernel.dims),
            gradients=kernel.gradients,
            seed=trial.seed,
            saves=False,
        )
    except lockstep.Mismatch as mismatch:
        return "alarm", str(mismatch)
    except lockstep.NotJudged as reason:
        return "not judged", str(reason)
    return "pass", str(report)


def with_assert_close(trial: Trial) -> tuple[str, str]:
    kernel, tolerance = KERNELS[trial.kernel], TOLERANCES[trial.tool]
    candidate = kernel.candidate(trial.bug)
    torch.manual_seed(trial.seed)
    for sizes in kernel.typical:
        ours = random_inputs(kernel, trial.float_type, sizes)
        theirs, dy = copies(ours), random_dy(kernel, ours)
        got = results(candidate, ours, dy) + [ours[i] for i in kernel.writes]
        expected = results(kernel.reference, theirs, dy) + [theirs[i] for i in kernel.writes]
        try:
            torch.testing.assert_close(got, expected, rtol=tolerance, atol=tolerance)
        except AssertionError as failure:
            return "alarm", f"{sizes}: {failure}"
    return "pass", ""


def attempt(trial: Trial) -> Outcome:
    torch.set_num_threads(1)
    start = time.monotonic()
    try:
        verdict, message = (with_check if trial.tool == "check" else with_assert_close)(trial)
    except Exception as failure:  # neither a find nor a pass, and the other runs go on
        verdict, message = "error", f"{type(failure).__name__}: {failure}"
    return Outcome(verdict, round(time.monotonic() - start, 2), message)
