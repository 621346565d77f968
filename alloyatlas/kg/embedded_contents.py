"""The contents of the embedded graph's files. They lie in a folder beside the database, named by their SHA-256.

For each file that is added, the engine would write all earlier ones again, and keep the room that they had taken.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alloyatlas.domain.errors import StoreError
from alloyatlas.domain.files import remove_drafts, replacing


class Contents:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._new: list[Path] = []

    def put(self, content: bytes) -> bytes:
        """The name that stands for it in the database. It is on the disk before the database names it."""
        path = self._folder / hashlib.sha256(content).hexdigest()
        if not path.exists():
            self._new.append(path)
        with replacing(path) as draft:
            draft.write_bytes(content)
        return path.name.encode()

    def get(self, name: bytes) -> bytes:
        path = self._folder / name.decode()
        content = path.read_bytes() if path.exists() else None
        if content is None or hashlib.sha256(content).hexdigest() != path.name:
            raise StoreError(
                f"{path} is missing or damaged. That folder is part of the graph: put it back from a copy of the "
                "workspace, or restore an archive."
            )
        return content

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Under the writer's lock. If the change fails, what it added is taken away."""
        remove_drafts(self._folder)
        self._new = []
        try:
            yield
        except BaseException:
            for path in self._new:
                path.unlink(missing_ok=True)
            raise
