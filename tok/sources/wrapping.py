"""Which special tokens go round a text, for tokenizers whose files hold no post-processor."""

from collections.abc import Mapping
from typing import Any

from tok.core.encoding import Slot, Wrapping
from tok.core.token import Role

# What each transformers class puts round one text and round a pair, keyed by the start of the class's name.
_CLASS_TEMPLATES = {
    ("XLMRoberta", "Roberta", "Bart", "Camembert"): ("bos A eos", "bos A eos eos B eos"),
    ("Bert", "DistilBert", "Albert", "Deberta"): ("cls A sep", "cls A sep B:1 sep:1"),
    ("T5", "MT5"): ("A eos", "A eos B eos"),
    ("SpeechT5", "Marian", "Pegasus"): ("A eos", "A B eos"),
    ("Llama", "CodeLlama", "Gemma"): ("bos A", "bos A bos B"),
}


def _templates(
    settings: Mapping[str, Any], own: tuple[str, str] | None, is_sentencepiece: bool
) -> tuple[str, str, str] | None:
    name = str(settings.get("tokenizer_class") or settings.get("model_type", "")).replace("-", "")
    if "add_bos_token" in settings or "add_eos_token" in settings:
        before = "bos " if settings.get("add_bos_token", name.startswith(("Llama", "Gemma"))) else ""
        after = " eos" if settings.get("add_eos_token") else ""
        return f"{before}A{after}", f"{before}A{after} {before}B{after}", ""
    if own:
        return *own, ""
    for names, (single, pair) in _CLASS_TEMPLATES.items():
        if name.lower().startswith(tuple(map(str.lower, names))):
            return single, pair, f"as the class {name} does"
    return ("bos A eos", "bos A eos bos B eos", "with bos and eos, where it has them") if is_sentencepiece else None


def infer_wrapping(
    settings: Mapping[str, Any], role_ids: Mapping[Role, int], own: tuple[str, str] | None, *, is_sentencepiece: bool
) -> tuple[Wrapping, list[str]]:
    """The wrapping, and a note if it was assumed. `own` is what the base's format does."""
    found = _templates(settings, own, is_sentencepiece)
    if found is None:
        return Wrapping(), []
    contents: dict[str, Slot] = {"A": Slot("A"), "B": Slot("B")}
    contents.update((role, Slot(token_id)) for role, token_id in role_ids.items())
    contents.update({f"{word}:1": slot._replace(type_id=1) for word, slot in contents.items()})
    single, pair = (tuple(contents[word] for word in template.split() if word in contents) for template in found[:2])
    assumed = found[2] and len(single) > 1
    notes = [f"No file says how to add special tokens. When asked to, tok wraps a text {found[2]}."] if assumed else []
    return Wrapping(single, pair), notes
