"""The sidebar's ways to open a tokenizer. A failure leaves all that was loaded and typed as it was."""

import re
from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from tok.core.errors import TokError
from tok.core.origin import NO_BASE
from tok.core.progress import Progress
from tok.formats.input.file import File
from tok.formats.partial_models import MissingCompanion
from tok.sources import archive, hub
from tok.sources.downloads import allowed_downloads, is_allowed
from tok.sources.folder import SIDE_FILES, base_candidates
from tok.sources.load import is_other_half, lay_over, load_files
from tok.sources.openai import ENCODINGS
from tok.sources.titles import FAMOUS, title
from tok.tokenizer import Tokenizer
from tok.ui.state import library
from tok.ui.state.workspace import workspace
from tok.ui.widgets import messages

_HUB_ADDRESS = re.compile(
    r"(?:https?://)?(?:huggingface\.co|hf\.co)/([^/?#]+(?:/[^/?#]+)?)(?:/(?:tree|blob)/([^/?#]+))?"
)
# The base that each transformers class was made for.
_USUAL_BASES = {"XLMRoberta": FAMOUS["XLM-R"], "SpeechT5": "hf:microsoft/speecht5_tts"}


def hub_name(typed: str) -> str:
    """
    >>> hub_name(" google-t5/t5-small "), hub_name("https://huggingface.co/org/name/tree/v2")
    ('hf:google-t5/t5-small', 'hf:org/name@v2')
    """
    if typed.strip() in ENCODINGS:
        return typed.strip()
    name = typed.strip().removeprefix(hub.PREFIX)
    if match := _HUB_ADDRESS.match(name):
        name = match[1] + (f"@{match[2]}" if match[2] not in (None, "main") else "")
    return hub.PREFIX + name


def _open(status: DeltaGenerator, make: Callable[[Progress], Tokenizer]) -> None:
    """Progress and errors go in `status`."""
    with status, messages.shown_errors():
        with messages.progress_bar() as progress:
            tokenizer = make(progress)
            progress(0.95, "Starting the tokenizer")
            _ = tokenizer.refusal
        workspace().add(tokenizer)
        st.rerun()


def _with_companion(name: str, files: list[File]) -> Tokenizer:
    """Half of a tokenizer waits, so that its other half can be uploaded or pasted afterwards."""
    space = workspace()
    name = space.free_name(name)
    waiting, names = space.waiting, {file.name for file in files}
    if waiting and len(files) == 1 and not files[0].data.startswith(archive.MAGIC) and is_other_half(waiting, files[0]):
        files = [
            *(File(f"{file.name} (earlier)", file.data) if file.name in names else file for file in waiting),
            *files,
        ]
    try:
        tokenizer = load_files(name, files)
    except MissingCompanion as missing:
        space.waiting = [file for file in files if not file.data.startswith(archive.MAGIC)]
        kept = " This part is kept, so you can upload or paste the other now." * bool(space.waiting)
        raise TokError(f"{missing}{kept}") from None
    space.waiting = []
    return tokenizer


def from_hub(status: DeltaGenerator) -> None:
    wanted = None
    with st.container(horizontal=True, gap="xsmall"):
        for short, name in library.offered().items():
            if st.button(short, help=messages.literal(name), size="small"):
                wanted = name
    if allowed_downloads() is not None:
        st.caption(
            "This server allows only these downloads." if library.offered() else "This server has downloads turned off."
        )
    else:
        wanted = _typed_name() or wanted
    if wanted == hub.PREFIX:
        with status:
            messages.error("The name is empty. Type it as ORG/NAME, for example openai-community/gpt2.")
    elif wanted:
        _open(status, lambda progress: workspace().get(wanted, progress))


def _typed_name() -> str | None:
    with (
        st.form("hub", border=False),
        st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", wrap=False),
    ):
        typed = st.text_input("Hub name", placeholder="ORG/NAME", label_visibility="collapsed")
        return hub_name(typed) if st.form_submit_button("Load") else None


def from_upload(status: DeltaGenerator) -> None:
    turn = st.session_state.get("upload-turn", 0)

    def take() -> None:
        # The uploader is emptied, so that each drop makes one tokenizer and a bad file does not linger.
        st.session_state["uploaded"] = [File(file.name, file.getvalue()) for file in st.session_state[f"upload-{turn}"]]
        st.session_state["upload-turn"] = turn + 1

    st.file_uploader(
        "The files of one tokenizer, or a zip", accept_multiple_files=True, key=f"upload-{turn}", on_change=take
    )
    files: list[File] = st.session_state.pop("uploaded", [])
    if files:
        names = [file.name for file in files]
        name = max(base_candidates(names) or [name for name in names if name not in SIDE_FILES] or names)
        _open(status, lambda progress: _with_companion(name, files))


def from_paste(status: DeltaGenerator) -> None:
    with st.form("paste", border=False):
        text = st.text_area("The text of a tokenizer file", height=110)
        pressed = st.form_submit_button("Read it")
    if pressed:
        file = File("the pasted text", text.encode("utf-8", "replace"))
        _open(status, lambda progress: _with_companion("pasted", [file]))


def attach_base(config: Tokenizer) -> None:
    """For a config that has no vocabulary under it."""
    space = workspace()
    class_name = "".join(str(side.settings.get("tokenizer_class", "")) for side in config.declared.sides)
    usual = [name for start, name in _USUAL_BASES.items() if class_name.startswith(start) and is_allowed(name)]
    own = [name for name in reversed(space.opened) if space.get(name).declared.base is not NO_BASE]
    listed = [name for name in library.listed_names() if space.get(name).declared.base is not NO_BASE]
    with st.container(border=True):
        choice = st.selectbox(
            "This config has no base. Attach one:",
            list(dict.fromkeys([*usual, *own, *library.offered().values(), *listed])),
            format_func=title,
            accept_new_options=True,
            key=f"base-{config.name}",
            help="Pick one, or type a Hub name. To use your own file, upload it first.",
        )
        pressed = st.button("Attach", type="primary")

    def attached(progress: Progress) -> Tokenizer:
        if not choice:
            raise TokError("No base is chosen. Pick one from the list.")
        base = choice if choice in space.names() else hub_name(choice)
        name = f"{base},{config.name}"
        return space.get(name, progress) if library.is_public(name) else lay_over([space.get(base, progress), config])

    if pressed:
        _open(st.container(), attached)
