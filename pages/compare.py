"""Compare: several tokenizers on one text, by vocabulary, and across languages."""

from tok.ui.compare import metrics, one_text, vocabularies
from tok.ui.state.workspace import workspace
from tok.ui.widgets import controls, messages

_TABS = {
    "One text": one_text.one_text,
    "Vocabularies": vocabularies.vocabularies,
    "Corpus figures": metrics.figures,
    "Language cost": metrics.costs,
}

controls.heading("Compare", "Which tokenizer suits my language, and what changed between two of them?")
tokenizers = controls.chosen_tokenizers(workspace().compared)
for tab, (title, draw) in zip(controls.lasting_tabs(list(_TABS), "compare-tab"), _TABS.items(), strict=True):
    if tab.open:
        with tab:
            if len(tokenizers) < (2 if title == "Vocabularies" else 1):
                messages.info("Pick two to six tokenizers above. More can be opened in the sidebar.")
            else:
                draw(tokenizers)
