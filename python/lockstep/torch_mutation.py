"""Readies a graph for PyTorch's calls that write in place, and for its `_foreach_` calls."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field, replace

from lockstep import Graph, Node
from lockstep.gradients import ancestry
from lockstep.spellings import differentiated, is_local, reduced_axes, taken_range

_WRITING_WORDS = ("in_place", "augmented", "foreach_in_place")
_FOREACH_WORDS = ("foreach", "foreach_in_place")

# These may share the cells of a parent. The second kind may also hold one cell in several places.
_VIEWS = ("detach", "cast", "reshape", "flatten", "swap", "permute", "slice")
_READ_ONLY_VIEWS = ("broadcast_to", "keep_left", "windows", "pad", "gradient")


@dataclass
class Plan:
    graph: Graph
    """It has a clone wherever a write would spoil something that is still needed."""
    groups: dict[str, list[Node]] = field(default_factory=dict)
    """The nodes that `_foreach_` calls compute together, by the name of each one."""
    overwritten: list[int] = field(default_factory=list)
    """The places of the inputs that the graph writes to."""


def _writes(node: Node) -> bool:
    return bool(node.parents) and node.spelling in _WRITING_WORDS


def _statements(graph: Graph) -> list[list[Node]]:
    """A `_foreach_` node moves up to the last one of its kind, if its operands are ready there.

    One that no output needs stays alone, since it may not be written.
    """
    needed = {node.name for node in ancestry(graph, graph.outputs)}
    statements = [[node] for node in graph.nodes if not node.parents]
    place = dict.fromkeys((node.name for [node] in statements), -1)
    last_group: dict[tuple[str, str], int] = {}
    for node in filter(lambda node: node.parents, graph.nodes):
        may_group = node.spelling in _FOREACH_WORDS and node.name in needed
        at = last_group.get((node.op, node.spelling), -1) if may_group else -1
        if any(place[parent.name] >= at for parent in node.parents):
            at = len(statements)
            statements.append([])
        if may_group:
            last_group[node.op, node.spelling] = at
        statements[at].append(node)
        place[node.name] = at
    return statements


def _may_share(node: Node, operand: Node) -> bool:
    """Whether a write to the first parent is defined, though this operand lies in its storage."""
    target = node.parents[0]
    if node.op != "update":
        return operand is target and node.op != "scatter"
    if operand.op != "slice" or operand.parents[0] is not target:
        return False
    is_on_axis = reduced_axes(operand) == reduced_axes(node)
    return is_on_axis and set(taken_range(operand)).isdisjoint(taken_range(node))


class _Storages:
    """Which storage each tensor may lie in, and who reads that last. Both go by nodes' names."""

    def __init__(self, graph: Graph, statements: list[list[Node]]) -> None:
        self.of: dict[str, str] = {}
        self.read_only: set[str] = set()
        self.last_readers: dict[str, set[str]] = {}
        for statement in statements:
            readers = defaultdict(set)
            for node in statement:
                self._add(node)
                for parent in node.parents:
                    readers[self.of[parent.name]].add(node.name)
            self.last_readers.update(readers)
        for node in (*graph.outputs, *differentiated(graph)):
            self.last_readers[self.of[node.name]] = set()

    def _add(self, node: Node) -> None:
        is_view = node.op in _VIEWS + _READ_ONLY_VIEWS and node.spelling != "clone"
        self.of[node.name] = self.of[node.parents[0].name] if is_view else node.name
        if is_view and (node.op in _READ_ONLY_VIEWS or node.parents[0].name in self.read_only):
            self.read_only.add(node.name)
        if node.op == "const" and not is_local(node):
            self.read_only.add(node.name)
        if node.op == "pad":  # It may be a view of its value instead.
            self.read_only.update(self.of[value.name] for value in node.parents[1:])

    def may_overwrite(self, node: Node) -> bool:
        target = node.parents[0].name
        is_writable = self.read_only.isdisjoint((target, self.of[target]))
        return is_writable and self.last_readers[self.of[target]] == {node.name}

    def sides_to_clone(self, node: Node) -> list[int]:
        if not self.may_overwrite(node):
            return [0]
        storage = self.of[node.parents[0].name]
        return [
            side
            for side, parent in enumerate(node.parents[1:], 1)
            if self.of[parent.name] == storage and not _may_share(node, parent)
        ]


def plan_writes(graph: Graph) -> Plan:
    """Takes a graph from `respelled`, whose nodes it changes."""
    if not any(node.spelling in _WRITING_WORDS + _FOREACH_WORDS for node in graph.nodes):
        return Plan(graph)
    for node in graph.nodes:
        if _writes(node) and node.parents[0].shape != node.shape:
            node.spelling = ""
    statements = _statements(graph)
    storages = _Storages(graph, statements)
    nodes, written = [], set()
    for statement in statements:
        for node in filter(_writes, statement):
            if storages.may_overwrite(node):
                written.add(storages.of[node.parents[0].name])
            for side in storages.sides_to_clone(node):
                old = node.parents[side]
                name = f"{node.name}:{side}"  # No name in a case has a colon.
                nodes.append(Node(name, "detach", old.shape, [old], {}, None, old.type, "clone"))
                node.parents[side] = nodes[-1]
        nodes += statement
    groups = {
        node.name: statement
        for statement in statements
        for node in statement
        if node.parents and node.spelling in _FOREACH_WORDS
    }
    overwritten = [place for place, node in enumerate(graph.inputs) if node.name in written]
    return Plan(replace(graph, nodes=nodes), groups, overwritten)
