"""A small model in the text of onnx.parser. onnx.printer would round floats and leave cells out."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import onnx
import onnx.parser

from lockstep import Array
from lockstep.dtypes import FLOATS, bits_of, type_of
from lockstep.scripts.literals import has_odd_nan, number_text

_MOST_NODES = 40
_MOST_LISTED = 16
_MOST_BYTES = 1 << 20


class NoText(Exception):
    """The model has something that the text cannot say."""


def _is_listed(cells: Array) -> bool:
    """The parser reads a narrow float only as its bits, and refuses a subnormal."""
    if cells.size > _MOST_LISTED:
        return False
    if cells.dtype != np.float32:
        return type_of(cells.dtype) not in FLOATS
    is_subnormal = (cells != 0) & (np.abs(cells) < np.finfo(np.float32).tiny)
    return not is_subnormal.any() and not has_odd_nan(cells)


def _cells_of(tensor: onnx.TensorProto) -> Array:
    if tensor.data_location == onnx.TensorProto.EXTERNAL:
        raise NoText
    cells = onnx.numpy_helper.to_array(tensor)
    try:
        type_of(cells.dtype)
    except StopIteration:
        raise NoText from None
    return cells


def _type_text(element_type: int, extents: Iterable[object]) -> str:
    shape = ",".join(map(str, extents))
    name = str(onnx.TensorProto.DataType.Name(element_type)).lower()
    return f"{name}[{shape}]" if shape else name


def _cells_text(cells: Array) -> str:
    if has_odd_nan(cells) and cells.dtype == np.float32:
        raise NoText
    is_bits = cells.dtype == np.bool_ or type_of(cells.dtype) in FLOATS[1:]
    words = map(str, bits_of(cells).flat) if is_bits else map(number_text, cells.flat)
    return f"{{{', '.join(words)}}}"


def _value_text(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_value_text, value))}]"
    if isinstance(value, onnx.TensorProto):
        return f"{_type_text(value.data_type, value.dims)} {_cells_text(_cells_of(value))}"
    if isinstance(value, bytes) and re.fullmatch(rb"\w*", value):
        return f'"{value.decode()}"'
    if isinstance(value, float):
        return _cells_text(np.array(value, np.float32))[1:-1]
    if isinstance(value, int):
        return str(value)
    raise NoText


def _attribute_text(attribute: onnx.AttributeProto) -> str:
    value = onnx.helper.get_attribute_value(attribute)
    kind = onnx.AttributeProto.AttributeType.Name(attribute.type).lower()
    return f"{_word(attribute.name)}{f': {kind}' if value == [] else ''} = {_value_text(value)}"


def _word(text: str) -> str:
    if not re.fullmatch(r"[\w.]*", text, re.ASCII):
        raise NoText
    return text


class ModelText:
    """Each value's name becomes an identifier, so nothing of the model needs quoting."""

    def __init__(self, model: onnx.ModelProto) -> None:
        graph = model.graph
        if len(graph.node) > _MOST_NODES or model.functions or graph.sparse_initializer:
            raise NoText
        self.names = {"": ""}
        self.unlisted: dict[str, Array] = {}
        """The initializers that the text leaves out."""
        opsets = ", ".join(f'"{_word(each.domain)}": {each.version}' for each in model.opset_import)
        inputs, outputs = (
            ", ".join(map(self.port, ports)) for ports in (graph.input, graph.output)
        )
        listed = ", ".join(filter(None, map(self.initializer, graph.initializer)))
        head = f"g ({inputs}) => ({outputs})" + (f" <{listed}>" if listed else "")
        self.lines = [f"<ir_version: {model.ir_version}, opset_import: [{opsets}]>", head + " {"]
        self.lines += [*(f"    {self.node(node)}" for node in graph.node), "}"]

    def name(self, given: str) -> str:
        if given not in self.names:
            made = re.sub(r"^(?=\d)|\W", "_", given, flags=re.ASCII)
            while made in self.names.values():
                made += "_"
            self.names[given] = made
        return self.names[given]

    def port(self, port: onnx.ValueInfoProto) -> str:
        tensor = port.type.tensor_type
        if not tensor.HasField("shape"):
            raise NoText
        extents = (
            axis.dim_value if axis.HasField("dim_value") else self.name(axis.dim_param) or "?"
            for axis in tensor.shape.dim
        )
        return f"{_type_text(tensor.elem_type, extents)} {self.name(port.name)}"

    def initializer(self, tensor: onnx.TensorProto) -> str:
        name, cells = self.name(tensor.name), _cells_of(tensor)
        if _is_listed(cells):
            return f"{_type_text(tensor.data_type, tensor.dims)} {name} = {_cells_text(cells)}"
        self.unlisted[name] = cells
        return ""

    def node(self, node: onnx.NodeProto) -> str:
        inputs, outputs = (", ".join(map(self.name, names)) for names in (node.input, node.output))
        op = _word(f"{node.domain}.{node.op_type}" if node.domain else node.op_type)
        attributes = ", ".join(map(_attribute_text, node.attribute))
        return f"{outputs} = {op}{f'<{attributes}>' if attributes else ''}({inputs})"


def text_of(data: bytes) -> ModelText | None:
    """Returns None unless the parser reads the text back as it was meant."""
    if len(data) > _MOST_BYTES:
        return None
    try:
        text = ModelText(onnx.load_from_string(data))
        parsed = onnx.parser.parse_model("\n".join(text.lines))
        return text if ModelText(parsed).lines == text.lines else None
    # The parser lets the exceptions of C++'s number readers through.
    except (NoText, onnx.parser.ParseError, IndexError, ValueError):
        return None
