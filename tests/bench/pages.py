"""A page's rerun with XLM-R, after its first, against the same page with supernova-nepali."""

from tests.bench.client import Client
from tests.bench.measuring import Ratio, medians
from tests.browser.driving import serve
from tests.support import XLMR, require_hub

PAGES = ("", "merges", "vocabulary", "special", "check", "compare", "learn")


def ratios():
    require_hub()
    with serve() as server:
        for page in PAGES:
            large, small = (Client(server, page, tokenizer=name) for name in (XLMR, "supernova-nepali"))
            timings = medians(lambda _, one=large: one.run(), lambda _, one=small: one.run(), rounds=15)
            assert not large.faults + small.faults
            yield Ratio(f"rerun of /{page}", *timings, 2)
            yield Ratio(f"sent for /{page}", large.sent / 1000, 500, 1, "kB")
            large.close()
            small.close()
