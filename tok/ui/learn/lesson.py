"""The lessons of the Learn page."""

import streamlit as st

from tok.lessons.course import LESSONS
from tok.lessons.lesson import Lesson, Tree
from tok.render.common.markup import Html, tag
from tok.render.merges.tree_view import TreeView
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui.merges import tree
from tok.ui.state.live import Shown
from tok.ui.state.workspace import Draft, workspace
from tok.ui.widgets import components, messages, share, texts

_MOST_CHARACTERS = 120


def draft(number: int) -> Draft:
    drafts: dict[int, Draft] = st.session_state.setdefault("lesson-texts", {})
    return drafts.setdefault(number, Draft(LESSONS[number - 1].text))


def _chooser() -> int:
    space = workspace()

    def chosen() -> None:
        space.lesson = st.session_state["lesson"]
        # The address follows, so that a reload comes back here. It is no new link to be followed.
        space.link = {"lesson": [str(space.lesson)]}
        st.query_params.from_dict(space.link)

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
        for name, text in lesson.examples.items():
            st.button(name, key=f"example-{number}-{name}", on_click=own.lend, args=(text,), disabled=text == own.text)
        remark = "The link holds the lesson and its text, and no switch." * bool(lesson.switches or lesson.with_another)
        share.share_link({"lesson": str(number)}, None if own.text == lesson.text else own.text, remark)
    texts.give_back(own, "lesson")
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
    picture = st.container(key=f"figure-{number}")
    another = _other_tokenizer(number, lesson)
    with picture, messages.shown_errors():
        _picture(number, own, switches, another)


def _picture(number: int, own: Draft, switches: list[str], another: Tokenizer | None) -> None:
    space, lesson = workspace(), LESSONS[number - 1]

    def make(text: str) -> Html | TreeView:
        if lesson.with_another is None or another is None:
            made = lesson.figure(text, switches)
        else:
            made = lesson.with_another(another, text)
        return TreeView(*made) if isinstance(made, Tree) else tag("div", made, class_="lesson")

    def figure() -> Html | TreeView:
        text = own.text[:_MOST_CHARACTERS]
        return space.remember("figure", (number, text, switches, another), lambda: make(text))

    def shown() -> Shown:
        now = figure()
        data = tree.player_data(now) if isinstance(now, TreeView) else {"html": now}
        example = own.text if own.text in lesson.examples.values() else None
        return Shown(data, (bool(data), len(own.text) > _MOST_CHARACTERS, example))

    def heard(event: components.Event) -> None:
        if isinstance(view := figure(), TreeView) and "pick" in event:
            view.pick(event["pick"])
        if isinstance(view, TreeView) and isinstance(event.get("open"), int):  # Its own tree is on another page.
            with messages.shown_errors():
                space.add(view.tokenizer)
                space.tree_token, space.tree_mode, space.going_to = event["open"], "bpe", "merges"

    with st.container(key="figure-remark"):
        if len(own.text) > _MOST_CHARACTERS:
            messages.info(f"Only the first {_MOST_CHARACTERS} characters are drawn.")
    if shown().data:
        components.mount_live(
            "tree" if isinstance(figure(), TreeView) else "view", f"lesson-{number}", own, shown, heard
        )


def _other_tokenizer(number: int, lesson: Lesson) -> Tokenizer | None:
    """Say which tokenizer the figure shows, and offer the sidebar's where any will do."""
    if not lesson.uses:
        return None
    current = workspace().current()
    with st.container(horizontal=True, vertical_alignment="center"):
        is_wanted = lesson.with_another is not None and st.toggle(
            "Use the sidebar's tokenizer", key=f"another-{number}", persist_state="session"
        )
        with st.container(width="stretch", key="uses-text-box"):
            messages.caption(f"This is {title(current.name)}." if is_wanted else lesson.uses)
    return current if is_wanted else None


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


@messages.fragment
def lessons() -> None:
    number = _chooser()
    lesson = LESSONS[number - 1]
    components.show(tag("div", tag("h2", lesson.title), tag("p", lesson.sentences), class_="lesson"), "lesson-words")
    _figure(number, lesson)
    _question(number, lesson)
