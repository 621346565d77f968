"""What every part of the workspace shares: the folder, the store and the person at work."""

from __future__ import annotations

import getpass
import os
from collections.abc import Callable, Hashable
from functools import lru_cache, wraps
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeVar, cast

from alloyatlas.domain.errors import InputError
from alloyatlas.domain.files import replacing
from alloyatlas.domain.knowledge import Knowledge
from alloyatlas.domain.vocabulary import Vocabulary
from alloyatlas.kg import open_store
from alloyatlas.kg.console import DEFAULT_ROWS, DEFAULT_SECONDS, QueryResult, run_query
from alloyatlas.kg.history import Signature
from alloyatlas.kg.knowledge import change_knowledge
from alloyatlas.kg.records import count_by_collection
from alloyatlas.kg.store import Row, Store, T, revision, stamp
from alloyatlas.kg.terms import read_vocabulary

PathInput = str | PathLike[str]
Method = TypeVar("Method", bound=Callable[..., Any])
_KEPT_READS = 8


def distributed(method: Method) -> Method:
    """Lets a method's independent pieces of work go to the workspace's Dask cluster, if it has one."""

    @wraps(method)
    def on_cluster(self: Base, *arguments: Any, **options: Any) -> Any:
        from alloyatlas.learning.cluster import using

        with using(self.dask):
            return method(self, *arguments, **options)

    return cast(Method, on_cluster)


def write_page(page: PathInput, text: str) -> None:
    with replacing(Path(page)) as draft:
        draft.write_text(text, "utf-8")


def published_collections() -> list[str]:
    from alloyatlas.ingest.datasets import DATASETS

    return [dataset.name for dataset in DATASETS]


def _read_at(_stamp: Row, store: Store, reader: Callable[..., T], *arguments: Hashable) -> T:
    return store.read(reader, *arguments)


class Base:
    def __init__(self, path: PathInput | None = None) -> None:
        self.folder = Path(path or os.environ.get("ALLOYATLAS_WORKSPACE") or "atlas").expanduser()
        if self.folder.is_file():
            raise InputError(f"A workspace is a folder, and {self.folder} is a file.")
        self.store = open_store(self.folder)
        self.author = os.environ.get("ALLOYATLAS_AUTHOR")
        """The name that goes into the history; the login name if None."""
        self.read_only = False
        """Whether to refuse every change to the records, vocabulary and relations."""
        self.dask = os.environ.get("ALLOYATLAS_DASK") or None
        """The address of a Dask scheduler, such as `tcp://host:8786`; this machine's cores if None."""
        self._reads = lru_cache(_KEPT_READS)(_read_at)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.store.close()

    def query(self, cypher: str, *, rows: int = DEFAULT_ROWS, seconds: float = DEFAULT_SECONDS) -> QueryResult:
        """Run read-only Cypher, for at most `seconds`, keeping at most `rows` rows."""
        return run_query(self.store, cypher, rows=rows, seconds=seconds)

    def collections(self) -> dict[str, int]:
        """The number of current records in each collection."""
        return self.store.read(count_by_collection)

    def vocabulary(self) -> Vocabulary:
        return self._remembered(read_vocabulary)

    def revision(self) -> int:
        """How many changes the graph has seen."""
        return self.store.read(revision)

    @property
    def signer(self) -> str:
        return self.author or getpass.getuser()

    def _remembered(self, reader: Callable[..., T], *arguments: Hashable) -> T:
        """A read of the records or the vocabulary, kept until the graph's next change. Callers share the result."""
        return cast(T, self._reads(self.store.read(stamp), self.store, reader, *arguments))

    def _require_curator(self) -> None:
        if self.read_only:
            raise InputError(f"{self.signer} may read this graph, but not curate it.")

    def _edit(self, kind: str, change: Callable[[Knowledge], Knowledge], detail: str, reason: str) -> int:
        """Change the vocabulary or the relations. Returns the change's number."""
        with self.store.writing() as session:
            return change_knowledge(session, kind, change, detail, self._signed(reason))

    def _signed(self, reason: str) -> Signature:
        self._require_curator()
        if not reason.strip():
            raise InputError("A change needs a reason, which goes into the history.")
        return Signature(self.signer, reason.strip())
