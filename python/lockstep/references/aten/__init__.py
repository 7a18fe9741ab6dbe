"""ATen's ops as Lockstep's: lowerings for each family, and decompositions for the rest."""

from lockstep.references.aten import (  # noqa: F401
    arithmetic,
    complex_numbers,
    creation,
    functions,
    indexing,
    integers,
    layers,
    logic,
    products,
    reductions,
    views,
    windows,
)
from lockstep.references.aten.decompositions import decomposition
from lockstep.references.aten.table import lowering

__all__ = ["decomposition", "lowering"]
