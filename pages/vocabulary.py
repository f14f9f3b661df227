"""Vocabulary and scores: what tokenizers hold, side by side."""

from tok.ui.state.choices import BROWSE_VIEW
from tok.ui.vocabulary.browse import token_table
from tok.ui.vocabulary.score_charts import comparison
from tok.ui.vocabulary.weights import under_trained
from tok.ui.widgets import controls, fields


def browse() -> None:
    is_all = fields.buttons("View", BROWSE_VIEW, {"all": "All tokens", "weights": "Under-trained"}) == "all"
    (token_table if is_all else under_trained)()


controls.heading("Vocabulary and scores", "Scores decide which tokens get used.")
controls.tabs("vocabulary", {"scores": ("Compare scores", comparison), "browse": ("Browse tokens", browse)})
