"""Vocabulary and scores: what tokenizers hold, side by side."""

from tok.sources.titles import title
from tok.ui.state.workspace import workspace
from tok.ui.vocabulary import score_charts
from tok.ui.widgets import controls, messages

controls.heading("Vocabulary and scores", "A vocabulary lists every token. Scores decide which ones get used.")
compare, browse = controls.lasting_tabs(["Compare scores", "Browse tokens"], "vocabulary-tab")
if compare.open:
    with compare:
        score_charts.comparison(controls.chosen_tokenizers(workspace().charted))
if browse.open:
    with browse:
        tokenizer = workspace().get(workspace().active)
        messages.caption(f"The tokens of {title(tokenizer.name)}. Pick another tokenizer in the sidebar.")
        browse.token_table(tokenizer)
