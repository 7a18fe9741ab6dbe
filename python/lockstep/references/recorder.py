"""Runs a function under PyTorch's dispatch modes, and builds the graph of its ATen ops.

Autograd is switched off below the modes. So an op such as `linear` or `layer_norm` arrives whole,
and is decomposed only if `aten` has no lowering for it.
"""

from __future__ import annotations

import sysconfig
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

from lockstep.errors import Untraceable
from lockstep.references import UnfitShapes, aten
from lockstep.references.aliases import Base, Value, View
from lockstep.references.aten import overloads
from lockstep.references.aten.complex_numbers import Complex, parts_of
from lockstep.references.aten.table import Out, type_of
from lockstep.references.graph import Inexpressible, Node, ancestors, apply, cast, is_symbolic
from lockstep.references.nesting import Place, leaves

Op = Any
"""One overload of an ATen op."""

_LIBRARIES = (str(Path(torch.__file__).parent), str(Path(__file__).parent.parent))
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")
_EXPORTS = ("numpy", "__array__", "tolist", "__dlpack__", "data_ptr", "untyped_storage")
_LITERALS = ("tensor", "as_tensor", "asarray", "new_tensor")


@dataclass(frozen=True)
class Recorded:
    """A result, with the fields that `Result` describes."""

    node: Node
    written_input: int | None = None
    place: Place = ()
    is_double: bool = False


@dataclass(frozen=True)
class Recording:
    results: list[Recorded]
    no_gradients: str | None
    has_parameters: bool


def record(
    function: Callable[..., Any], inputs: Sequence[torch.Tensor], fake_mode: Any = None
) -> Recording:
    """Raises Untraceable, or what the function does. `fake_mode` is that of symbolic inputs."""
    recorder = _Recorder(fake_mode)
    bases = [recorder.add_input(tensor, f"x{i}") for i, tensor in enumerate(inputs)]
    try:
        below_autograd = torch._C._AutoDispatchBelowADInplaceOrView
        with torch.enable_grad(), below_autograd(), _CallWatcher(recorder), recorder:
            returned = function(*inputs)
    finally:
        # The function may have caught it, and gone another way than it does when it is not traced.
        if recorder.refusal:
            raise recorder.refusal from recorder.refusal.__cause__
    results = [
        Recorded(recorder.result(leaf), None, place, leaf.dtype == torch.float64)
        for place, leaf in leaves(returned)
    ]
    results += [Recorded(base.read(), i) for i, base in enumerate(bases) if base.is_written]
    if not results:
        raise Untraceable("The reference returns no tensor, and writes to none of its inputs.")
    recorder.refuse_state([result.node for result in results])
    return Recording(results, recorder.no_gradients, recorder.has_parameters)


def _users_line() -> str:
    """The innermost line that is neither PyTorch's nor ours, as a traceback shows it."""
    frames = traceback.extract_stack()
    outermost = max(i for i, f in enumerate(frames) if (f.filename, f.name) == (__file__, "record"))
    for frame in reversed(frames[outermost:]):
        is_standard = (
            frame.filename.startswith(_STANDARD_LIBRARY) and "-packages" not in frame.filename
        )
        if not frame.filename.startswith(_LIBRARIES) and not is_standard:
            return f'\n  File "{frame.filename}", line {frame.lineno}\n    {frame.line}'
    return ""


def _tensors(tree: Any) -> list[torch.Tensor]:
    if isinstance(tree, torch.Tensor):
        return [tree]
    items = (
        tree.values() if isinstance(tree, dict) else tree if isinstance(tree, (list, tuple)) else ()
    )
    return [tensor for item in items for tensor in _tensors(item)]


def _map_tensors(change: Callable[[torch.Tensor], Any], tree: Any) -> Any:
    if isinstance(tree, torch.Tensor):
        return change(tree)
    if isinstance(tree, dict):
        return {key: _map_tensors(change, item) for key, item in tree.items()}
    if isinstance(tree, (list, tuple)):
        return [_map_tensors(change, item) for item in tree]
    return tree


def _memory(tensor: torch.Tensor) -> int:
    return int(torch._C._storage_id(tensor))


def _has_gradient(value: Value) -> bool:
    return any(part.has_gradient for part in parts_of(value))


def _is_in_custom_forward() -> bool:
    """An autograd.Function switches off forward-mode AD too, which `torch.no_grad` does not."""
    return not torch._C._is_fwd_grad_enabled() and not torch.is_inference_mode_enabled()


