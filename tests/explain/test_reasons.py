import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.checks.planted import bytes_bpe, chars, unigram
from tests.support import GPT2, LLAMA2, MBERT, T5, XLMR, flores, from_content, loaded, texts
from tok.explain.reasons import Explainer
from tok.render.tokenize.reasons import reason_card


def why(tokenizer, text, part=None, parse_special=None):
    start = text.encode().index((part or text).encode())
    return Explainer(tokenizer, text, parse_special).of_span(start, start + len((part or text).encode()))


WORDPIECE = "[UNK]\na\nab\n##b\n##c\n##bc\n##cd\n##d\n"
SCORED = [["▁", -1], ["a", -2], ["b", -2], ["c", -4], ["ab", -3]]


@pytest.mark.parametrize(
    ("document", "text", "part", "cause"),
    [
        (chars(["a", "b", "ab"], ["a b"]), "ab", None, "is one token"),
        (chars(["a", "b", "ab"], ["a b"]), "ba", None, "no such token"),
        (chars(["a", "b", "ab"], ["a b"]), "ab", "b", "inside a longer token"),
        (chars(["a", "b", "ab"]), "ab", None, "no merge"),
        (chars("a"), "axa", "x", "dropped"),
        (bytes_bpe(["ab"], ["a b"], [("b", {})]), "ab", None, "added token"),
        (bytes_bpe(tokens=[("ab", {"single_word": True})]), "abc", "ab", "added token unmatched"),
        (bytes_bpe(["Ab"], ["A b"], normalizer={"type": "Lowercase"}), "Ab", None, "normalizer"),
        (bytes_bpe(normalizer={"type": "Lowercase"}), "Ab", None, "no such token"),
        (bytes_bpe(normalizer={"type": "NFKC"}), "½", None, "normalizer"),
        (WORDPIECE, "abcd", "bc", "longer match"),
        (WORDPIECE, "abx", None, "unknown"),
        (WORDPIECE, "abx", "ab", "unknown"),
        (WORDPIECE, "a b", None, "pre-tokenizer"),
        (unigram(*SCORED, ["bc", -7]), "abc", "bc", "higher score"),
        (unigram(*SCORED, ["bc", -5], ["▁ab", -4]), "abc", None, "no such token"),
        (unigram(["▁", -1], ["o", -2], ["oo", -3]), "ooo", "oo", "tie"),
    ],
)
def test_each_cause(document, text, part, cause):
    tokenizer = from_content(document)
    reason = why(tokenizer, text, part)
    assert reason.cause == cause
    assert reason_card(tokenizer, reason).count("<h3") == 1


def test_gpt2_cuts_nepal_in_five():
    reason = why(loaded(GPT2), "नेपाल")
    assert (reason.cause, [cut.decode() for cut in reason.shares]) == ("pre-tokenizer", list("नेपाल"))


def test_the_merge_that_took_a_part_is_named():
    reason = why(loaded("supernova-nepali", mode="bpe"), "भाषाको", "भाषा")
    assert (reason.cause, reason.wanted.id) == ("earlier merge", 298)
    assert (reason.merge.left.id, reason.merge.right.id, reason.merge.result.id) == (258, 256, 262)


def test_a_token_can_lose_a_part_to_a_merge_inside_it():
    reason = why(from_content(chars([*"abc", "ab", "bc", "abc"], ["a b", "b c", "a bc"])), "abc")
    assert (reason.cause, reason.merge.result.bytes, reason.merge.rank) == ("earlier merge", b"ab", 0)


def test_a_space_can_take_a_words_first_letter():
    reason = why(from_content(bytes_bpe(["Ġa", "ab"], ["Ġ a", "a b"])), "x ab", "ab")
    assert (reason.cause, reason.merge.result.bytes) == ("earlier merge", b" a")


def test_the_margin_is_the_difference_of_real_scores():
    t5 = loaded(T5)
    reason = why(t5, "Its")
    taken = sum(t5.token(token_id).score for token_id in t5.encode("Its").ids)
    assert reason.paths[0].total - reason.paths[1].total == pytest.approx(taken - t5.token(6385).score)


@pytest.mark.parametrize(
    ("source", "text", "part", "cause", "says"),
    [
        (T5, "We got a dog", "a", "no such token", "although it does have"),
        (T5, "你好", None, "unknown", "cannot spell"),
        (T5, "…", None, "no such token", "first made it"),
        (MBERT, "a" * 101, None, "unknown", "more than 100 characters"),
        (MBERT, "playing", "ing", "inside a longer token", "##ing"),
        ("hf:google-bert/bert-base-uncased", "한", None, "normalizer", "U+1112"),
    ],
)
def test_real_cases_that_invite_a_wrong_reason(source, text, part, cause, says):
    reason = why(loaded(source), text, part)
    assert reason.cause == cause
    assert says in reason_card(loaded(source), reason)


def test_a_special_that_is_not_matched_says_so():
    assert why(loaded(GPT2), "<|endoftext|>", parse_special=False).cause == "added token unmatched"


def check_reasons(tokenizer, text, spans=()):
    explainer = Explainer(tokenizer, text)
    assert [token.id for token in explainer.tokens] == tokenizer.encode(text).ids
    pairs = [explainer.of_tokens(at - 1, at) for at in range(1, min(len(explainer.tokens), 25))]
    assert all(reason.cause != "is one token" for reason in pairs)
    for reason in [*pairs, *(explainer.of_span(*span) for span in spans)]:
        assert reason_card(tokenizer, reason)
        if reason.wanted.id is not None:
            assert tokenizer.vocabulary.data_of(reason.wanted.id) == reason.wanted.bytes
        if reason.cause == "no such token" and not tokenizer.spelling.prefix:
            assert reason.wanted.id is None or tokenizer.kind(reason.wanted.id) != "normal"
        if reason.paths:
            assert reason.paths[0].total >= reason.paths[1].total - 1e-3
        if reason.cause == "no merge":  # Real vocabularies have a merge for each token.
            assert tokenizer.kind(reason.wanted.id) != "normal"


@pytest.mark.parametrize(
    ("source", "mode"),
    [
        *((source, None) for source in ("supernova-nepali", "skyer-vocab", "demo-unigram", "demo-wordpiece")),
        *((source, None) for source in ("speecht5-nepali", GPT2, XLMR, MBERT, LLAMA2)),
        ("supernova-nepali", "bpe"),
    ],
)
def test_any_pair_and_any_part_gets_a_reason_that_fits_the_vocabulary(source, mode):
    tokenizer = loaded(source, mode=mode)

    def spans(text, length):
        return [(len(text[:at].encode()), len(text[: at + length].encode())) for at in range(min(len(text), 25))]

    given(texts, st.integers(1, 5))(lambda text, length: check_reasons(tokenizer, text, spans(text, length)))()
    if source.startswith(("hf:", "tokenizers/")):
        for line in flores()[::500]:
            check_reasons(tokenizer, line, spans(line, 3))


def test_a_config_with_no_model_file_blames_no_pre_tokenizer():
    explainer = Explainer(loaded("xlmr-language-tags"), "The [amh_Ethi]")
    assert explainer.of_span(0, 3).cause == "no such token"
