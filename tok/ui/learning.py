"""The lessons of the Learn page."""

import streamlit as st

from tok.lessons.course import LESSONS
from tok.lessons.lesson import Lesson, Tree
from tok.render.markup import tag
from tok.ui import components, messages, sharing, trees
from tok.ui.workspace import Draft, workspace

_MOST_CHARACTERS = 120


def draft(number: int) -> Draft:
    drafts: dict[int, Draft] = st.session_state.setdefault("lesson-texts", {})
    return drafts.setdefault(number, Draft(LESSONS[number - 1].text))


def _chooser() -> int:
    space = workspace()

    def chosen() -> None:
        space.lesson = st.session_state["lesson"]

    st.session_state["lesson"] = space.lesson
    st.segmented_control(
        "Lesson",
        range(1, len(LESSONS) + 1),
        format_func=lambda number: f"{number} {LESSONS[number - 1].name}",
        key="lesson",
        required=True,
        on_change=chosen,
        label_visibility="collapsed",
        wrap=True,
    )
    return space.lesson


def _figure(number: int, lesson: Lesson) -> None:
    own = draft(number)
    with st.container(horizontal=True, vertical_alignment="top"):
        with st.container(width="stretch", key="lesson-text-box"):
            components.editor(own, f"lesson-editor-{number}", "The figure's text")
        sharing.share_link({"lesson": str(number)}, None if own.text == lesson.text else own.text)
    switches: list[str] = []
    if lesson.switches:
        switches = st.pills(
            "Flags",
            lesson.switches,
            selection_mode="multi",
            key="lesson-flags",
            label_visibility="collapsed",
            wrap=True,
        )
    with st.container(key=f"figure-{number}"), messages.shown_errors():
        if len(own.text) > _MOST_CHARACTERS:
            st.caption(f"Only the first {_MOST_CHARACTERS} characters are drawn.")
        figure = lesson.figure(own.text[:_MOST_CHARACTERS], switches)
        if not isinstance(figure, Tree):
            components.show(tag("div", figure, class_="lesson"), "lesson-figure")
        elif figure.trace.leaves:
            trees.player(figure.tokenizer, figure.trace, ("lesson", own.text), "lesson-tree")


def _question(number: int, lesson: Lesson) -> None:
    question = lesson.question()
    revealed: set[int] = st.session_state.setdefault("revealed", set())
    with st.container(border=True, key=f"question-{number}"):
        components.show(tag("p", tag("b", "Predict: "), question.prompt, class_="lesson"), "lesson-prompt")
        with st.container(horizontal=True, vertical_alignment="center"):
            guess = st.radio(
                "Your prediction",
                question.options,
                index=None,
                format_func=messages.literal,
                horizontal=True,
                key=f"guess-{number}",
                persist_state="session",
                label_visibility="collapsed",
            )
            action = "Hide the answer" if number in revealed else "Reveal"
            st.button(
                action, key="reveal", type="primary", on_click=revealed.symmetric_difference_update, args=({number},)
            )
        if number in revealed:
            verdict = "" if guess is None else "✓ Right. " if guess == question.answer else "✕ Not quite. "
            answer = tag("p", tag("b", verdict, "The answer: ", question.answer), class_="answer", role="status")
            components.show(tag("div", answer, question.proof, class_="lesson"), "lesson-answer", reveal=True)


@st.fragment
def lessons() -> None:
    number = _chooser()
    lesson = LESSONS[number - 1]
    components.show(tag("div", tag("h2", lesson.title), tag("p", lesson.sentences), class_="lesson"), "lesson-words")
    _figure(number, lesson)
    _question(number, lesson)
