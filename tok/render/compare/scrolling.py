"""A phone shows no scroll bar, so a picture that is too wide for it has to say so."""

from tok.render.common.markup import Html, tag


def with_scroll_hint(scrolling: Html) -> Html:
    """The style sheet shows the hint only while there is something to scroll to."""
    return tag(
        "div", tag("p", "Scroll sideways for the rest →", class_="quiet sideways-hint"), scrolling, class_="wide"
    )
