"""What one run of the script must know of the last, so that the browser and the workspace never part."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field

_SECONDS_TO_SEND = 0.2


@dataclass
class Runs:
    drawn_shell: object = None
    """`Session.shell()` as the last whole run drew it. None during such a run."""
    fragment: str = ""
    """The one that is being drawn, if any."""
    touched: set[str] = field(default_factory=set)
    """The fragments whose widgets have reported since the last run. An empty name is the rest of the page."""
    written: set[str] = field(default_factory=set)
    """The widgets whose values may not have reached the browser, and are therefore written again."""
    keys: dict[str, str] = field(default_factory=dict)
    """The present key of each widget that has been replaced."""
    options: dict[str, object] = field(default_factory=dict)
    """What each widget offered when it was last given a value."""
    _ended: float = math.inf

    def start(self, keys_in_browser: Callable[[], set[str]]) -> None:
        """A run that cuts another short, or follows it at once, drops what that one has not yet sent.

        A widget whose script is still loading also misses its value, and would then report its default as a choice.
        """
        if self.written and time.monotonic() - self._ended > _SECONDS_TO_SEND:
            self.written -= keys_in_browser()
        self._ended, self.touched = math.inf, set()

    def end(self) -> None:
        self._ended = time.monotonic()
