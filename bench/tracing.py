"""Usage: PYTHONPATH=build/release/python python bench/tracing.py

The CPU time that `Traced.body` takes, over 2,000 random sizes of each reference.
"""

from __future__ import annotations

import math
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from lockstep.references import Tensor
from lockstep.references.pytorch import Traced

SIZES = 2000
MOST = {"b": 8, "h": 8, "m": 128, "n": 128, "d": 128}


def rms_norm(x: Any, w: Any) -> Any:
    h = x.float()
    return (h * torch.rsqrt(h.pow(2).mean(-1, keepdim=True) + 1e-6)).to(x.dtype) * w


def attention(q: Any, k: Any, v: Any) -> Any:
    scores = q.float() @ k.float().mT / math.sqrt(q.shape[-1])
    hidden = torch.arange(q.shape[-2])[:, None] < torch.arange(k.shape[-2])
    return (scores.masked_fill(hidden, -math.inf).softmax(-1) @ v.float()).to(q.dtype)


def measure(function: Callable[..., Any], shapes: list[str], least: int) -> None:
    dice = random.Random(0)
    seconds = []
    with tempfile.TemporaryDirectory() as folder:
        traced = Traced(function, Path(folder))
        for _ in range(SIZES):
            sizes = {k: int(least * (n / least) ** dice.random()) for k, n in MOST.items()}
            inputs = [Tensor("bf16", tuple(sizes[k] for k in shape)) for shape in shapes]
            started = time.process_time()
            body = traced.body(inputs)
            seconds.append(time.process_time() - started)
    print(
        f"{function.__name__}, {len(body.statements.splitlines())} nodes, extents from {least}:"
        f" median {statistics.median(seconds) * 1e6:.0f} us, all {sum(seconds):.2f} s"
    )


if __name__ == "__main__":
    torch.set_num_threads(1)
    for smallest in (2, 1):
        measure(rms_norm, ["md", "d"], smallest)
        measure(attention, ["bhmd", "bhnd", "bhnd"], smallest)
