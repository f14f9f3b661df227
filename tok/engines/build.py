"""Picks the engine for what the files declare."""

from dataclasses import replace

from tok.core.errors import TokError
from tok.core.origin import Algorithm, Base, Declared, SentencePieceProgram, TiktokenProgram, TokenizersProgram
from tok.core.text.patterns import NAMED, NO_SPLIT
from tok.engines.added_tokens import AddedTokensEngine, NoBaseEngine
from tok.engines.engine import Engine
from tok.engines.huggingface.engine import TokenizersEngine
from tok.engines.huggingface.validation import validate_added
from tok.engines.longest_match import LongestMatchEngine
from tok.engines.sentencepiece import SentencePieceEngine
from tok.engines.tiktoken import TiktokenEngine
from tok.engines.wrappers import SplittingEngine, UnnumberedEngine


def build_engine(declared: Declared, algorithm: Algorithm) -> Engine:
    base, added = declared.base, declared.added
    validate_added(added)
    if flaw := next((flaw for flaw in base.flaws if flaw.stops), None):
        raise TokError(f"{base.file} cannot be run: {flaw.detail}. Correct that in the file.")
    program = base.program
    if program is None:
        return AddedTokensEngine(NoBaseEngine(), added)
    if isinstance(program, SentencePieceProgram):
        # The library matches its own user-defined pieces, and has its own way to write an unknown.
        own = {(token.id, token.content) for token in base.added if token.id in program.user_defined}
        others = [token for token in added if (token.id, token.content) not in own or token.file != base.file]
        return AddedTokensEngine(SentencePieceEngine(base, program), others, decoded_by_base=base.unk_id)
    if isinstance(program, TiktokenProgram):
        inner = _tiktoken(base, program)
    elif not program.converted:
        return TokenizersEngine(base, program, added)
    elif algorithm == "longest-match":
        inner = _split(LongestMatchEngine(base.vocabulary), declared.assumed.pattern)
    elif base.algorithm in ("wordpiece", "char"):  # Their decoders space out specials, so the library needs them.
        listed = [token for token in added if base.vocabulary.id_of.get(token.content) == token.id]
        inner = TokenizersEngine(replace(base, added=()), program, listed)
        if len(listed) == len(added):
            return inner
    else:
        inner = _converted_bpe(base, program)
    return AddedTokensEngine(inner, added) if added else inner


def _split(inner: Engine, pattern: str | None) -> Engine:
    return inner if pattern in (None, NO_SPLIT) else SplittingEngine(inner, str(pattern))


def _tiktoken(base: Base, program: TiktokenProgram) -> Engine:
    if not program.pattern:
        raise TokError(f"{base.file} cannot be run: its split pattern is empty. Put one in the file.")
    if program.pattern in NAMED:
        return TiktokenEngine(base, program.pattern)
    return SplittingEngine(TiktokenEngine(base, NO_SPLIT), program.pattern)


def _converted_bpe(base: Base, program: TokenizersProgram) -> Engine:
    hidden = program.unnumbered
    engine = TokenizersEngine(base if hidden is None else replace(base, vocabulary=hidden), program, ())
    return _split(engine if hidden is None else UnnumberedEngine(engine, hidden), program.split)


def matches_specials(declared: Declared) -> bool:
    """Whether the format's own library matches a special token that is typed in the text.

    sentencepiece and mistral-common do not. Once a config lies over them, the library is transformers, which does.
    """
    has_config = any(side.kind not in ("model config", "chat template") for side in declared.sides)
    return has_config or not declared.base.ignores_typed_specials
