"""Merges and vocabularies as students write them to text files. Ids are the 256 bytes, and then the merges."""

import pprint

import pytest

import tok
from tests.formats.samples import IDS, PAIRS, TEXT, TOKENS
from tests.support import from_content
from tok.core.origin import Guess

SPACED = [*PAIRS, (b"\n", b"\n"), (b"\n", b" "), (b" ", b"\n"), (b"  ", b" "), (b".", b"\n\n"), (b"\xe0\xa4", b"\xa8")]


def tokens_of(pairs):
    return [*TOKENS[:256], *(left + right for left, right in pairs)]


def raw(pairs, *codec, separator=" "):
    return "".join(f"{left.decode(*codec)}{separator}{right.decode(*codec)}\n" for left, right in pairs)


def guesses(tokenizer):
    """The reader's own, without the one on the split pattern, which none of these files gives."""
    return [note for note in tokenizer.origin.model_file.notes if isinstance(note, Guess)]


@pytest.mark.parametrize("codec", [("latin-1",), ("utf-8", "backslashreplace")], ids=str)
@pytest.mark.parametrize("separator", " \t")
@pytest.mark.parametrize("has_vocabulary", [True, False])
def test_tokens_may_hold_raw_spaces_and_line_feeds(codec, separator, has_vocabulary):
    tokens = tokens_of(SPACED)
    vocabulary = [{n: token.decode(*codec) for n, token in enumerate(tokens)}] if has_vocabulary else []
    tokenizer = from_content(raw(SPACED, *codec, separator=separator), *vocabulary)
    assert list(map(tokenizer.bytes_of, tokenizer.ids)) == tokens
    assert tokenizer.encode(" the.\n\nन").ids == [258, 268, 269]
    assert bool(guesses(tokenizer)) != has_vocabulary


@pytest.mark.parametrize("errors", ["replace", "ignore"])
def test_a_merge_whose_bytes_are_lost_keeps_its_id_and_is_reported(errors):
    pairs = [*PAIRS, (b"a", b"b")]
    vocabulary = {n: token.decode("utf-8", errors) for n, token in enumerate(tokens_of(pairs))}
    tokenizer = from_content(raw(pairs, "utf-8", errors), vocabulary)
    assert tokenizer.encode("ab the").ids == [264, 258]
    assert "lost the bytes of 1 merge" in guesses(tokenizer)[0]


def test_of_two_readings_the_vocabulary_picks_one_or_else_the_choice_is_said():
    pairs = [(b"b", b" "), (b"b ", b"c"), (b"a", b" "), (b"a ", b"b"), (b"a b", b"c")]
    vocabulary = {token.decode("latin-1"): n for n, token in enumerate(tokens_of(pairs))}
    assert "two ways" in guesses(from_content(raw(pairs, "ascii")))[0]
    decided = from_content(raw(pairs, "ascii"), vocabulary)
    assert (decided.bytes_of(260), guesses(decided)) == (b"a bc", [])


def test_a_raw_merge_that_nothing_builds_is_named():
    with pytest.raises(tok.TokError, match=r"Line 3 .* earlier merges build"):
        from_content("  t\nh e\n th ere\n t he\n")


@pytest.mark.parametrize(
    "merges",
    [
        repr(PAIRS),
        "Training is done\nmerges = " + pprint.pformat(PAIRS, width=20) + "\nThat took 3 s\n",
        repr(list(map(list, PAIRS))),
        repr({pair: rank for rank, pair in enumerate(PAIRS)}),
        "".join(f"{pair},\n" for pair in PAIRS),
        "".join(f"{left} {right}\n" for left, right in PAIRS),
        "".join(f"{left.hex()} {right.hex()}\n" for left, right in PAIRS),
    ],
    ids=["list", "pprint", "lists", "dict", "tuples", "two literals", "hex"],
)
def test_printed_merges(merges):
    assert from_content(merges).encode(TEXT).ids == IDS


@pytest.mark.parametrize(
    "write",
    [
        repr,
        lambda vocabulary: repr({token: n for n, token in vocabulary.items()}),
        lambda vocabulary: "".join(f"{n}\t{token}\n" for n, token in vocabulary.items()),
    ],
    ids=["dict", "inverse", "rows"],
)
def test_a_printed_vocabulary_gives_the_ids(write):
    tokenizer = from_content(repr(PAIRS), write(dict(enumerate([b"<|endoftext|>", *TOKENS]))))
    assert tokenizer.encode(TEXT + "<|endoftext|>").ids == [*(n + 1 for n in IDS), 0]
    assert not guesses(tokenizer)


def test_printed_python_is_never_run(tmp_path):
    with pytest.raises(tok.TokError, match="more than plain values"):
        from_content(f"[(b'a', b'b'), open({str(tmp_path / 'sprung')!r}, 'w')]")
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("merges", [repr(PAIRS), "".join(f"{pair}\n" for pair in PAIRS)], ids=["list", "tuples"])
def test_printed_merges_that_are_cut_short(merges):
    with pytest.raises(tok.TokError, match="cut short"):
        from_content(merges[:-5])


def test_a_damaged_first_tuple_is_not_taken_for_a_title():
    with pytest.raises(tok.TokError, match=r"Line 1 .* is not a pair of printed tokens"):
        from_content("".join(f"{pair}\n" for pair in PAIRS)[1:])
