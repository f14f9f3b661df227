"""A short cut for keystrokes where a class types: on the Tokens tab, on Merge trees and in the lessons.

A rerun costs the server and the browser several times what the picture itself does. So the editor posts its text
here, and draws the answer. If that fails, or the answer says so, it falls back on a rerun.
"""

import json
import secrets
from collections.abc import Callable
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from tok.core import limits
from tok.core.errors import TokError

Answer = Callable[[object], dict[str, Any]]
_PATH = "tok-live"
# The editor sends at most twice the limit in UTF-16 units, and JSON spells a control character in six bytes.
_LARGEST_BODY = 13 * limits.EDITOR_CHARACTERS


class LiveView(NamedTuple):
    """What a page shows of the text in its editor."""

    data: dict[str, Any]
    """For the component. Empty if there is nothing to draw."""
    beside: object
    """What Streamlit's own elements show of the text. A keystroke needs a rerun only if it changes this."""


class Channel:
    """Carries keystrokes to one component of one visitor.

    Its key is a secret that only their page is told, and it closes when they are forgotten.
    """

    def __init__(self) -> None:
        self._key = secrets.token_urlsafe(24)
        self.answer: Answer | None = None
        _channels[self._key] = self

    @property
    def address(self) -> dict[str, str]:
        return {"path": _PATH, "key": self._key}


_channels: WeakValueDictionary[str, Channel] = WeakValueDictionary()


async def body_of(request: Request, largest: int) -> bytes | None:
    """None if it is larger."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > largest:
            return None
    return bytes(body)


async def _posted(request: Request) -> Response:
    channel = _channels.get(request.headers.get("x-tok-key", ""))
    if channel is None or (answer := channel.answer) is None:
        return Response(status_code=404)
    try:
        if (body := await body_of(request, _LARGEST_BODY)) is None:
            return Response(status_code=413)
        # On a connection that is kept, a short answer waits 40 ms for the acknowledgement of its headers.
        return JSONResponse(await run_in_threadpool(answer, json.loads(body)), headers={"connection": "close"})
    except (TokError, ValueError, RecursionError, ClientDisconnect):  # The rerun that follows shows the message.
        return Response(status_code=422)


ROUTES = [Route(f"/{_PATH}", _posted, methods=["POST"])]
