"""The element types as NumPy's dtypes. ml_dtypes is imported only for one that NumPy lacks."""

from __future__ import annotations

import importlib
from functools import cache
from typing import Any

import numpy as np
import numpy.typing as npt

DTYPE_SOURCES = {
    "f32": "np.float32",
    "f16": "np.float16",
    "bf16": "ml_dtypes.bfloat16",
    "f8e4m3": "ml_dtypes.float8_e4m3fn",
    "f8e5m2": "ml_dtypes.float8_e5m2",
    "i8": "np.int8",
    "u8": "np.uint8",
    "i32": "np.int32",
    "i64": "np.int64",
    "bool": "np.bool_",
}
"""An expression for each type's dtype."""

FLOATS = ("f32", "f16", "bf16", "f8e4m3", "f8e5m2")
HALVES = ("f16", "bf16")
INTEGERS = ("i8", "u8", "i32", "i64")
ML_TYPES = tuple(name for name, source in DTYPE_SOURCES.items() if source.startswith("ml_dtypes."))


@cache
def dtype_of(name: str) -> np.dtype[Any]:
    module = importlib.import_module("ml_dtypes") if name in ML_TYPES else np
    dtype: np.dtype[Any] = np.dtype(getattr(module, DTYPE_SOURCES[name].partition(".")[2]))
    return dtype


@cache
def type_of(dtype: np.dtype[Any]) -> str:
    suffixes = (f".{dtype.name}", f".{dtype.name}_")
    return next(name for name, source in DTYPE_SOURCES.items() if source.endswith(suffixes))


def bits_of(array: npt.NDArray[Any]) -> npt.NDArray[Any]:
    """A view of the cells as unsigned integers of their own size."""
    return array.view(f"u{array.itemsize}")
