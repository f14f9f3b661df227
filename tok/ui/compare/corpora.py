"""The texts that the Compare page measures: the built-in sample, or a visitor's own files."""

import io
from collections.abc import Iterator

import streamlit as st

from tok.analysis.text.corpus import Row, measure
from tok.core import limits
from tok.core.errors import TokError
from tok.core.progress import Progress
from tok.formats.corpus import Corpus
from tok.sources.samples import parallel
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui.state.workspace import workspace
from tok.ui.widgets import messages

_SAMPLE, _OWN = "The sample", "My files"


def _take(key: str) -> None:
    space = workspace()
    files = space.corpora | {file.name: file.getvalue() for file in st.session_state[key]}
    st.session_state["corpus-turn"] = st.session_state.get("corpus-turn", 0) + 1
    if len(files) > limits.CORPUS_FILES or sum(map(len, files.values())) > limits.CORPUS_BYTES:
        st.session_state["corpus-error"] = (
            f"That would be over {limits.CORPUS_FILES} files or {limits.CORPUS_BYTES // 10**6} MB, the limit here. "
            "Remove some, or use `tok corpus`, which has no limit."
        )
    else:
        space.corpora = files


def _own_files() -> None:
    space, key = workspace(), f"corpus-upload-{st.session_state.get('corpus-turn', 0)}"
    st.file_uploader(
        "A file for each language or corpus: a document on each line, JSON Lines or CSV, gzipped or not",
        accept_multiple_files=True,
        key=key,
        on_change=_take,
        args=(key,),
        max_upload_size=limits.CORPUS_BYTES // 10**6,
    )
    with st.container(horizontal=True, gap="xsmall", key="corpus-files"):
        for place, name in enumerate(space.corpora):
            remove = {"on_click": space.corpora.pop, "args": (name,), "help": "Remove this file"}
            st.button(messages.literal(name), key=f"corpus-{place}", icon=":material/close:", size="small", **remove)  # type: ignore[arg-type]
        if failure := st.session_state.pop("corpus-error", None):
            messages.error(failure)


def _column() -> str | None:
    """One choice serves all the files that have such a column."""
    columns: dict[str, None] = {}
    for name, data in workspace().corpora.items():
        try:
            columns |= dict.fromkeys(Corpus(name, io.BytesIO(data)).columns)
        except TokError:
            continue  # Measuring it says why.
    if not columns:
        return None
    column: str | None = st.selectbox(
        "The column that holds the text",
        list(columns),
        index=None,
        placeholder="text, or the only one",
        key="corpus-column",
        persist_state="session",
        width=300,
    )
    return column


def _documents(name: str, data: bytes, column: str | None, progress: Progress, doing: str) -> Iterator[str]:
    stream, size = io.BytesIO(data), 0
    head = Corpus(name, io.BytesIO(data))
    corpus = Corpus(name, stream, head.layout, column if column in head.columns else None)
    for number, document in enumerate(corpus.documents()):
        size += len(document)
        if size > limits.CORPUS_CHARACTERS or len(document) > limits.EDITOR_CHARACTERS:
            raise TokError(
                f"{name} has over {limits.CORPUS_CHARACTERS:,} characters, or a document of over "
                f"{limits.EDITOR_CHARACTERS:,}, which is the limit here. Use `tok corpus`, which has none."
            )
        if number % 1000 == 0:
            progress(stream.tell() / len(data), doing)
        yield document
    if not size:
        raise TokError(f"{name} holds no text. Remove it, or upload it again.")


def measured(tokenizers: list[Tokenizer]) -> list[Row]:
    """The controls, and a row for each text and tokenizer. A row is kept for as long as both are chosen."""
    space = workspace()
    source = st.segmented_control(
        "Texts",
        [_SAMPLE, _OWN],
        default=_SAMPLE,
        required=True,
        key="corpus-source",
        persist_state="session",
        label_visibility="collapsed",
    )
    column = None
    with st.container():
        if source == _SAMPLE:
            st.caption(
                "The same eight sentences in each language, model-written. For figures to rely on, use longer texts."
            )
        else:
            _own_files()
            column = _column()
    texts = (
        {name: "\n".join(lines).encode() for name, lines in parallel().items()} if source == _SAMPLE else space.corpora
    )
    known: dict[object, Row | str] = st.session_state.get("corpus-rows", {})
    keys = [(tokenizer, name, data, column) for name, data in texts.items() for tokenizer in tokenizers]
    st.session_state["corpus-rows"] = known = {key: known[key] for key in keys if key in known}
    with st.container(key="corpus-remark"):
        with messages.progress_bar(after=0.3) as progress:
            for key in keys:
                tokenizer, name, data, _ = key
                try:
                    if key not in known:
                        documents = _documents(name, data, column, progress, f"{name} with {title(tokenizer.name)}")
                        known[key] = measure([tokenizer], name, documents)[0]
                except TokError as failure:
                    known[key] = str(failure)
        for message in dict.fromkeys(outcome for outcome in known.values() if isinstance(outcome, str)):
            messages.error(message)
    # A table needs every cell, so what fails everywhere is left out, and then any text with a failure.
    working = [one for one in tokenizers if any(isinstance(known[key], Row) for key in keys if key[0] is one)]
    by_text = ([known[tokenizer, name, data, column] for tokenizer in working] for name, data in texts.items())
    return [
        row for rows in by_text if all(isinstance(row, Row) for row in rows) for row in rows if isinstance(row, Row)
    ]
