"""See how any tokenizer cuts any text, exact to the byte.

>>> import tok
>>> tokenizer = tok.load("supernova-nepali", mode="bpe")
>>> encoding = tokenizer.encode("नेपाल")
>>> encoding.ids, encoding.spans
([270], [(0, 15)])
>>> len(tok.trace(tokenizer, "नेपाल").steps)
14
"""

from tok.checks.run import check
from tok.core.errors import TokError
from tok.explain.trace import trace
from tok.sources.load import load

__all__ = ["TokError", "check", "load", "trace"]