class _CallWatcher(TorchFunctionMode):  # type: ignore[misc]
    """Sees what ATen does not, such as the methods that hand out a tensor's cells."""

    def __init__(self, recorder: _Recorder) -> None:
        super().__init__()
        self._recorder = recorder

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name = getattr(func, "__name__", "")
        if name in _EXPORTS and not self._recorder.knows_cells(args[:1]):
            raise self._recorder.refuse(f"Tensor.{name}", "it takes the cells out of PyTorch")
        if name in ("grad", "backward"):
            raise self._recorder.refuse(
                f"autograd's {name}", "it takes gradients. Check the forward with gradients=True"
            )
        lists = [argument for argument in args if isinstance(argument, (list, tuple))]
        if name in _LITERALS and _tensors(lists) and not self._recorder.knows_cells(lists):
            raise self._recorder.refuse(f"torch.{name}", "it lists cells. Use torch.stack")
        kwargs = kwargs or {}
        if name == "scaled_dot_product_attention" and is_symbolic(kwargs.get("scale")):
            # ATen takes the scale as a plain float, which would tie the trace to one width.
            self._recorder.withheld = {"scale": kwargs["scale"]}
            kwargs = {**kwargs, "scale": None}
        return func(*args, **kwargs)


class _Recorder(TorchDispatchMode):  # type: ignore[misc]
    def __init__(self, fake_mode: Any) -> None:
        super().__init__()
        self.refusal: Untraceable | None = None
        self.no_gradients: str | None = None
        self.has_parameters = False
        self.withheld: dict[str, Any] = {}
        """Arguments of the next op that only its lowering gets."""
        self._fake_mode = fake_mode
        self._slots: dict[int, tuple[torch.Tensor, Base | View]] = {}
        """By the tensor's id, which stays its own since the tensor is held."""
        self._bases: dict[int, Base] = {}
        """By the id of their memory."""
        self._state: list[tuple[Base, str]] = []
        """The tensors from outside the call that it writes to, and where it does."""
        self._calls: list[Op] = []
        """The op that the function called, and those that it is being decomposed into."""

    def add_input(self, tensor: torch.Tensor, name: str) -> Base:
        node = Node("input", (), type_of(tensor.dtype), tensor.shape, name=name)
        return self._add_base(tensor, Base(node))

    def result(self, leaf: Any) -> Node:
        if not isinstance(leaf, torch.Tensor):
            raise Untraceable(f"The reference must return tensors, not {type(leaf).__name__}.")
        try:
            value = self._slot(leaf).read()
        except Inexpressible as reason:
            raise Untraceable(f"Lockstep cannot trace the reference's result: {reason}.") from None
        if not isinstance(value, Node):
            raise Untraceable("The reference returns complex numbers. Use torch.view_as_real.")
        return value

    def refuse_state(self, results: Sequence[Node]) -> None:
        needed = set(ancestors(results)) if self._state else set()
        for base, line in self._state:
            if needed.intersection(parts_of(base.first)):
                raise Untraceable(
                    "The reference's result depends on its earlier calls: it reads a tensor that it"
                    f" also writes to. Make that tensor one of its inputs.{line}"
                )

    def knows_cells(self, arguments: Any) -> bool:
        """Whether these tensors hold the cells that they would in any call with such shapes."""
        slots = [self._slots[id(t)][1] for t in _tensors(arguments) if id(t) in self._slots]
        varies = any(part.reads_inputs for slot in slots for part in parts_of(slot.read()))
        return not (varies or self._state or self._fake_mode)

    def refuse(self, what: str, reason: str) -> Exception:
        """The exception that ends the call. A TypeError would not: operators swallow it."""
        message = f"Lockstep cannot trace {what}: {reason}.{_users_line()}"
        self.refusal = self.refusal or Untraceable(message)
        return RuntimeError(message)

    def __torch_dispatch__(self, op: Op, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if overloads.is_query(op):
            return op(*args, **(kwargs or {}))
        self._calls.append(op)
        try:
            return self._dispatch(op, args, kwargs or {})
        except Inexpressible as reason:
            names = [call.name().partition(".")[0].replace("::", ".") for call in self._calls]
            inner = "" if names[-1] == names[0] else f", which calls {names[-1]}"
            raise self.refuse(names[0] + inner, str(reason)) from None
        finally:
            self._calls.pop()
            self.withheld = {}

    def _dispatch(self, op: Op, args: Any, kwargs: dict[str, Any]) -> Any:
        if op is torch.ops.aten.lift_fresh.default:
            return self._add_literal(args[0])
        if overloads.is_mutating(op):
            return self._mutate(op, args, kwargs)
        for attempt in (self._lower, self._decompose, self._fold):
            out = attempt(op, args, kwargs)
            if out is not NotImplemented:
                return out
        raise Inexpressible(overloads.why_inexpressible(op))

    def _lower(self, op: Op, args: Any, kwargs: dict[str, Any]) -> Any:
        lowering = aten.lowering(op, args, {**kwargs, **self.withheld})
        if not lowering:
            return NotImplemented
        tensors = _tensors([args, kwargs])
        slots = [self._slot(tensor) for tensor in tensors]
        out = self._run(op, args, kwargs)
        outs = _tensors(out)
        if len(outs) == 1 and any(outs[0] is tensor for tensor in tensors):
            return out
        is_view = bool(outs and tensors) and _memory(outs[0]) == _memory(tensors[0])
        described = [Out(type_of(tensor.dtype), tuple(tensor.shape)) for tensor in outs]
        if _is_in_custom_forward() and any(_has_gradient(slot.read()) for slot in slots):
            self._lose_gradients("it calls an autograd.Function, which has a backward of its own")
        read = self._read if is_view else self._read_operand

        def lower(first: Value = None) -> Any:
            def operand(tensor: torch.Tensor) -> Value:
                return first if first and tensor is tensors[0] else read(tensor)

            return lowering(described, lambda argument: _map_tensors(operand, argument))

        values = self._checked(lower)
        if values is NotImplemented:
            return NotImplemented
        for i, (tensor, value) in enumerate(zip(outs, values)):
            if is_view:
                view = View(slots[0], lambda parent, i=i: lower(parent)[i], value)  # type: ignore[misc]
                self._slots[id(tensor)] = (tensor, view)
            else:
                self._add_base(tensor, Base(value))
        return out

    def _checked(self, lower: Callable[[], Any]) -> Any:
        """A lowering's own error must not pass for the reference rejecting its shapes."""
        try:
            return lower()
        except (Inexpressible, UnfitShapes):
            raise
        except Exception as error:
            raise Inexpressible(f"its lowering fails on these arguments ({error!r})") from error

    def _decompose(self, op: Op, args: Any, kwargs: dict[str, Any]) -> Any:
        decomposition = aten.decomposition(op)
        if not decomposition or self._calls.count(op) > 2:
            return NotImplemented
        if not overloads.is_composite(op) and self.knows_cells([args, kwargs]):
            return NotImplemented  # Its cells are at hand, and a decomposition might not trace.
        with self:
            return decomposition(*args, **kwargs)

    def _fold(self, op: Op, args: Any, kwargs: dict[str, Any]) -> Any:
        """Any op that does not depend on the inputs gives a const."""
        if overloads.is_random(op) or not self.knows_cells([args, kwargs]):
            return NotImplemented
        out = op(*args, **kwargs)
        copies = _map_tensors(torch.clone, out)
        for tensor in _tensors(copies):
            self._add_base(tensor, Base(self._const(tensor.clone())))
        return copies

    def _mutate(self, op: Op, args: Any, kwargs: dict[str, Any]) -> Any:
        """An in-place or `out=` op is its functional twin, and then a write."""
        twin = overloads.functional_twin(op)
        if not twin:
            return self._decompose_mutation(op, args, kwargs)
        target = kwargs["out"] if "out" in kwargs else args[0]
        rest = {key: value for key, value in kwargs.items() if key != "out"}
        slot = self._slot(target)
        with self:
            changed = twin(*args, **rest)
        if torch.Tag.inplace_view in op.tags:
            if isinstance(slot, Base) and (slot.outlives_call or slot.first.op == "input"):
                raise Inexpressible("it changes the shape of a tensor that the caller holds")
            self._slots[id(target)] = (target, self._slot(changed))
            return self._run(op, args, kwargs)
        if "out" in kwargs and changed.shape != target.shape:
            raise Inexpressible("it resizes its `out`")
        value = self._read(changed)
        self._write(
            slot, value if isinstance(value, Complex) else cast(value, type_of(target.dtype))
        )
        # PyTorch checks the write too. It goes to a copy of a tensor that is the user's own.
        spare = self._local(target).clone() if slot.base.outlives_call else target
        self._run(op, *_map_tensors(lambda t: spare if t is target else t, [args, kwargs]))
        return target

    def _decompose_mutation(self, op: Op, args: Any, kwargs: dict[str, Any]) -> Any:
        if not overloads.is_composite(op):
            raise Inexpressible(overloads.why_inexpressible(op))
        with self:
            return op.decompose(*args, **kwargs)

    def _write(self, slot: Base | View, value: Value) -> None:
        if slot.base.outlives_call:
            self._state.append((slot.base, _users_line()))
        is_hidden = slot.is_detached or not torch.is_grad_enabled()
        if is_hidden and _has_gradient(slot.base.read()):
            self._lose_gradients("it writes to a tensor where autograd does not see it")
        slot.write(value)

    def _lose_gradients(self, reason: str) -> None:
        self.no_gradients = self.no_gradients or (
            f"Lockstep cannot take the reference's gradients: {reason}.{_users_line()}"
        )

    def _run(self, op: Op, args: Any, kwargs: dict[str, Any]) -> Any:
        """PyTorch's own result, which gives the shapes and types, or its own error."""
        if self._fake_mode:
            args, kwargs = _map_tensors(self._local, [args, kwargs])
            return op(*args, **kwargs)
        try:
            return op(*args, **kwargs)
        except (IndexError, RuntimeError):
            # The inputs' cells are made up, and may give a bad index or a divisor of 0.
            for cell in (0, 1):
                try:
                    args, kwargs = self._with_integers(cell, [args, kwargs])
                    return op(*args, **kwargs)
                except (IndexError, RuntimeError):
                    continue
            raise

    def _with_integers(self, cell: int, arguments: Any) -> Any:
        def change(tensor: torch.Tensor) -> torch.Tensor:
            if not tensor.is_floating_point() and not self.knows_cells(tensor):
                tensor.fill_(cell)
            return tensor

        return _map_tensors(change, arguments)

    def _local(self, tensor: torch.Tensor) -> torch.Tensor:
        if self._fake_mode and not self._fake_mode.is_our_fake(tensor):
            return self._fake_mode.from_tensor(tensor, static_shapes=True)
        return tensor

    def _read(self, tensor: torch.Tensor) -> Value:
        return self._slot(tensor).read()

    def _read_operand(self, tensor: torch.Tensor) -> Value:
        """No gradient flows into an op under `torch.no_grad`."""
        value = self._read(tensor)
        if torch.is_grad_enabled() or not _has_gradient(value):
            return value
        parts = [apply("detach", part) for part in parts_of(value)]
        return Complex(*parts) if isinstance(value, Complex) else parts[0]

    def _slot(self, tensor: torch.Tensor) -> Base | View:
        self.has_parameters |= tensor.requires_grad
        if id(tensor) not in self._slots:
            sharer = self._bases.get(_memory(tensor))
            if sharer and not sharer.outlives_call:
                raise Inexpressible("it uses a view that no PyTorch op made")
            return self._add_base(tensor, Base(self._const(tensor), outlives_call=True))
        return self._slots[id(tensor)][1]

    def _add_base(self, tensor: torch.Tensor, base: Base) -> Base:
        self._slots[id(tensor)] = (tensor, base)
        self._bases[_memory(tensor)] = base
        return base

    def _add_literal(self, tensor: torch.Tensor) -> torch.Tensor:
        """`torch.tensor` has made it, and the function may go on to change it."""
        if id(tensor) in self._slots:
            return tensor
        with torch.utils._mode_utils.no_dispatch():
            value = self._const(tensor.clone())
        local = self._local(tensor)
        self._add_base(local, Base(value))
        return local

    def _const(self, tensor: torch.Tensor) -> Value:
        if isinstance(tensor, torch._subclasses.FakeTensor):
            raise Inexpressible("it uses a tensor that has no cells")
        with torch.utils._mode_utils.no_dispatch():
            if tensor.is_complex():
                return Complex(self._const(tensor.real), self._const(tensor.imag))
            if tensor.dtype == torch.int64 and ((tensor >= 2**31) | (tensor <= -(2**31))).any():
                raise Inexpressible("one of its integers needs more than 32 bits")
        return Node("const", (), type_of(tensor.dtype), tensor.shape, data=tensor)
