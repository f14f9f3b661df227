"""What every plotly chart needs: a colour for each tokenizer, and text that stays literal."""

from html import escape

from tok.core.text.labels import printable

# After Okabe and Ito's hues for colour-blind readers. The first two stay apart where they overlap, in either theme.
TOKENIZER_COLOURS = ("#3D9BD9", "#E69F00", "#CC79A7", "#1FAE85", "#9C8FF0", "#999999")


def literal(text: str) -> str:
    """Plotly reads `<s>` as markup, and `$…$` as mathematics."""
    return escape(printable(text), quote=False).replace("$", "&#36;")
