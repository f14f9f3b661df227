"""Special tokens: the signals that a tokenizer adds to a text."""

from tok.ui import adding, chatting, controls, specials
from tok.ui.workspace import workspace

controls.heading("Special tokens", "Some tokens are signals, not text: start here, stop here, ignore this.")
tokenizer = workspace().current()
tabs = {"Tokens and settings": specials.overview, "Chat template": chatting.chat, "Try adding tokens": adding.trying}
for tab, draw in zip(controls.lasting_tabs(list(tabs), "special-tab"), tabs.values(), strict=True):
    if tab.open:
        with tab:
            draw(tokenizer)
