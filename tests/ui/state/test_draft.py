"""Whatever the app replaces can be brought back, and a late keystroke is never lost or misplaced."""

import pytest

from tok.ui.state.draft import MOST_KEPT, Draft, Rows, cells
from tok.ui.state.rows import NewToken
from tok.ui.state.workspace import Workspace


def keystroke(text, revision, stamp=1):
    return {"text": text, "revision": revision, "stamp": stamp, "caret": 0}


def test_each_replaced_text_comes_back_in_its_turn():
    draft = Draft("a sample")
    for stamp, text in enumerate(["first", "second", "third"], start=1):
        draft.swap_in("a sample")
        draft.take(keystroke(text, draft.revision, stamp))
    seen = []
    for _ in range(4):
        draft.bring_back()
        seen.append(draft.text)
    assert seen == ["second", "first", "third", "second"]


@pytest.mark.parametrize("looks", range(MOST_KEPT + 3))
def test_looking_through_the_kept_texts_never_costs_the_last_one_typed(looks):
    draft = Draft("")
    for number in range(MOST_KEPT + 5):
        draft.swap_in(f"text {number}", is_typed=True)
    last = draft.text
    for _ in range(looks):
        draft.bring_back()
    draft.swap_in("a link's text")
    assert last in draft.kept
    assert len(draft.kept) == MOST_KEPT


def test_a_sample_is_not_kept_but_a_file_is():
    draft = Draft("a sample")
    draft.swap_in("from a file", is_typed=True)
    draft.swap_in("another sample")
    assert draft.kept == ["from a file"]


def test_a_keystroke_that_a_replacement_overtook_is_kept():
    draft = Draft("")
    old = draft.revision
    draft.swap_in("a sample")
    assert not draft.take(keystroke("mine", old))
    assert (draft.text, draft.kept) == ("a sample", ["mine"])


def test_typing_that_is_newer_than_the_stored_work_wins():
    draft = Draft("stored", is_typed=True)
    assert draft.take(keystroke("typed over a sample", f"{draft.id}-3"))
    assert (draft.text, draft.kept, draft.revision) == ("typed over a sample", ["stored"], f"{draft.id}-3")


def test_keystrokes_find_their_own_editors_and_count_once():
    space = Workspace(tree_token=270)
    typed = [keystroke("tree", space.tree_text.revision), keystroke("turn", space.chat.rows[1].draft.revision)]
    assert space.take_typed([*typed, keystroke("stray", "unknown-0"), "not a keystroke"])
    assert (space.tree_text.text, space.tree_token, space.chat.rows[1].draft.text) == ("tree", None, "turn")
    assert space.text == Workspace().text
    assert not space.take_typed(typed)


def test_replaced_and_removed_rows_come_back_under_new_numbers():
    rows = Rows({0: NewToken("<a>"), 1: NewToken("<b>", [])})
    rows.remove(1)
    rows.swap_in([NewToken("<link>")])
    rows.bring_back()
    assert cells(rows.rows) == [("<a>", "normalized")]
    rows.bring_back()
    assert cells(rows.rows) == [("<a>", "normalized"), ("<b>", "")]
    assert {0, 1}.isdisjoint(rows.numbered)


def test_a_file_of_a_taken_name_gets_a_number_unless_it_is_the_same_file():
    space = Workspace(corpora={"dev.txt": b"en"})
    given = [("dev.txt", b"ne"), ("dev.txt", b"en"), ("dev.txt", b"ne"), ("dev.txt", b"hi")]
    assert space.with_corpora(given) == {"dev.txt": b"en", "dev (2).txt": b"ne", "dev (3).txt": b"hi"}
