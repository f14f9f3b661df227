"""What the side files say together, where several of them speak of one thing."""

from collections.abc import Sequence
from typing import Any, get_args

from tok.core.origin import ParsedFile, SideFile, SideKind


def overriding_order(sides: Sequence[SideFile]) -> list[SideFile]:
    """Later files override earlier ones. A config with `added_tokens_decoder` silences the two older files."""
    modern = any(side.kind == "tokenizer config" and side.added is not None for side in sides)
    kept = [side for side in sides if not (modern and side.kind in ("added tokens", "special tokens map"))]
    return sorted(kept, key=lambda side: get_args(SideKind).index(side.kind))


def tokenizer_config(sides: Sequence[SideFile]) -> dict[str, Any]:
    configs = (side.config for side in sides if side.kind in ("tokenizer config", "special tokens map"))
    return {key: value for config in configs for key, value in config.items() if key != "chat_template"}


def templates_in(file: ParsedFile) -> dict[str, str]:
    """One file's chat templates, by name."""
    match file.config.get("chat_template"):
        case str(template) if template:
            return {"default": template}
        case dict(named):
            return {name: template for name, template in named.items() if isinstance(template, str)}
        case list(entries):
            usable = (entry for entry in entries if isinstance(entry, dict) and isinstance(entry.get("template"), str))
            return {str(entry.get("name")): entry["template"] for entry in usable}
    return {}


def chat_templates(files: Sequence[ParsedFile]) -> dict[str, str]:
    """Jinja files win over a config, a config over a processor's `chat_template.json`, and that over the model file."""
    own = [file for file in files if isinstance(file, SideFile) and file.kind == "chat template"]
    jinja = {
        name: text for file in own if file.name != "chat_template.json" for name, text in templates_in(file).items()
    }
    configs = [file for file in files if isinstance(file, SideFile) and file.kind != "chat template"]
    return jinja or next(filter(None, map(templates_in, reversed([*files, *configs]))), {})
