"""Where heavy work runs: in this process, unless a server has said otherwise."""

import operator
from collections.abc import Callable
from typing import Any, ClassVar


class Offload:
    run: ClassVar[Callable[..., Any]] = operator.call
    """Calls a function of a module with the other arguments, which must all be picklable."""
