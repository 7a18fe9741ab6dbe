"""An adapter for release 1 that writes source. Its option `neg` names the function for that op."""

from lockstep import Graph, Options

OPS = ["neg"]
ONNX = True
SLOW = True


def source(graph: Graph, options: Options) -> str:
    lines = [f"def run({', '.join(node.name for node in graph.inputs)}):"]
    for node in graph.nodes:
        if node.parents:
            lines.append("assert b'Neg' in MODEL")
            lines.append(f"{node.name} = np.{options['neg']}({node.parents[0].name})")
    lines.append(f"return [{', '.join(node.name for node in graph.outputs)}]")
    return "\n    ".join(lines) + "\n"
