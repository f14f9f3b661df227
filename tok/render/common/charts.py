"""What every plotly chart needs: a colour for each tokenizer, and text that stays literal."""

from html import escape

from tok.core.text.labels import printable

# Paul Tol's hues, so that a tokenizer is not taken for a script.
TOKENIZER_COLOURS = ("#EE3377", "#7B6FD6", "#33BBEE", "#CCBB44", "#228833", "#999999")


def literal(text: str) -> str:
    """Plotly reads `<s>` as markup, and `$…$` as mathematics."""
    return escape(printable(text), quote=False).replace("$", "&#36;")
