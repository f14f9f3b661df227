"""One source against its references: AutoTokenizer, and for a tokenizer.json also the tokenizers library."""

from pathlib import Path
from typing import NamedTuple

import tokenizers

import tok
from tests.support import CODE, EMOJI, HOSTILE, data, random_texts
from tok.checks.run import CHECKS, run_checks
from tok.sources.samples import awkward_texts


class Result(NamedTuple):
    verdict: str
    """right; differs, said; refused; silently wrong; or no reference."""
    class_name: str
    detail: str = ""


def texts_to_try(lines):
    """FLORES, tok's own sample texts, and awkward mixtures that tok has never been shown."""
    files = sorted(data("flores").iterdir()) if lines else []
    flores = [line for path in files for line in path.read_text(encoding="utf-8").split("\n")[:lines]]
    return [*flores, *awkward_texts(), CODE, EMOJI, *HOSTILE, *random_texts(100)]


class ByClass:
    def __init__(self, source):
        from transformers import AutoTokenizer

        self.inner = AutoTokenizer.from_pretrained(str(source).removeprefix("hf:"), trust_remote_code=False)
        # Collapsing repeats is for a speech model's output, and not for the ids of a text.
        self.options = {"group_tokens": False} if "CTC" in type(self.inner).__name__ else {}

    def encode(self, text, add_special):
        return self.inner.encode(text, add_special_tokens=add_special)

    def decode(self, ids, skip_special):
        return self.inner.decode(ids, skip_special_tokens=skip_special, **self.options)


class ByFile:
    def __init__(self, path):
        self.inner = tokenizers.Tokenizer.from_file(str(path))
        self.inner.no_truncation()
        self.inner.no_padding()

    def encode(self, text, add_special):
        return self.inner.encode(text, add_special_tokens=add_special).ids

    def decode(self, ids, skip_special):
        return self.inner.decode(ids, skip_special_tokens=skip_special)


def first_mismatch(tokenizer, reference, texts, *, decoding=True):
    for text in texts:
        for add_special in (False, True):
            try:
                expected = reference.encode(text, add_special)
                decoded = [reference.decode(expected, skip) for skip in (False, True)]
            except Exception:
                continue  # The reference has no answer for this text.
            try:
                if (ids := tokenizer.encode(text, add_special=add_special).ids) != expected:
                    return f"{text[:40]!r} gives {ids[:12]}, not {expected[:12]}"
                if decoding and (ours := [tokenizer.decode(ids, skip_special=s) for s in (False, True)]) != decoded:
                    return f"{text[:40]!r} decodes as {ours!r:.100}, not {decoded!r:.100}"
            except tok.TokError as error:
                return f"{text[:40]!r} fails: {error}"
    return None


def tokenizer_json(source):
    from transformers.utils import cached_file

    name = str(source).removeprefix("hf:")
    found = cached_file(name, "tokenizer.json", _raise_exceptions_for_missing_entries=False)
    return found and Path(found)


def without_reference(source):
    try:
        tokenizer = tok.load(source)
        return tokenizer.load_error or tokenizer.guesses() or "opens by its files"
    except tok.TokError as error:
        return f"refused: {error}"


def judge(source, texts):
    """Right means the class's ids and decoding under the runtime transformers. It also means the same by default,
    except that a tokenizer.json may be followed in their place, if `check` reports that the two disagree.
    """
    try:
        by_class = ByClass(source)
    except Exception as error:
        return Result("no reference", type(error).__name__, without_reference(source))
    name = type(by_class.inner).__name__
    texts = [*texts, *(f"a{token} b {token}c{token}" for token in by_class.inner.all_special_tokens[:10])]
    try:
        tokenizer, asked = tok.load(source), tok.load(source, runtime="transformers")
        if tokenizer.load_error:
            raise tok.TokError(tokenizer.load_error)
    except tok.TokError as error:
        return Result("refused", name, str(error))
    if mismatch := first_mismatch(asked, by_class, texts):
        return Result("silently wrong", name, mismatch)
    if tokenizer.spec == asked.spec:
        return Result("right", name)
    path = tokenizer_json(source)
    if (mismatch := first_mismatch(tokenizer, by_class, texts, decoding=not path)) is None and not path:
        return Result("right", name)
    if not path:
        return Result("differs, said" if tokenizer.guesses() else "silently wrong", name, mismatch)
    by_file = ByFile(path)
    # A config may add tokens, or change their flags, and the library alone does not see it.
    in_file = {
        (token.content, token.lstrip, token.rstrip, token.special)
        for token in by_file.inner.get_added_tokens_decoder().values()
    }
    changed = [t.content for t in tokenizer.added_tokens if (t.content, t.lstrip, t.rstrip, t.special) not in in_file]
    if own := first_mismatch(
        tokenizer, by_file, [text for text in texts if not any(c in text for c in changed)], decoding=not changed
    ):
        return Result("silently wrong", name, own)
    if mismatch is None:
        return Result("right", name)
    if found := run_checks(tokenizer, only=[CHECKS["runtimes-disagree"]]).findings:
        return Result(
            "right", name, f"by its tokenizer.json; check reports that the class differs on {found[0].example!r}"
        )
    return Result("silently wrong", name, f"check misses that the class differs: {mismatch}")
