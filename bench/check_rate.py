"""Usage: PYTHONPATH=build/release/python python bench/check_rate.py

How many cases a second `lockstep.check` gets through on a small function.
"""

from __future__ import annotations

import time

import torch

import lockstep

SECONDS = 10


def function(x: torch.Tensor, w: torch.Tensor) -> torch.Tensor:
    return torch.relu(x * w + 1)


def main() -> None:
    specs = ["f32[rows, d]", "f32[d]"]
    small = {"rows": range(1, 9), "d": range(1, 33)}
    lockstep.check(function, function, specs, dims=small, seconds=1, seed=1)  # loads the tracer
    for title, dims in ("up to 8 x 32", small), ("of any size", None):
        started = time.perf_counter()
        report = lockstep.check(function, function, specs, dims=dims, seconds=SECONDS, seed=1)
        rate = (report.cases + report.unjudged) / (time.perf_counter() - started)
        print(f"{title}: {rate:,.0f} cases a second")


if __name__ == "__main__":
    main()
