import gc
import inspect

from tests.support import loaded, random_texts
from tok.core.token import AddedToken
from tok.engines.engine import Engine
from tok.hosting.hosted_engine import Host, HostedEngine, hosted


def test_it_answers_as_the_engine_does_outlives_its_process_and_ends_it():
    tokenizer, texts = loaded("demo-unigram"), random_texts(30)
    here, there = tokenizer.engine, HostedEngine(Host(tokenizer))
    text, ids = " ".join(texts), tokenizer.encode("one two").ids
    calls = {
        "encode": (text, True),
        "encode_wrapped": (text, False, tokenizer.wrapping),
        "words": (text, True),
        "decode": (ids, False),
        "decode_rest": (ids, False),
        "batch_ids": (texts, True),
        "batch_offsets": (texts,),
        "batch_words": (texts,),
        "normalize": (text,),
        "bare_ids": (text,),
        "model_ids": (["▁one"],),
    }
    assert {*calls, "with_added"} == {
        name for name, _ in inspect.getmembers(Engine, inspect.isfunction) if name[0] != "_"
    }
    for name, arguments in calls.items():
        assert getattr(there, name)(*arguments) == getattr(here, name)(*arguments), name
    assert there.normalizes_added == here.normalizes_added

    added = (*tokenizer.added_tokens, AddedToken(len(tokenizer), "e t"))
    assert len(tokenizer) in there.with_added(added).encode("one two", True).ids

    there._host.process.close()
    assert there.encode(text, True) == here.encode(text, True)
    process = there._host.process
    del there
    gc.collect()
    assert not process.is_alive


def test_a_small_vocabulary_stays_in_the_server():
    assert hosted(loaded("demo-bpe")) is None
