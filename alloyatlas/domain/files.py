"""Writing a file whole or not at all."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

DRAFT_PREFIX = ".draft-"
"""Of the folder that holds a draft, before the file's name. One that a killed process left behind can be deleted."""


def remove_drafts(folder: Path, name: str = "") -> None:
    """Those that killed processes left of the files whose names start with `name`. No one may be writing those."""
    for leftover in folder.glob(f"{DRAFT_PREFIX}{name}*"):
        shutil.rmtree(leftover, ignore_errors=True)


def flush(path: Path) -> None:
    """Wait until the file is on the disk."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())


@contextmanager
def replacing(path: Path, *, patience: float = 1) -> Iterator[Path]:
    """A draft that takes `path`'s place once it is whole and on the disk. Until then `path` is as it was.

    Windows lets no open file be replaced, so its readers get `patience` seconds to finish.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=DRAFT_PREFIX + path.name[:40], dir=path.parent) as folder:
        draft = Path(folder, path.name)
        yield draft
        flush(draft)
        deadline = time.monotonic() + patience
        while True:
            try:
                draft.replace(path)
                break
            except PermissionError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.05)
    if os.name == "posix":  # The new name outlasts a power cut only once its folder is on the disk too.
        descriptor = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
