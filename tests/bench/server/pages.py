"""Each tab's rerun with XLM-R, after its first, against the same tab with supernova-nepali."""

from tests.bench.client import Client
from tests.bench.measuring import Ratio, medians
from tests.support import XLMR, require_hub
from tests.ui.driving import serve

PAGES = ("", "merges", "vocabulary", "special", "check", "edit", "compare", "learn")


def ratios():
    require_hub()
    with serve() as server:
        for page in PAGES:
            large, small = (Client(server, page, tokenizer=name) for name in (XLMR, "supernova-nepali"))
            for tab in list(large.tabs) or [None]:
                sides = [lambda _, one=one, tab=tab: one.run_on(tab) for one in (large, small)]
                medians(*sides, rounds=1)
                name = f"/{page}" + f", {tab}" * bool(tab)
                yield Ratio(f"rerun of {name}", *medians(*sides, rounds=15), 2)
                yield Ratio(f"sent for {name}", large.sent / 1000, 500, 1, "kB")
                assert not large.faults + small.faults
            large.close()
            small.close()
