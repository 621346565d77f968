"""What a graph store must do: run Cypher, and create a batch of nodes and edges, inside one transaction."""

from __future__ import annotations

import gc
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, ClassVar, Concatenate, ParamSpec, Protocol, TypeVar

from alloyatlas.domain.errors import StoreError
from alloyatlas.kg.schema import FORMAT, NODES, Link

Row = tuple[Any, ...]
P = ParamSpec("P")
T = TypeVar("T")


@contextmanager
def in_bulk() -> Iterator[None]:
    """Pause the cycle collector, which would scan the millions of small objects of a large table again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class Batch:
    """Tables of nodes and edges, with columns in the schema's order.

    An edge's row is its source's key, its target's key, then its properties.
    """

    def __init__(self) -> None:
        self.nodes: dict[str, dict[Any, Row]] = defaultdict(dict)
        self.edges: dict[Link, list[Row]] = defaultdict(list)

    def node(self, label: str, /, **properties: Any) -> None:
        """Add a node, unless the batch has its key already."""
        row = tuple(map(properties.get, NODES[label]))
        self.nodes[label].setdefault(row[0], row)

    def rows(self, source: str, type_: str, target: str) -> list[Row]:
        return self.edges[Link(source, type_, target)]


class Session(Protocol):
    def run(self, cypher: str, /, **parameters: Any) -> list[Row]: ...

    def create(self, batch: Batch) -> None:
        """Create every node and edge. None may exist yet."""

    def content(self, stored: bytes) -> bytes:
        """The bytes of a file, from what its node holds as `content`."""


class Store(ABC):
    kind: ClassVar[str]
    name: str
    """For people: which store this is, and where."""

    @abstractmethod
    def writing(self) -> AbstractContextManager[Session]:
        """One transaction that no other writer overlaps. An exception or a crash undoes all of it."""

    @abstractmethod
    def read(self, reader: Callable[Concatenate[Session, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `reader` on one state of the graph."""

    @abstractmethod
    def run_untrusted(self, cypher: str, *, rows: int, seconds: float) -> tuple[list[str], list[list[Any]]]:
        """Column names and at most `rows` rows of plain data. Only the console calls this."""

    @abstractmethod
    def close(self) -> None: ...

    def _require_known_format(self, found: int) -> None:
        if found > FORMAT:
            raise StoreError(
                f"{self.name} has format {found}, and this release reads up to format {FORMAT}. "
                "Upgrade Alloy Atlas. Nothing was changed."
            )


def stamp(session: Session) -> Row:
    """Differs after every change, and between graphs that have seen equally many."""
    return session.run("MATCH (c:Change) RETURN count(c), max(c.at)")[0]


def revision(session: Session) -> int:
    """How many changes the graph has seen."""
    return int(session.run("MATCH (c:Change) RETURN count(c)")[0][0])
