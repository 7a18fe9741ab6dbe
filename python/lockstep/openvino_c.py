"""An ONNX model on OpenVINO's CPU plugin, through its C API.

A reproducer holds a copy of this file, so it imports nothing of Lockstep's.
"""

import ctypes
import functools
import re
import weakref
from typing import Any

import numpy as np

# The dtypes of ov_element_type_e, as it is numbered in 2026.
ELEMENT_TYPES = {1: "bool", 2: "bfloat16", 3: "float16", 4: "float32", 5: "float64", 7: "int8"}
ELEMENT_TYPES |= {8: "int16", 9: "int32", 10: "int64", 16: "uint8", 17: "uint16", 18: "uint32"}
ELEMENT_TYPES |= {19: "uint64", 21: "float8_e4m3fn", 22: "float8_e5m2"}

# The parts of an error that only say where it was passed on.
WRAPPING = re.compile(
    r"(Exception from|Check 'false' failed at|failed at) \S+:\d+:|FrontEnd API failed with \w+:"
    r"|Model wasn't fully converted.|Failed operations detailed log:|with a message:"
    r"|While validating .*?':|^(Summary:|To facilitate|-- Conversion is failed).*|^-- ",
    re.MULTILINE,
)


class Shape(ctypes.Structure):
    _fields_ = (("rank", ctypes.c_int64), ("dims", ctypes.POINTER(ctypes.c_int64)))


class OpenVinoError(Exception):
    pass


class Runtime:
    def __init__(self, library: str) -> None:
        self.api = ctypes.CDLL(library)
        self.api.ov_get_last_err_msg.restype = ctypes.c_char_p
        self.core = self.new("core", "core_create")

    def call(self, function: str, *arguments: Any) -> None:
        status = getattr(self.api, f"ov_{function}")(*arguments)
        if status != 0:
            message = (self.api.ov_get_last_err_msg() or b"").decode(errors="replace")
            cause = " ".join(WRAPPING.sub("", message).split())
            raise OpenVinoError(cause or f"ov_{function} returns {status}")

    def get(self, result: Any, function: str, *arguments: Any, then: Any = ()) -> Any:
        self.call(function, *arguments, ctypes.byref(result), *then)
        return result

    def new(self, kind: str, function: str, *arguments: Any, then: Any = ()) -> Any:
        """A handle, which is freed with its last reference."""
        handle = self.get(ctypes.c_void_p(), function, *arguments, then=then)
        free = getattr(self.api, f"ov_{kind}_free")
        weakref.finalize(handle, free, ctypes.c_void_p(handle.value))
        return handle

    def tensor_over(self, x: Any) -> Any:
        number = next(n for n, name in ELEMENT_TYPES.items() if name == x.dtype.name)
        shape = Shape(x.ndim, (ctypes.c_int64 * x.ndim)(*x.shape))
        cells = ctypes.c_void_p(x.ctypes.data)
        return self.new("tensor", "tensor_create_from_host_ptr", number, shape, cells)

    def array_of(self, tensor: Any) -> Any:
        number = self.get(ctypes.c_int(), "tensor_get_element_type", tensor).value
        shape = Shape()
        self.api.ov_tensor_get_shape(tensor, ctypes.byref(shape))  # It fails for rank 0.
        array = np.empty(shape.dims[: shape.rank], ELEMENT_TYPES[number])
        self.api.ov_shape_free(ctypes.byref(shape))
        assert array.nbytes == self.get(ctypes.c_size_t(), "tensor_get_byte_size", tensor).value
        if array.size:
            cells = self.get(ctypes.c_void_p(), "tensor_data", tensor)
            ctypes.memmove(array.ctypes.data, cells, array.nbytes)
        return array


runtime_in = functools.cache(Runtime)


class Model:
    def __init__(self, library: str, onnx: bytes, names: list[str], config: dict[str, str]) -> None:
        ov = self.ov = runtime_in(library)
        size = ctypes.c_size_t(len(onnx))
        model = ov.new("model", "core_read_model_from_memory_buffer", ov.core, onnx, size, None)
        words = [word.encode() for pair in config.items() for word in pair]
        count = ctypes.c_size_t(len(words))
        self.compiled = ov.new(
            "compiled_model", "core_compile_model", ov.core, model, b"CPU", count, then=words
        )
        self.request = ov.new("infer_request", "compiled_model_create_infer_request", self.compiled)
        self.ports = [self.port_named(name) for name in names]
        count = ov.get(ctypes.c_size_t(), "compiled_model_inputs_size", self.compiled).value
        if sum(map(bool, self.ports)) != count:
            raise OpenVinoError("an input of the compiled model has lost its name")

    def port_named(self, name: str) -> Any:
        """None for an input that no node reads, which OpenVINO drops."""
        try:
            function = "compiled_model_input_by_name"
            return self.ov.new("output_const_port", function, self.compiled, name.encode())
        except OpenVinoError:
            return None

    def __call__(self, *inputs: Any) -> list[Any]:
        ov = self.ov
        arrays = [np.require(x, requirements="C") for x in inputs]
        for port, x in zip(self.ports, arrays):
            if port:
                ov.call(
                    "infer_request_set_tensor_by_const_port", self.request, port, ov.tensor_over(x)
                )
        ov.call("infer_request_infer", self.request)
        count = ov.get(ctypes.c_size_t(), "compiled_model_outputs_size", self.compiled).value
        function = "infer_request_get_output_tensor_by_index"
        return [
            ov.array_of(ov.new("tensor", function, self.request, ctypes.c_size_t(i)))
            for i in range(count)
        ]
