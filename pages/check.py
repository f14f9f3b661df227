"""Check: what is wrong with a tokenizer, and how to fix it."""

from tok.ui.check.report import checked
from tok.ui.widgets import controls

controls.heading("Check", "What is wrong with this tokenizer, the proof, and the fix.")
checked()
