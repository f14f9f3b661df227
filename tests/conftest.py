import gc

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.ui.fixtures"]

# The loaded tokenizers are millions of objects, which the collector would search again and again.
gc.set_threshold(100_000, 50, 1000)

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=70, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def old_objects_left_alone():
    """The app collects in full after each upload, which here would search all that earlier tests have loaded."""
    gc.freeze()


def pytest_collection_modifyitems(items):
    """With `--dist=loadgroup`, tests that need the same large tokenizers go to one worker, which loads each once."""
    for item in items:
        fixtures = getattr(item, "fixturenames", ())
        if "online_server" in fixtures:
            item.add_marker(pytest.mark.xdist_group("online"))
        elif "browser" not in fixtures:
            item.add_marker(pytest.mark.xdist_group("no browser"))


def pytest_make_parametrize_id(val, argname):
    """A zip or a gzip holds the time at which it was made, and every worker must give a test the same id."""
    return argname if isinstance(val, bytes) else None
