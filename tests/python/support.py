import io
from contextlib import redirect_stdout

import pytest
import torch

import lockstep

# A failure ends the search, so a long limit costs nothing, and a slow machine does no harm.
UNTIL_FOUND = 120


def passes(candidate, reference, inputs, **options):
    return lockstep.check(candidate, reference, inputs, **{"seconds": 0.5, "seed": 1, **options})


def fails(candidate, reference, inputs, **options):
    with pytest.raises(lockstep.Mismatch) as caught:
        passes(candidate, reference, inputs, **{"seconds": UNTIL_FOUND, **options})
    return caught.value


def printed_by(code, **names):
    """What the code of a Mismatch prints, by the label that starts each part."""
    parts = {}

    def keep(label, *values):
        parts[label] = repr(values)

    with redirect_stdout(io.StringIO()):
        exec(code, {"torch": torch, "lockstep": lockstep, "print": keep, **names})
    return parts


def double(x):
    return x * 2


def row_sums(x):
    return x.float().sum(-1).to(x.dtype)


def rms_norm(x, w):
    h = x.float()
    return (h * torch.rsqrt(h.pow(2).mean(-1, keepdim=True) + 1e-6)).to(x.dtype) * w
