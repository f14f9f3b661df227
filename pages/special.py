"""Special tokens: the signals that a tokenizer adds to a text."""

from tok.ui.special.chat import chat
from tok.ui.special.moved import adding_is_on_edit
from tok.ui.special.overview import overview
from tok.ui.state.session import session
from tok.ui.widgets import controls, messages

controls.heading("Special tokens", "Some tokens are signals, not text: start here, stop here, ignore this.")
messages.guesses(session().current(), add_special=True)
tabs = {
    "tokens": ("The tokens", overview),
    "chat": ("Chat template", chat),
    "add": ("Try adding tokens", adding_is_on_edit),
}
controls.tabs("special", tabs, session().current())
