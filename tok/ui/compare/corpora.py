"""The texts that the Compare page measures: the built-in sample, or a visitor's own files."""

import io
from collections.abc import Iterator
from functools import partial
from itertools import product

import streamlit as st

from tok.analysis.text.corpus import Row, measure
from tok.core import limits
from tok.core.errors import TokError
from tok.core.progress import Progress
from tok.formats.corpus import Corpus
from tok.formats.input.file import File
from tok.sources.samples import parallel
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui.state.choices import CORPUS_COLUMN, CORPUS_SOURCE
from tok.ui.state.session import session, workspace
from tok.ui.widgets import controls, fields, messages

_PLACE = "corpora"


def _take(dropped: list[File]) -> None:
    workspace().corpora = workspace().with_corpora((file.name, file.data) for file in dropped)


def _remove(name: str) -> None:
    workspace().corpora.pop(name, None)


def _own_files() -> None:
    label = "A file for each language or corpus: a document on each line, JSON Lines or CSV, gzipped or not"
    options = {"accept_multiple_files": True, "max_upload_size": limits.CORPUS_BYTES // 10**6}
    controls.uploader(label, "corpus-upload", _take, place=_PLACE, **options)
    with st.container(horizontal=True, gap="xsmall", key="corpus-files"):
        for name in workspace().corpora:
            look = {"help": "Remove this file", "icon": ":material/close:", "size": "small"}
            controls.button(messages.literal(name), partial(_remove, name), f"corpus-{name}", place=_PLACE, **look)
        messages.notices(_PLACE)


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
    label, usual = "The column that holds the text", "text, or the only one"
    column: str | None = fields.select_any(label, CORPUS_COLUMN, list(columns), placeholder=usual, width=300)
    return column


def numbered_documents(
    name: str, data: bytes, column: str | None, progress: Progress, doing: str
) -> Iterator[tuple[int, str]]:
    stream, size = io.BytesIO(data), 0
    head = Corpus(name, io.BytesIO(data))
    corpus = Corpus(name, stream, head.layout, column if column in head.columns else None)
    for place, (number, document) in enumerate(corpus.numbered()):
        size += len(document)
        if size > limits.CORPUS_CHARACTERS or len(document) > limits.EDITOR_CHARACTERS:
            raise TokError(
                f"{name} has over {limits.CORPUS_CHARACTERS:,} characters, or a document of over "
                f"{limits.EDITOR_CHARACTERS:,}, which is the limit here. Use `tok corpus`, which has none."
            )
        if place % 1000 == 0:
            progress(stream.tell() / len(data), doing)
        yield number, document
    if not size:
        raise TokError(f"{name} holds no text. Remove it, or upload it again.")


def _row_or_error(progress: Progress, tokenizer: Tokenizer, name: str, data: bytes, column: str | None) -> Row | str:
    documents = numbered_documents(name, data, column, progress, f"{name} with {title(tokenizer.name)}")
    try:
        return measure([tokenizer], name, (document for _, document in documents))[0]
    except TokError as failure:
        return str(failure)


def chosen_texts() -> tuple[dict[str, bytes], str | None]:
    """Draw the controls, and give the files by name, with the column that holds the text."""
    space = workspace()
    is_sample = fields.buttons("Texts", CORPUS_SOURCE, {"sample": "The sample", "own": "My files"}) == "sample"
    column = None
    with st.container():
        if is_sample:
            st.caption(
                "The same eight sentences in each language, model-written. For numbers to rely on, use longer texts."
            )
        else:
            _own_files()
            column = _column()
    texts = {name: "\n".join(lines).encode() for name, lines in parallel().items()} if is_sample else space.corpora
    return texts, column


def measured(tokenizers: list[Tokenizer]) -> list[Row]:
    """The controls, and a row for each text and tokenizer."""
    texts, column = chosen_texts()
    outcomes: dict[str, list[Row | str]] = {name: [] for name in texts}
    with st.container(key="corpus-remark"):
        with messages.progress_bar(after=0.3) as progress:
            measuring = partial(_row_or_error, progress)
            for (place, (name, data)), tokenizer in product(enumerate(texts.items()), tokenizers):
                slot = f"corpus {place} {tokenizer.name}"
                outcomes[name].append(session().remember(slot, measuring, tokenizer, name, data, column))
        for message in dict.fromkeys(cell for row in outcomes.values() for cell in row if isinstance(cell, str)):
            messages.error(message)
    # A table needs every cell, so what fails everywhere is left out, and then any text with a failure.
    working = [cells for cells in zip(*outcomes.values(), strict=True) if any(isinstance(cell, Row) for cell in cells)]
    whole = (rows for rows in zip(*working, strict=True) if all(isinstance(row, Row) for row in rows))
    return [row for rows in whole for row in rows if isinstance(row, Row)]
