"""Vocabulary and scores: what tokenizers hold, side by side."""

from tok.sources.titles import title
from tok.ui import browsing, comparing, controls, messages
from tok.ui.workspace import workspace

controls.heading("Vocabulary and scores", "A vocabulary lists every token. Scores decide which ones get used.")
compare, browse = controls.lasting_tabs(["Compare scores", "Browse tokens"], "vocabulary-tab")
if compare.open:
    with compare:
        comparing.comparison(controls.chosen_tokenizers(workspace().charted))
if browse.open:
    with browse:
        tokenizer = workspace().get(workspace().active)
        messages.caption(f"The tokens of {title(tokenizer.name)}. Pick another tokenizer in the sidebar.")
        browsing.token_table(tokenizer)
