"""Vocabulary and scores: what tokenizers hold, side by side."""

from tok.ui.vocabulary.browse import token_table
from tok.ui.vocabulary.score_charts import comparison
from tok.ui.widgets import controls

controls.heading("Vocabulary and scores", "Scores decide which tokens get used.")
controls.tabs("vocabulary", {"scores": ("Compare scores", comparison), "browse": ("Browse tokens", token_table)})
