import gc

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.ui.fixtures"]

WITHOUT_LARGE_TOKENIZERS = tuple(
    f"tests/{start}" for start in ("cli/", "course/", "engines/sandbox/", "release/", "sources/test_hub", "ui/")
)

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


def shared_by(item):
    """What a test shares with others, for which they should have the same worker. The costliest comes first."""
    if "tabs" in getattr(item, "fixturenames", ()):
        return "browser of own loads" if item.get_closest_marker("own_loads") else "page load"
    return None if item.nodeid.startswith(WITHOUT_LARGE_TOKENIZERS) else "large tokenizers"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """With `--dist=loadgroup`, each of three workers starts on one group. The other files go to whichever is free."""
    if not config.getoption("loadgroup", False):
        return
    items.sort(key=lambda item: not shared_by(item))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(shared_by(item) or item.path.stem))


def pytest_make_parametrize_id(val, argname):
    """A zip or a gzip holds the time at which it was made, and every worker must give a test the same id."""
    return argname if isinstance(val, bytes) else None
