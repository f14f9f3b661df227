"""The tabs that explain a text: its pipeline, and why a part of it is not one token."""

import streamlit as st

from tok.core import limits
from tok.core.text.labels import from_label
from tok.explain.context import occurrence, surroundings
from tok.explain.pipeline import pipeline
from tok.explain.reasons import Explainer, Reason
from tok.render.common.figure import as_figure
from tok.render.common.names import file_name
from tok.render.tokenize.pipeline import pipeline_table
from tok.render.tokenize.reasons import picker, reason_card, word_spans
from tok.tokenizer import Tokenizer
from tok.ui.state.choices import WHY_PART, WHY_PLACE, WHY_QUESTION
from tok.ui.state.session import session, workspace
from tok.ui.widgets import components, fields, messages
from tok.ui.widgets.excerpts import PART_CHARACTERS, excerpt

# The bytes that are shown on each side of a part that is found in a long text.
_REACH = 24


def stages(tokenizer: Tokenizer, text: str, parse_special: bool) -> None:
    if tokenizer.encoding_class:
        messages.caption(
            f"{tokenizer.encoding_class} is Python code, whose own steps cannot be drawn one by one. The ids and the "
            "decoding are its own. Where it changes the text, the rows above them are worked back from its tokens."
        )
    if text := excerpt(text):
        table = pipeline_table(tokenizer, pipeline(tokenizer, text, parse_special))
        components.show(as_figure(table, file_name(tokenizer, "pipeline"), steps="tr"), "pipeline")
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
    match question[:40].split():
        case ["boundary", at] if at.isdecimal() and 0 < int(at) < len(explainer.tokens):
            return explainer.of_tokens(int(at) - 1, int(at))
        case ["span", start, end] if (start + end).isdecimal() and int(start) < int(end) <= len(explainer.data):
            return explainer.of_span(int(start), int(end))
    return None


def _found(text: str, typed: str) -> tuple[str, str] | None:
    """The stretch of the whole text in which a typed part stands, and the question that asks about it there."""
    data = text.encode()
    part = next((part for part in (typed.encode("utf-8", "replace"), from_label(typed)) if part and part in data), None)
    if part is None:
        return None
    times, index = data.count(part), 0
    if times > 1:
        index = fields.pager(times, WHY_PLACE, "The text has that more than once. This is place", size=1, of=part).start
    start, end = occurrence(data, part, index)
    low, high = surroundings(data, (start, end), _REACH) if len(text) > PART_CHARACTERS else (0, len(data))
    if high - low < len(data):
        place = len(data[:start].decode("utf-8", "ignore")) + 1
        st.caption(f"Found at character {place:,}. The words round it are tokenized alone.")
    return data[low:high].decode(), f"span {start - low} {end - low}"


def why(tokenizer: Tokenizer, text: str, parse_special: bool) -> None:
    if not text:
        messages.info("Type a text, and then pick one of its words.")
        return
    limits.check_editor_text(text)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Pick a word, or a ✂ between two tokens.", width="stretch")
        typed = fields.search_box(
            "Any part of the text", WHY_PART, "or type any part of the text", width=260, max_chars=PART_CHARACTERS
        )
    with st.container():
        found = _found(text, typed) if typed else None
        if typed and not found:
            messages.info("The text does not have that part. Type it exactly as it stands there.")
            return
        stretch, question = found or (excerpt(text), None)
    explainer = session().remember("explainer", Explainer, tokenizer, stretch, parse_special)
    space = workspace()
    session().reset_for((tokenizer, stretch, parse_special, question), WHY_QUESTION)
    asked = space[WHY_QUESTION] or question or session().remember("question", _first_question, explainer)

    def heard(event: components.Event) -> None:
        space[WHY_QUESTION] = str(event.get("send"))

    components.show(picker(explainer, asked), "why-picker", heard)
    if reason := _answer(explainer, asked):
        components.show(reason_card(tokenizer, reason), "why-answer", reveal=True)
