"""The harness, which generates, judges and reduces. fuzz/harness describes the fields."""

from typing import Any, Protocol, TypedDict

# The order of the axes, the padding of a row, the gap after a cell, the offset, the expanded axes.
RawLayout = tuple[tuple[int, ...], int, int, int, int]
# The type, the shape, the packed cells in row-major order, and the layout.
RawInput = tuple[str, tuple[int, ...], bytes, RawLayout]
# The sizes, whether it has gradients, the seed of its data, and the inputs.
RawExample = tuple[tuple[int, ...], bool, int, tuple[RawInput, ...]]
# The count of its values, the least, the step, or else all of them; and the one to try first.
RawDim = tuple[int, int, int, tuple[int, ...] | None, int]

class Host(Protocol):
    def graph_at(self, sizes: tuple[int, ...], has_gradients: bool, /) -> bytes | None: ...
    def call(
        self, example: RawExample, is_of_reference: bool, fresh_byte: int, /
    ) -> list[bytes] | tuple[str, str]:
        """The packed results, or the kind of a fault and its message. No kind means declined."""

class Attempt(TypedDict):
    fault: str
    message: str
    output: int
    wrong_cells: int
    all_cells: int
    cells: tuple[tuple[tuple[int, ...], float, float, str], ...]  # where, wanted, got, allowed
    is_unwritten: bool
    needs_earlier_call: bool
    excuse: str

class Tally(TypedDict):
    agreed: int
    only_close: int
    unjudged: int
    declined: int
    reference_failed: int
    not_run: int
    resolution: float

class SizeNeed(TypedDict):
    above: int
    not_multiple_of: int
    multiple_of: int
    is_alone: bool
    is_patchy: bool

class Finding(TypedDict):
    example: RawExample
    earlier: RawExample | None
    failure: Attempt
    size_needs: tuple[SizeNeed, ...]
    input_needs: tuple[tuple[int, bool], ...]  # its hazards, and whether plain data will do
    is_replayed: bool

class Examination(TypedDict):
    forward: Tally
    backward: Tally
    least_sizes: tuple[int, ...]
    greatest_sizes: tuple[int, ...]
    most_cells: int
    finding: Finding | None
    is_saved_open: bool
    samples: dict[str, Attempt]

def examine(
    *,
    host: Host,
    dims: tuple[RawDim, ...],
    graph_path: bytes,
    can_call_reference: bool,
    contracts: tuple[tuple[str, bytes], ...],
    has_screen: bool,
    gradients: bool,
    excluded: int,
    seed: int,
    seconds: float,
    max_memory: float,
    saved: RawExample | None,
) -> Examination: ...
def stored_body(
    file: bytes, folder: bytes, inputs: tuple[tuple[str, tuple[int, ...]], ...], /
) -> tuple[str, bytes, tuple[Any, ...]]:
    """A case file or an ONNX model, for inputs of these types and shapes.

    It gives "fits", the statements, and each result's number, type and shape. Or it gives "unfit"
    or "unusable", a message, and its line and column, which are 0 if it has none.
    """
