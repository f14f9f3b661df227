"""Compare: several tokenizers on one text, by vocabulary, and across languages."""

from tok.ui import aligning, controls, diffing, measuring, messages
from tok.ui.workspace import workspace

_TABS = {
    "One text": aligning.one_text,
    "Vocabularies": diffing.vocabularies,
    "Corpus figures": measuring.figures,
    "Language cost": measuring.costs,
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
