"""Which special tokens go round a text, for tokenizers whose files hold no post-processor."""

from collections.abc import Mapping, Sequence
from typing import Any

from tok.core.encoding import Slot, Wrapping
from tok.core.origin import ModelFile
from tok.core.pipeline import Step
from tok.core.token import AddedToken
from tok.formats.common.steps import bos_and_eos, template_processor

# What each transformers class puts round one text and round a pair, keyed by the start of the class's name.
_CLASS_TEMPLATES = {
    ("XLMRoberta", "Roberta", "Bart", "Camembert"): ("bos A eos", "bos A eos eos B eos"),
    ("Bert", "DistilBert", "Albert", "Deberta"): ("cls A sep", "cls A sep B:1 sep:1"),
    ("T5", "MT5"): ("A eos", "A eos B eos"),
    ("SpeechT5", "Marian", "Pegasus"): ("A eos", "A B eos"),
    ("Llama", "CodeLlama", "Gemma"): ("bos A", "bos A bos B"),
}


def _templates(model: ModelFile, config: Mapping[str, Any]) -> tuple[str, str, str]:
    """The roles round one text and round a pair, and the grounds for them if they are a guess."""
    name = str(config.get("tokenizer_class") or config.get("model_type", "")).replace("-", "")
    if "add_bos_token" in config or "add_eos_token" in config:
        adds_bos = config.get("add_bos_token", name.startswith(("Llama", "Gemma")))
        return *bos_and_eos(bool(adds_bos), bool(config.get("add_eos_token"))), ""
    if model.wrapping:
        return *model.wrapping, ""
    for names, (single, pair) in _CLASS_TEMPLATES.items():
        if name.lower().startswith(tuple(map(str.lower, names))):
            return single, pair, f"as the class {name} does"
    is_usual = model.spec.library == "sentencepiece"
    return *bos_and_eos(is_usual, is_usual), "with bos and eos, where it has them"


def usual_post_processor(
    model: ModelFile, config: Mapping[str, Any], added: Sequence[AddedToken], notes: list[str]
) -> Step | None:
    *templates, grounds = _templates(model, config)
    slots = {"A": Slot("A"), "B": Slot("B")} | {role: Slot(token.id) for token in added for role in token.roles}
    slots |= {f"{word}:1": slot._replace(type_id=1) for word, slot in slots.items()}
    single, pair = (tuple(slots[word] for word in template.split() if word in slots) for template in templates)
    if grounds and len(single) > 1:
        notes.append(f"No file says how to add special tokens. When asked to, tok wraps a text {grounds}.")
    return template_processor(Wrapping(single, pair), {token.id: token.content for token in added})
