"""A copy of a tokenizer with more added tokens. It is read back from the files that a user can download."""

import io
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from tok.core.errors import TokError
from tok.core.origin import NO_BASE
from tok.core.text.wording import quoted
from tok.core.token import AddedToken
from tok.formats.detect import read_file
from tok.formats.input.file import File
from tok.formats.write.huggingface import is_saved_as_it_is, saved_files
from tok.sources.combine import combine
from tok.tokenizer import Tokenizer, utf8


class Trial(NamedTuple):
    tokenizer: Tokenizer
    tokens: list[AddedToken]
    """Those that were asked for, with their ids."""
    files: list[File]


def with_added(source: Tokenizer, wanted: Sequence[AddedToken], name: str = "") -> Trial:
    """The ids in `wanted` mean nothing. A token that is already there keeps its id, and takes the new flags."""
    if source.refusal:
        raise TokError(source.refusal)
    declared = source.declared
    added = {token.content: token for token in declared.added}
    known = {**declared.base.vocabulary.id_of, **{content: token.id for content, token in added.items()}}
    free = count(source.ids[-1] + 1 if source.ids else 0)
    tokens: dict[str, AddedToken] = {}
    for token in wanted:
        if not utf8(token.content):
            raise TokError("A token cannot be empty. Type its text, or remove it.")
        if token.content in tokens:
            raise TokError(f"{quoted(token.content)} is listed twice. Remove one of them.")
        tokens[token.content] = replace(token, id=known[token.content] if token.content in known else next(free))
    files = saved_files(declared, source.algorithm, sorted((added | tokens).values(), key=lambda token: token.id))
    of_the_model = [side for side in declared.sides if side.kind == "model config"]
    tokenizer = Tokenizer(name or source.name, combine([*map(read_file, files), *of_the_model]))
    if tokenizer.refusal and declared.base is not NO_BASE:
        raise TokError(f"{source.name} cannot be saved for the tokenizers library. {tokenizer.refusal}")
    loaded = {token.content: token for token in tokenizer.added_tokens}
    return Trial(tokenizer, [loaded[content] for content in tokens], files)


def changed_by_saving(source: Tokenizer, trial: Trial, texts: Iterable[str]) -> str | None:
    """The first text that has none of the new tokens, and that the files still cut unlike the source."""
    if is_saved_as_it_is(source.declared):
        return None
    new = {token.id for token in trial.tokens}
    for text in texts:
        ids = trial.tokenizer.encode(text, parse_special=True).ids
        if new.isdisjoint(ids) and ids != source.encode(text, parse_special=True).ids:
            return text
    return None


def zipped(files: Iterable[File]) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in files:
            archive.writestr(file.name, file.data)
    return out.getvalue()
