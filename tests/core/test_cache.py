import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import tok
from tok.core.cache import Cache
from tok.tokenizer import cached


class Item:
    pass


def made_when_asked(cache, keys, size=1):
    """The keys for which the cache had to make an item."""
    made = []
    for key in keys:
        cache.get(key, lambda key=key: made.append(key) or Item(), size)
    return "".join(made)


def test_the_least_recently_used_item_goes_first():
    assert made_when_asked(Cache(2), "abacab") == "abcb"


def test_sizes_count_and_an_item_past_the_capacity_pushes_nothing_out():
    cache = Cache(10)
    assert made_when_asked(cache, "aba", size=6) == "aba"
    assert made_when_asked(cache, "cc", size=11) == "cc"
    assert made_when_asked(cache, "a", size=6) == ""


def test_an_item_in_use_is_found_however_full_the_cache_is():
    cache = Cache(1)
    held = cache.get("held", Item)
    made_when_asked(cache, "abc")
    assert cache.get("held", Item) is held


def test_a_failure_is_not_kept():
    cache = Cache(1)
    with pytest.raises(ZeroDivisionError):
        cache.get("a", lambda: 1 / 0)
    assert made_when_asked(cache, "aa") == "a"


def test_threads_that_ask_together_share_one_item():
    cache, together = Cache(1), threading.Barrier(8)

    def slowly():
        threading.Event().wait(0.05)
        return Item()

    def ask(_):
        together.wait()
        return cache.get("key", slowly)

    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(ask, range(8)))) == 1


def test_a_result_is_worked_out_once_for_each_content():
    asked = []
    size = cached(lambda tokenizer: asked.append(tokenizer.name) or len(tokenizer))
    names = ["supernova-nepali", "skyer-vocab", "supernova-nepali"]
    assert [size(tok.load(name)) for name in names] == [348, 1000, 348]
    assert asked == names[:2]
