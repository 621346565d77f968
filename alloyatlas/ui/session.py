"""One visitor's view of the workspace, and the answers that are kept until the graph changes."""

from __future__ import annotations

import copy
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

import alloyatlas
from alloyatlas.domain.quantity import Quantity
from alloyatlas.domain.vocabulary import Vocabulary
from alloyatlas.ui import show
from alloyatlas.workspace import Workspace


@st.cache_resource(show_spinner=False)
def _shared() -> Workspace:
    return alloyatlas.open()


def begin(author: str | None, read_only: bool) -> None:
    own = copy.copy(_shared())
    own.author, own.read_only = author or own.author, read_only
    st.session_state.workspace, st.session_state.revision = own, own.revision()


def workspace() -> Workspace:
    return st.session_state.workspace


def revision() -> int:
    return st.session_state.revision


@st.cache_resource(max_entries=100, show_spinner=False)
def _answer(at: int, method: str, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    return getattr(_shared(), method)(*arguments, **options)


def kept(method: str, *arguments: Any, **options: Any) -> Any:
    """What a reading method of the workspace returns. All visitors share it, so it must not be changed."""
    return _answer(revision(), method, arguments, options)


def vocabulary() -> Vocabulary:
    return kept("vocabulary")


def quantity(name: str) -> Quantity:
    return vocabulary().quantities[name]


def go(url: str, **parameters: str) -> NoReturn:
    st.switch_page(st.session_state.pages[url], query_params=parameters)


def link(url: str, label: str, **parameters: str) -> None:
    st.page_link(st.session_state.pages[url], label=label, query_params=parameters)


def finish(message: str) -> NoReturn:
    """After a change: draw the page afresh, with a message at its top."""
    st.session_state.flash = message
    st.rerun()


def show_flash() -> None:
    # The slot is always there, so that the rest of the page keeps its place, and its widgets their state.
    with st.container():
        if message := st.session_state.pop("flash", None):
            show.note(message, "success")


@contextmanager
def scratch(name: str) -> Iterator[Path]:
    """A path in a temporary folder. The name may come from a browser."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder, re.sub(r"[^\w. +()-]", "_", name)[-150:].lstrip(".") or "upload")


@contextmanager
def saved(*uploads: UploadedFile) -> Iterator[Path]:
    """One upload as a file, or several as a folder."""
    with scratch("structures") as folder:
        folder.mkdir()
        for upload in uploads:
            with scratch(upload.name) as safe:
                (file := folder / safe.name).write_bytes(upload.getvalue())
        yield file if len(uploads) == 1 else folder
