"""The default store: a Ladybug database in the workspace folder."""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any

import ladybug
import pyarrow as pa
from filelock import FileLock, Timeout

from alloyatlas.domain.errors import QueryError, StoreError
from alloyatlas.kg.schema import EDGES, FORMAT, LINKS, NODES, Properties, Type, key_of, properties_of
from alloyatlas.kg.store import Batch, Row, Session, Store

LOCK_WAIT_SECONDS = 600
_START_SECONDS = 2
_UNRECOVERED = "recovery is pending"
_ARROW: dict[Type, pa.DataType] = {
    "STRING": pa.string(),
    "DOUBLE": pa.float64(),
    "INT64": pa.int64(),
    "BOOLEAN": pa.bool_(),
    "STRING[]": pa.list_(pa.string()),
    "DOUBLE[]": pa.list_(pa.float64()),
}


def _failure(what: str, error: RuntimeError) -> StoreError:
    if "Cannot write to file" not in str(error) and _UNRECOVERED not in str(error):
        return StoreError(f"{what}: {error}")
    # The engine's own message calls the transaction durable, which one that used COPY is not.
    return StoreError(
        "The graph cannot be written to, most likely because the disk is full. What was stored before is safe, and "
        "this change is stored whole or not at all. Make room, then see `alloyatlas history`."
    )


class _Session:
    def __init__(self, connection: ladybug.Connection) -> None:
        self._connection = connection

    def run(self, cypher: str, /, **parameters: Any) -> list[Row]:
        try:
            result: Any = self._connection.execute(cypher, parameters)
        except RuntimeError as error:
            raise _failure("The embedded graph failed", error) from error
        with result:
            return list(map(tuple, result.get_all()))

    def create(self, batch: Batch) -> None:
        # COPY, because UNWIND over maps mixes up their values. It binds columns by position.
        for label, nodes in batch.nodes.items():
            self._copy(f"`{label}` FROM $t", list(NODES[label].values()), list(nodes.values()))
        for link, edges in batch.edges.items():
            keys = [NODES[label][key_of(label)] for label in (link.source, link.target)]
            target = f"`{link.type}` FROM $t (from='{link.source}', to='{link.target}')"
            self._copy(target, [*keys, *properties_of(link).values()], edges)

    def _copy(self, target: str, types: list[Type], rows: list[Row]) -> None:
        if rows:
            columns = {f"c{i}": pa.array(list(map(itemgetter(i), rows)), _ARROW[t]) for i, t in enumerate(types)}
            self.run(f"COPY {target}", t=pa.table(columns))


class EmbeddedStore(Store):
    """Each use opens, works and closes under a file lock: an open reader breaks when another process writes."""

    kind = "the embedded graph"

    def __init__(self, folder: Path) -> None:
        self.path = folder / "graph.lbug"
        self.name = f"{self.kind} in {folder}"

    @contextmanager
    def writing(self) -> Iterator[Session]:
        with self._ready(), self._connect(self.path, read_only=False) as session:
            # On an exception, closing the connection rolls back. A checkpoint then would save the keys that
            # a rolled-back COPY leaves in the index, and those could never be stored again.
            session.run("CALL force_checkpoint_on_close=false")
            session.run("BEGIN TRANSACTION")
            yield session
            session.run("COMMIT")
            session.run("CALL force_checkpoint_on_close=true")

    @contextmanager
    def _reading(self) -> Iterator[Session]:
        with self._locked(), self._connect(self.path, read_only=True) as session:
            self._require_known_format(session.run("MATCH (a:Atlas) RETURN a.format")[0][0])
            yield session

    def run_untrusted(self, cypher: str, *, rows: int, seconds: float) -> tuple[list[str], list[list[Any]]]:
        # In a process of its own, since the engine's time-out does not cover planning or constant folding.
        request = json.dumps({"path": str(self.path), "cypher": cypher, "rows": rows, "seconds": seconds})
        command = [sys.executable, "-P", "-m", "alloyatlas.kg.embedded_query"]
        with self._ready():
            try:
                done = subprocess.run(
                    command, input=request, capture_output=True, text=True, timeout=seconds + _START_SECONDS
                )
            except subprocess.TimeoutExpired:
                raise TimeoutError from None
        if done.returncode:
            raise QueryError("The query stopped the embedded engine. Ask for less, or simplify it.")
        answer = json.loads(done.stdout)
        if "error" in answer:
            raise TimeoutError if "Interrupted" in answer["error"] else QueryError(answer["error"])
        return answer["columns"], answer["rows"]

    def close(self) -> None:
        """Nothing stays open between uses."""

    @contextmanager
    def _ready(self) -> Iterator[None]:
        """Hold the lock on a graph whose format was checked without opening it for writing."""
        with self._locked():
            with self._reading():
                pass
            yield

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.path.with_suffix(".lock"), timeout=LOCK_WAIT_SECONDS, is_singleton=True):
                if not self.path.exists():
                    self._create()
                yield
        except Timeout:
            raise StoreError(f"Another process has held {self.name} for {LOCK_WAIT_SECONDS} s.") from None

    @contextmanager
    def _connect(self, path: Path, *, read_only: bool) -> Iterator[_Session]:
        # The tail of a write-ahead log that a crash cut short is a transaction that never committed.
        opened = partial(ladybug.Database, path, throw_on_wal_replay_failure=False)
        try:
            try:
                database = opened(read_only=read_only)
            except RuntimeError as error:
                if _UNRECOVERED not in str(error):
                    raise
                opened(read_only=False).close()  # Only a writer can finish or undo a checkpoint that was cut short.
                database = opened(read_only=read_only)
        except RuntimeError as error:
            raise _failure(f"Cannot open {self.name}", error) from error
        with database, ladybug.Connection(database) as connection:
            yield _Session(connection)

    def _create(self) -> None:
        """Build an empty graph aside, so that a crash cannot leave half a schema."""
        draft = self.path.with_name("new.lbug")
        for leftover in draft.parent.glob("new.lbug*"):
            leftover.unlink()
        with self._connect(draft, read_only=False) as session:
            session.run("BEGIN TRANSACTION")
            for label, properties in NODES.items():
                session.run(
                    f"CREATE NODE TABLE `{label}`({', '.join(_columns(properties))}, PRIMARY KEY(`{key_of(label)}`))"
                )
            for type_ in dict.fromkeys(link.type for link in LINKS):
                pairs = [f"FROM `{link.source}` TO `{link.target}`" for link in LINKS if link.type == type_]
                session.run(f"CREATE REL TABLE `{type_}`({', '.join(pairs + _columns(EDGES.get(type_, {})))})")
            session.run("CREATE NODE TABLE Atlas(name STRING, format INT64, PRIMARY KEY(name))")
            session.run("CREATE (:Atlas {name: 'alloyatlas', format: $format})", format=FORMAT)
            session.run("COMMIT")
            session.run("CHECKPOINT")
        draft.replace(self.path)


def _columns(properties: Properties) -> list[str]:
    return [f"`{name}` {type_}" for name, type_ in properties.items()]
