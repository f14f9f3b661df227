"""What makes some HTML a figure, which goes full screen and saves as a picture, and the page of a saved replay."""

from collections.abc import Iterable

from tok.core.assets import web_files
from tok.render.common.fonts import font_faces
from tok.render.common.markup import Html, concat, tag

_REPLAY_STYLES = (
    "common/page.css",
    "common/tokens.css",
    "stepper/stepper.css",
    "tree/tree.css",
    "figure/figure.css",
    "common/standalone.css",
)
REPLAY_SCRIPTS = ("stepper/stepper.js", "tree/player.js", "figure/presenting.js", "tree/replay.js")


def component_html(path: str) -> str:
    """With the shared controls in their places."""
    html = web_files(path).replace("<!-- stepper -->", web_files("stepper/stepper.html"))
    return html.replace("<!-- tools -->", web_files("figure/tools.html"))


def as_figure(html: object, name: str, *, steps: str | None = None, picture: str | None = None) -> Html:
    """`name` is for its files. The two selectors pick what a clicker reveals in turn, and the part that is saved."""
    buttons = Html(web_files("figure/tools.html"))
    return concat(
        html, tag("div", buttons, class_="figure-tools", data_figure=name, data_steps=steps, data_picture=picture)
    )


def replay_page(scripts: Iterable[str]) -> str:
    """A tree's player with all that it needs, and fonts for these scripts. The browser puts the tree in."""
    return (
        web_files("tree/replay.html")
        .replace("<!-- player -->", component_html("tree/tree.html"))
        .replace("/* styles */", font_faces(scripts) + web_files(*_REPLAY_STYLES))
        .replace("/* scripts */", web_files(*REPLAY_SCRIPTS))
    )
