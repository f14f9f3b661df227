"""The tabs of the Tokenize page that explain a text: its pipeline, its cuts, and its tokens under fewer merges."""

import streamlit as st

from tok.explain.bpe.growth import growth
from tok.explain.pipeline import pipeline
from tok.explain.reasons import Explainer, Reason
from tok.explain.trace import in_merge_order
from tok.render.common.growth import size_story
from tok.render.tokenize.cards import ALGORITHM_NAMES
from tok.render.tokenize.pipeline import pipeline_table
from tok.render.tokenize.reasons import picker, reason_card, word_spans
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui.state.workspace import workspace
from tok.ui.widgets import components, controls, messages

MOST_CHARACTERS = 400


def part_of(text: str, caption: str) -> slice:
    """A text that is too long to draw is taken a part at a time. A part ends before a space, if it can."""
    cuts = [0]
    while len(text) - cuts[-1] > MOST_CHARACTERS:
        end = cuts[-1] + MOST_CHARACTERS
        space = max(text.rfind(blank, end - MOST_CHARACTERS // 2, end) for blank in " \n")
        cuts.append(space if space > 0 else end)
    with st.container():
        part = controls.pager(len(cuts), "excerpt", caption, size=1).start if cuts[1:] else 0
    return slice(cuts[part], [*cuts, len(text)][part + 1])


def excerpt(text: str) -> str:
    return text[part_of(text, "A long text is explained in parts, each tokenized alone. This is part")]


def stages(tokenizer: Tokenizer, text: str, parse_special: bool) -> None:
    if text := excerpt(text):
        components.show(pipeline_table(tokenizer, pipeline(tokenizer, text, parse_special)), "pipeline")
    else:
        messages.info("Type a text to follow it through each stage.")


def _first_question(explainer: Explainer) -> str:
    """The first word that is not one token, or else the first cut."""
    for start, end in word_spans(explainer.data.decode()):
        if explainer.of_span(start, end).tokens[1:]:
            return f"span {start} {end}"
    return "cut 1" if len(explainer.tokens) > 1 else f"span 0 {len(explainer.data)}"


def _answer(explainer: Explainer, question: str) -> Reason | None:
    """None for a question that was asked of another text."""
    match question.split():
        case ["cut", at] if at.isdecimal() and 0 < int(at) < len(explainer.tokens):
            return explainer.of_tokens(int(at) - 1, int(at))
        case ["span", start, end] if (start + end).isdecimal() and int(start) < int(end) <= len(explainer.data):
            return explainer.of_span(int(start), int(end))
    return None


def why(tokenizer: Tokenizer, text: str, parse_special: bool) -> None:
    if not (text := excerpt(text)):
        messages.info("Type a text, and then pick one of its words.")
        return
    space, subject = workspace(), (tokenizer, text, parse_special)
    explainer = space.remember("explainer", subject, lambda: Explainer(*subject))
    asked = space.remember("question", subject, lambda: [_first_question(explainer)])

    def heard(event: components.Event) -> None:
        asked[0], st.session_state["why-part"] = str(event.get("send")), ""

    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Pick a word, or a ✂ between two tokens.", width="stretch")
        part = st.text_input(
            "Any part of the text",
            key="why-part",
            placeholder="or type any part of the text",
            live=True,
            label_visibility="collapsed",
            width=260,
        ).encode("utf-8", "replace")
    start = explainer.data.find(part)
    question = f"span {start} {start + len(part)}" if part else asked[0]
    components.show(picker(explainer, question), "why-picker", heard)
    with st.container():
        if reason := _answer(explainer, question):
            components.show(reason_card(tokenizer, reason), "why-answer", reveal=True)
        elif part:
            messages.info("The text does not have that part. Type it exactly as it stands there.")


def sizes(tokenizer: Tokenizer, text: str, parse_special: bool | None = None) -> None:
    if in_merge_order(tokenizer).algorithm != "bpe":
        controls.offer(
            f"Only BPE grows one merge at a time, and {title(tokenizer.name)} uses "
            f"{ALGORITHM_NAMES[tokenizer.algorithm]}.",
            "supernova-nepali",
        )
        return
    with st.container(key="sizes-remark"):
        if tokenizer.algorithm != "bpe":
            messages.info("A vocabulary grows by merges, so this is merge order, which may differ from longest match.")
    subject = tokenizer, excerpt(text), parse_special
    components.mount("growth", "sizes", workspace().remember("sizes", subject, lambda: size_story(growth(*subject))))
    st.caption(
        "Each merge adds one token to the vocabulary. Drag the slider to stop training early. Back and Forward jump to "
        "the next merge that changes this text."
    )
