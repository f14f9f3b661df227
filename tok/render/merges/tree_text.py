"""A merge tree for the terminal."""

from tok.core.text.labels import label
from tok.explain.bpe.tree import MergeTrace, Node
from tok.render.common.markup import id_caption


def _caption(node: Node) -> str:
    return f"{label(node.bytes)}  {id_caption(node.id)}" + ("" if node.rank is None else f", rank {node.rank}")


def tree_lines(trace: MergeTrace) -> list[str]:
    lines = []
    # A stack and not recursion: a chain of merges can be deeper than Python's limit.
    pending = [(root, "", "") for root in reversed(trace.roots)]
    while pending:
        node, branch, indent = pending.pop()
        lines.append(branch + _caption(node) + (", looked up as a whole word" if node in trace.looked_up else ""))
        if node.left and node.right:
            pending.append((node.right, indent + "└─ ", indent + "   "))
            pending.append((node.left, indent + "├─ ", indent + "│  "))
    return lines
