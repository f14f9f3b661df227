"""Edit: repair, extend, prune or convert a tokenizer."""

from tok.ui.edit import actions
from tok.ui.edit.stack import beside_result, with_new_tokens
from tok.ui.state.session import session
from tok.ui.widgets import controls, messages

controls.heading("Edit", "Repair, extend, prune or convert a copy, and see what changes.")
messages.guesses(session().current())
tabs = {
    "fix": ("Fix", beside_result(actions.fix)),
    "extend": ("Extend", beside_result(actions.extend)),
    "prune": ("Prune", beside_result(actions.prune)),
    "convert": ("Convert", beside_result(actions.convert)),
    "add": ("Add tokens", with_new_tokens),
}
controls.tabs("edit", tabs, session().current())
