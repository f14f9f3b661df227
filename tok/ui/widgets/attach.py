"""The offer of a model file for a config that has none."""

import streamlit as st

from tok.sources.remote.downloads import is_allowed
from tok.sources.runtimes import named_class
from tok.sources.titles import FAMOUS, title
from tok.tokenizer import Tokenizer
from tok.ui.state import library
from tok.ui.state.recipe import Recipe
from tok.ui.state.session import session, workspace
from tok.ui.widgets import messages
from tok.ui.widgets.opening import hub_name, open_recipe

# The model that each built-in config was made for.
_USUAL_MODELS = {"xlmr-language-tags": FAMOUS["XLM-R"], "speecht5-nepali": "hf:microsoft/speecht5_tts"}


def _models(config: Tokenizer) -> list[str]:
    """The likeliest first."""
    usual = [
        model
        for built_in, model in _USUAL_MODELS.items()
        if named_class(session().tokenizer(built_in).origin.parts) == named_class(config.origin.parts)
        and is_allowed(model)
    ]
    own, listed = (
        [name for name in names if session().tokenizer(name).has_model]
        for names in (reversed(workspace().opened), library.listed_names())
    )
    return list(dict.fromkeys([*usual, *own, *library.offered().values(), *listed]))


def attach_model(config: Tokenizer, key: str, subject: str = "This config") -> None:
    """The two together take the config's place, wherever it was chosen. `subject` is Markdown that names it."""
    space = workspace()
    with st.container(border=True, horizontal=True, vertical_alignment="bottom", key=f"attach-{key}"):
        choice = st.selectbox(
            f"{subject} has no model file. Attach one:",
            _models(config),
            format_func=title,
            accept_new_options=True,
            key=f"model-{key}-{config.name}",
            help="Pick one, or type a Hub name. To use your own file, upload it first.",
            width=420,
        )
        pressed = st.button("Attach", type="primary", key=f"attach-{key}-button")
    if pressed and not choice:
        messages.error("No model file is chosen. Pick one from the list.")
    elif pressed:
        model = choice if choice in space.names() else hub_name(choice)
        name, layers = f"{model},{config.name}", (space.recipe(model), space.recipe(config.name))
        recipe = Recipe(name, layers=() if library.is_public(name) else layers)
        open_recipe(st.container(), recipe, replacing=config.name)
