"""Trains a tokenizer with the library's own trainers, in a worker process that may be killed for it."""

import json
import os
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress

from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers

MEMORY_BYTES = 1_500_000_000


def train_bpe(lines: Iterable[str], size: int, pattern: str, special: Iterable[str] = ("<|endoftext|>",)) -> Tokenizer:
    tokenizer = Tokenizer(models.BPE())
    byte_level = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.Split(Regex(pattern), "isolated"), byte_level])
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        vocab_size=size, special_tokens=list(special), initial_alphabet=alphabet, progress_format="json"
    )
    tokenizer.train_from_iterator(lines, trainer)
    return tokenizer


def train_unigram(lines: Iterable[str], size: int) -> Tokenizer:
    tokenizer = Tokenizer(models.Unigram())
    tokenizer.normalizer = normalizers.Sequence([normalizers.NFKC(), normalizers.Replace(Regex(r"\s+"), " ")])
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.decoder = decoders.Metaspace()
    special = ["<unk>", "<s>", "</s>", "<pad>"]
    trainer = trainers.UnigramTrainer(vocab_size=size, special_tokens=special, unk_token="<unk>", show_progress=False)
    tokenizer.train_from_iterator(lines, trainer)
    ends = [(name, tokenizer.token_to_id(name)) for name in ("<s>", "</s>")]
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", "<s> $A </s> $B </s>", ends)
    return tokenizer


def train_wordpiece(lines: Iterable[str], size: int) -> Tokenizer:
    tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    # Stripping accents would also strip Devanagari's vowel signs.
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=True, strip_accents=False)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.decoder = decoders.WordPiece()
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    trainer = trainers.WordPieceTrainer(vocab_size=size, special_tokens=special, show_progress=False)
    tokenizer.train_from_iterator(lines, trainer)
    ends = [(name, tokenizer.token_to_id(name)) for name in ("[CLS]", "[SEP]")]
    tokenizer.post_processor = processors.TemplateProcessing("[CLS] $A [SEP]", "[CLS] $A [SEP] $B:1 [SEP]:1", ends)
    return tokenizer


def _report(stage: str, current: float, total: float) -> None:
    """In the form in which the BPE trainer reports its own stages."""
    os.write(1, json.dumps({"stage": stage, "current": current, "total": total}).encode() + b"\n")


def _reading(lines: list[str]) -> Iterator[str]:
    for number, line in enumerate(lines):
        if number % 500 == 0:
            _report("Read the text", number, len(lines))
        yield line


def _tick(done: threading.Event) -> None:
    """The other two trainers say nothing, so this shows that they are at work."""
    start = time.monotonic()
    while not done.wait(0.5):
        _report("", time.monotonic() - start, 0)


def work(algorithm: str, text: str, size: int, pattern: str) -> str:
    with suppress(AttributeError, OSError):  # So that other visitors come first.
        os.nice(19)
    if algorithm == "bpe":
        os.dup2(1, 2)  # Its reports go to standard error.
        return str(train_bpe(_reading(text.splitlines(keepends=True)), size, pattern).to_str())
    done = threading.Event()
    ticker = threading.Thread(target=_tick, args=(done,))
    ticker.start()
    try:
        train = train_unigram if algorithm == "unigram" else train_wordpiece
        return str(train(_reading(text.splitlines()), size).to_str())
    finally:
        done.set()
        ticker.join()
