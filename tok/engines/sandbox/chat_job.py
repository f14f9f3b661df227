"""Renders a chat template in Jinja's sandbox, in a worker process that may be killed for it.

The settings, filters and functions are those that transformers documents for chat templates.
"""

import json
from datetime import datetime
from functools import cache, lru_cache
from typing import Any, NoReturn

from jinja2 import Template, nodes
from jinja2.ext import Extension
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment

MEMORY_BYTES = 500_000_000


class Objection(Exception):
    """The template itself turns a conversation down."""


class GenerationTag(Extension):
    """`{% generation %}` marks the assistant's words for training, and changes nothing in the text."""

    tags = {"generation"}  # noqa: RUF012 (Jinja's own declaration)

    def parse(self, parser: Parser) -> nodes.Node:
        next(parser.stream)
        return nodes.Scope(parser.parse_statements(("name:endgeneration",), drop_needle=True))


def _object(message: object) -> NoReturn:
    raise Objection(message)


def _to_json(
    value: Any, ensure_ascii: bool = False, indent: Any = None, separators: Any = None, sort_keys: bool = False
) -> str:
    """Jinja's own filter escapes HTML."""
    return json.dumps(value, ensure_ascii=ensure_ascii, indent=indent, separators=separators, sort_keys=sort_keys)


@cache
def _environment() -> ImmutableSandboxedEnvironment:
    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=[GenerationTag, "jinja2.ext.loopcontrols"]
    )
    environment.filters["tojson"] = _to_json
    environment.globals.update(raise_exception=_object, strftime_now=lambda format: datetime.now().strftime(format))
    return environment


@lru_cache(maxsize=8)
def _compiled(template: str) -> Template:
    return _environment().from_string(template)


def work(template: str, variables: dict[str, Any], longest: int) -> str:
    parts, length = [], 0
    for part in _compiled(template).generate(variables):
        length += len(part)
        if length > longest:
            raise MemoryError
        parts.append(part)
    return "".join(parts).encode().decode()  # A lone surrogate fails here, and not in the server.
