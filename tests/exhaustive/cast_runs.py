"""Casts all 2^32 F32 words with ml_dtypes, and prints the results for exhaustive-casts.

Each line is a run of words with one result: the type, the run's last word, and the result as the
bits of an F32. The arguments name the types; the default is all three.
"""

import sys

import ml_dtypes
import numpy as np

TYPES = {
    "bf16": ml_dtypes.bfloat16,
    "f8e4m3": ml_dtypes.float8_e4m3fn,
    "f8e5m2": ml_dtypes.float8_e5m2,
}
BLOCK = 1 << 16


def print_runs(name: str) -> None:
    words = np.arange(BLOCK, dtype=np.uint32)
    for _ in range((1 << 32) // BLOCK):
        results = words.view(np.float32).astype(TYPES[name])
        bits = results.view(f"u{results.itemsize}")
        ends = np.append(np.flatnonzero(bits[1:] != bits[:-1]), BLOCK - 1)
        widened = results[ends].astype(np.float32).view(np.uint32)
        for last, result in zip(words[ends], widened):
            print(f"{name} {last:08x} {result:08x}")
        words += np.uint32(BLOCK)


if __name__ == "__main__":
    with np.errstate(all="ignore"):
        for type_name in sys.argv[1:] or TYPES:
            print_runs(type_name)
