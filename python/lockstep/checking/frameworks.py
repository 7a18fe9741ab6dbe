"""The kinds of array that a function may take: PyTorch's, NumPy's and JAX's."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from lockstep import Array
from lockstep.checking.examples import Hazard
from lockstep.checking.memory import Memory
from lockstep.dtypes import DTYPE_SOURCES, dtype_of

Function = Callable[..., list[Any]]
"""Takes the tensors, and gives the results: those returned, and then the inputs that it wrote."""

_DTYPE_NAMES = {
    kind: source.partition(".")[2].rstrip("_") for kind, source in DTYPE_SOURCES.items()
}
TYPES_BY_NAME = {name: kind for kind, name in _DTYPE_NAMES.items()}


def is_torch_tensor(value: object) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def type_name(value: Any) -> str:
    """The name that a case has for an array's type, or else the array's own."""
    name = str(value.dtype).removeprefix("torch.")
    return TYPES_BY_NAME.get(name, name)


def packed(value: Any) -> bytes:
    """The cells of any framework's array, in row-major order."""
    if not is_torch_tensor(value):
        return np.asarray(value).tobytes()
    torch = sys.modules["torch"]
    words = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64}[value.element_size()]
    return np.from_dlpack(value.detach().resolve_neg().cpu().view(words)).tobytes()


class NumPy:
    name = "numpy"
    lacks = Hazard(0)
    """What its arrays cannot have."""

    def scope(self) -> AbstractContextManager[object]:
        """Lasts for a whole check."""
        return np.errstate(all="ignore")

    def tensors(self, memories: Sequence[Memory]) -> list[Any]:
        return [memory.array() for memory in memories]

    def copy_back(self, tensor: Any, memory: Memory) -> None:
        """Makes the memory show what was written to the tensor."""

    def as_type(self, result: Any, wanted: str) -> Any:
        return result

    def as_f32(self, result: Any) -> Any:
        return result.astype(np.float32)

    def steps(self, tensor: Any) -> object:
        """How an array finds its cells in its memory."""
        return tensor.shape, tensor.strides

    def forward(self, function: Function, tensors: list[Any]) -> list[Any]:
        return function(*tensors)

    def backward(
        self,
        function: Function,
        tensors: list[Any],
        varied: Sequence[int],
        written: Sequence[int],
        cotangents: Mapping[int, Any],
    ) -> list[Any]:
        """The results, and then a gradient for each of the `varied` tensors.

        `cotangents` go by the place of their result.
        """
        raise NotImplementedError


class Torch(NumPy):
    name = "torch"

    def __init__(self, device: str) -> None:
        self.torch = importlib.import_module("torch")
        self.device = self.torch.device(device)
        self.dtypes = {kind: getattr(self.torch, name) for kind, name in _DTYPE_NAMES.items()}

    def scope(self) -> AbstractContextManager[object]:
        """Past its limit of compilations, torch.compile would run the function eagerly."""
        config = importlib.import_module("torch._dynamo").config
        scope: AbstractContextManager[object] = config.patch(
            cache_size_limit=sys.maxsize, accumulated_cache_size_limit=sys.maxsize
        )
        return scope

    def tensors(self, memories: Sequence[Memory]) -> list[Any]:
        made = []
        for memory in memories:
            given = memory.given
            storage = self.torch.from_dlpack(memory.storage()).to(self.device).untyped_storage()
            empty = self.torch.empty(0, dtype=self.dtypes[given.type], device=self.device)
            made.append(empty.set_(storage, given.layout.offset, given.shape, memory.strides))
        return made

    def copy_back(self, tensor: Any, memory: Memory) -> None:
        if self.device.type != "cpu":
            whole = tensor.new_empty(0, dtype=self.torch.uint8).set_(tensor.untyped_storage())
            memory.storage()[...] = np.from_dlpack(whole.cpu())

    def as_f32(self, result: Any) -> Any:
        return result.float()

    def steps(self, tensor: Any) -> object:
        return tensor.shape, tensor.stride(), tensor.storage_offset()

    def forward(self, function: Function, tensors: list[Any]) -> list[Any]:
        with self.torch.no_grad():
            return function(*tensors)

    def backward(
        self,
        function: Function,
        tensors: list[Any],
        varied: Sequence[int],
        written: Sequence[int],
        cotangents: Mapping[int, Any],
    ) -> list[Any]:
        with self.torch.enable_grad():
            # A leaf may not be written, so such an input is a copy of one.
            sources = [(tensors[i].clone() if i in written else tensors[i]) for i in varied]
            for i, source in zip(varied, sources):
                source.requires_grad_()
                if i in written:
                    tensors[i].copy_(source)
            results = function(*tensors)
            # The backward pass may reuse the memory of a result.
            kept = [result.detach().clone() for result in results]
            places = [place for place in cotangents if results[place].requires_grad]
            found = self.torch.autograd.grad(
                [results[place] for place in places],
                sources,
                [cotangents[place] for place in places],
                allow_unused=True,
            )
        zeros = self.torch.zeros_like
        return kept + [zeros(x) if dx is None else dx for x, dx in zip(sources, found)]


class Jax(NumPy):
    name = "jax"
    lacks = Hazard.strides | Hazard.offsets

    def __init__(self, device: str) -> None:
        self.jax = importlib.import_module("jax")
        platform, _, index = device.partition(":")
        self.device = self.jax.devices(platform)[int(index or 0)]

    def scope(self) -> AbstractContextManager[object]:
        return nullcontext()

    def tensors(self, memories: Sequence[Memory]) -> list[Any]:
        return [self.jax.device_put(memory.array(), self.device) for memory in memories]

    def steps(self, tensor: Any) -> object:
        return tensor.shape

    def as_type(self, result: Any, wanted: str) -> Any:
        """Unless it is told otherwise, JAX keeps indices in 32 bits."""
        widens = wanted == "i64" and type_name(result) == "i32"
        widened: Array = np.asarray(result, dtype_of(wanted)) if widens else result
        return widened

    def backward(
        self,
        function: Function,
        tensors: list[Any],
        varied: Sequence[int],
        written: Sequence[int],
        cotangents: Mapping[int, Any],
    ) -> list[Any]:
        def of_varied(*values: Any) -> tuple[list[Any], list[Any]]:
            given = dict(zip(varied, values))
            results = function(*(given.get(i, tensor) for i, tensor in enumerate(tensors)))
            return [results[place] for place in cotangents], results

        _, pull_back, results = self.jax.vjp(of_varied, *(tensors[i] for i in varied), has_aux=True)
        return [*results, *pull_back(list(cotangents.values()))]


def framework_named(name: str, device: str) -> NumPy:
    if name == "torch":
        return Torch(device)
    if name == "jax":
        return Jax(device)
    if name != "numpy":
        raise ValueError(f'`arrays` is {name!r}; write "torch", "numpy" or "jax"')
    if device != "cpu":
        raise ValueError(f'NumPy has no device {device!r}; write arrays="torch" or arrays="jax"')
    return NumPy()
