"""The tabs that explain a text: its pipeline, and why a part of it is not one token."""

import streamlit as st

from tok.explain.pipeline import pipeline
from tok.explain.reasons import Explainer, Reason
from tok.render.tokenize.pipeline import pipeline_table
from tok.render.tokenize.reasons import picker, reason_card, word_spans
from tok.tokenizer import Tokenizer
from tok.ui.state.session import session, set_widget
from tok.ui.widgets import components, controls, messages
from tok.ui.widgets.excerpts import excerpt


def stages(tokenizer: Tokenizer, text: str, parse_special: bool) -> None:
    if tokenizer.encoding_class:
        messages.caption(
            f"{tokenizer.encoding_class} is Python code, whose own steps cannot be drawn one by one. The ids and the "
            "decoding are its own. Where it changes the text, the rows above them are worked back from its tokens."
        )
    if text := excerpt(text):
        components.show(pipeline_table(tokenizer, pipeline(tokenizer, text, parse_special)), "pipeline")
    else:
        messages.info("Type a text to follow it through each stage.")


def _first_question(explainer: Explainer) -> str:
    """The first word that is not one token, or else the first boundary."""
    for start, end in word_spans(explainer.data.decode()):
        if explainer.of_span(start, end).tokens[1:]:
            return f"span {start} {end}"
    return "boundary 1" if len(explainer.tokens) > 1 else f"span 0 {len(explainer.data)}"


def _answer(explainer: Explainer, question: str) -> Reason | None:
    """None for a question that was asked of another text."""
    match question.split():
        case ["boundary", at] if at.isdecimal() and 0 < int(at) < len(explainer.tokens):
            return explainer.of_tokens(int(at) - 1, int(at))
        case ["span", start, end] if (start + end).isdecimal() and int(start) < int(end) <= len(explainer.data):
            return explainer.of_span(int(start), int(end))
    return None


def why(tokenizer: Tokenizer, text: str, parse_special: bool) -> None:
    if not (text := excerpt(text)):
        messages.info("Type a text, and then pick one of its words.")
        return
    explainer = session().remember("explainer", Explainer, tokenizer, text, parse_special)
    asked = session().remember("question", lambda explainer: [_first_question(explainer)], explainer)

    def heard(event: components.Event) -> None:
        asked[0] = str(event.get("send"))
        set_widget("why-part", "")

    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Pick a word, or a ✂ between two tokens.", width="stretch")
        part = controls.search_box("Any part of the text", "or type any part of the text", key="why-part", width=260)
    data = part.encode("utf-8", "replace")
    start = explainer.data.find(data)
    question = f"span {start} {start + len(data)}" if part else asked[0]
    components.show(picker(explainer, question), "why-picker", heard)
    with st.container():
        if reason := _answer(explainer, question):
            components.show(reason_card(tokenizer, reason), "why-answer", reveal=True)
        elif part:
            messages.info("The text does not have that part. Type it exactly as it stands there.")
