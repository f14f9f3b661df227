"""A merge tree for the terminal."""

from tok.core.text.labels import label
from tok.explain.bpe.tree import MergeTrace
from tok.render.common.markup import id_caption


def tree_lines(trace: MergeTrace) -> list[str]:
    lines = []
    # A stack and not recursion: a chain of merges can be deeper than Python's limit.
    pending = [(root, "", "") for root in reversed(trace.roots)]
    while pending:
        node, branch, indent = pending.pop()
        remark = ", looked up as a whole word" if node in trace.looked_up else ""
        lines.append(f"{branch}{label(node.bytes)}  {id_caption(node.id, node.rank)}{remark}")
        if node.left and node.right:
            pending.append((node.right, indent + "└─ ", indent + "   "))
            pending.append((node.left, indent + "├─ ", indent + "│  "))
    return lines
