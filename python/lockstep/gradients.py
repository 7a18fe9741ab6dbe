"""The gradients of a graph, grouped as the calls of a runtime's own autodiff."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from lockstep import Graph, Node
from lockstep.dtypes import FLOATS


def ancestry(graph: Graph, ends: Iterable[Node]) -> list[Node]:
    """These nodes and those that they are computed from, but for the parents of a gradient."""
    needed = {node.name for node in ends}
    for node in reversed(graph.nodes):
        if node.name in needed and node.op != "gradient":
            needed.update(parent.name for parent in node.parents)
    return [node for node in graph.nodes if node.name in needed]


@dataclass
class Pullback:
    """The gradients that have the same ys and cotangents, and so come from one call."""

    gradients: list[Node]
    ys: list[Node]
    cotangents: list[Node]
    xs: list[Node]
    """Each x that a y is computed from, once."""
    others: list[Node]
    """What else the function reads: inputs, params and earlier gradients."""
    function: Graph
    """Gives the ys. Its inputs are the xs and the others, but for each x that is an op."""

    @property
    def gives_ys(self) -> bool:
        """Whether the ys of the call stand for the graph's. Adding to an x may change a NaN."""
        return bool(self.xs) and not any(x.parents for x in self.xs)


def _pullback(graph: Graph, gradients: list[Node]) -> Pullback:
    ys, cotangents = gradients[0].parents[1::2], gradients[0].parents[2::2]
    nodes = ancestry(graph, ys)
    asked = {gradient.parents[0].name for gradient in gradients}
    xs = [node for node in nodes if node.name in asked]
    given = ("input", "param", "gradient")
    others = [node for node in nodes if node.op in given and node.name not in asked]
    copies: dict[str, Node] = {}
    for node in nodes:
        # A const that is an x must not be spelled as a Python number.
        if node.op in given or (node.op == "const" and node.name in asked):
            copies[node.name] = replace(node, op="param", parents=[], value=None)
        else:
            copies[node.name] = replace(node, parents=[copies[p.name] for p in node.parents])
    inputs = [node for node in copies.values() if node.op == "param"]
    # Autodiff may need a value that an in-place op would overwrite.
    function = Graph([*copies.values()], inputs, [copies[y.name] for y in ys], 1, False, b"")
    return Pullback(gradients, ys, cotangents, xs, others, function)


def pullbacks(graph: Graph) -> dict[str, Pullback]:
    """By the name of each one's first gradient."""
    groups: dict[tuple[str, ...], list[Node]] = {}
    for node in graph.nodes:
        if node.op == "gradient":
            groups.setdefault(tuple(parent.name for parent in node.parents[1:]), []).append(node)
    return {group[0].name: _pullback(graph, group) for group in groups.values()}


def differentiated_nodes(call: Pullback) -> list[Node]:
    """The nodes of the function that a gradient may pass through on its way to an x."""
    active = {x.name for x in call.xs}
    for node in call.function.nodes:
        passes_back = node.op != "detach" and node.type in FLOATS
        if passes_back and any(parent.name in active for parent in node.parents):
            active.add(node.name)
    return [node for node in call.function.nodes if node.name in active]
