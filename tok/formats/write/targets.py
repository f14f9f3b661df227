"""The files of a tokenizer in each of the three formats that can be written."""

from dataclasses import replace
from typing import Literal, NamedTuple, get_args

from tok.core.encoding import Wrapping
from tok.core.errors import TokError
from tok.core.spec import Spec
from tok.core.text.wording import echoed
from tok.formats.input.file import File
from tok.formats.write.conversion import classless_config, to_huggingface, why_incomplete
from tok.formats.write.huggingface import huggingface_files, tokenizer_config
from tok.formats.write.sentencepiece import model_proto
from tok.formats.write.sentencepiece_spec import to_sentencepiece
from tok.formats.write.tiktoken import rank_file

Target = Literal["huggingface", "sentencepiece", "tiktoken"]
TARGETS: dict[Target, str] = dict(zip(get_args(Target), ("Hugging Face", "SentencePiece", "tiktoken"), strict=True))


class Export(NamedTuple):
    files: list[File]
    """The model file comes first."""
    limits: list[str]
    """What the tokenizer does and the format cannot, each as a noun phrase."""


def target_named(name: object) -> Target:
    for target in TARGETS:
        if str(name).lower() == target:
            return target
    raise TokError(f"There is no format called {echoed(name)}. Use one of: {', '.join(TARGETS)}.")


def _config(spec: Spec, wrapping: Wrapping, **keys: str) -> File:
    """What a SentencePiece model or a rank file has no place for."""
    ids = {token.content: token.id for token in spec.added}
    first, last = (wrapping.single[place].content if wrapping.single else "A" for place in (0, -1))
    bos, eos = ids.get(spec.roles.get("bos", "")), ids.get(spec.roles.get("eos", ""))
    config = classless_config(spec) | {"add_bos_token": first == bos, "add_eos_token": last == eos, **keys}
    listed = tuple(token for token in spec.added if token.id not in spec.matched_by_model)
    return File("tokenizer_config.json", tokenizer_config(replace(spec, config=config, added=listed)))


def export(spec: Spec, wrapping: Wrapping, target: Target) -> Export:
    if reason := why_incomplete(spec):
        raise TokError(reason)
    if target == "huggingface":
        return Export(huggingface_files(to_huggingface(spec)), [])
    if spec.library is None:
        raise TokError("This is a config with no model file, so there is nothing to convert. Load the two together.")
    if spec.algorithm == "longest-match":
        raise TokError(f"{TARGETS[target]} has no longest match. Switch to merge order (--mode bpe), whose ids differ.")
    spec = spec if spec.library == target else to_huggingface(spec)
    if target == "tiktoken":
        data, pattern, limits = rank_file(spec)
        return Export([File("tokenizer.tiktoken", data), _config(spec, wrapping, pat_str=pattern)], limits)
    own, limits = (spec, []) if spec.library == target else to_sentencepiece(spec)
    return Export([File("tokenizer.model", model_proto(own)), _config(own, wrapping)], limits)
