"""Special tokens: the signals that a tokenizer adds to a text."""

from tok.ui.special import chat, new_tokens, overview
from tok.ui.state.workspace import workspace
from tok.ui.widgets import controls

controls.heading("Special tokens", "Some tokens are signals, not text: start here, stop here, ignore this.")
tokenizer = workspace().current()
tabs = {"Tokens and settings": overview.overview, "Chat template": chat.chat, "Try adding tokens": new_tokens.trying}
for tab, draw in zip(controls.lasting_tabs(list(tabs), "special-tab"), tabs.values(), strict=True):
    if tab.open:
        with tab:
            draw(tokenizer)
