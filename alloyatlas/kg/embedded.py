"""The default store: a Ladybug database in the workspace folder.

The file is never written in place, since after a crash the engine replays a `DELETE` but not a `COPY`. A writer changes
a copy and renames it into place, so readers need no lock.
"""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from operator import itemgetter
from pathlib import Path
from typing import Any, Concatenate

import ladybug

from alloyatlas.domain.errors import StoreError
from alloyatlas.domain.files import DRAFT_PREFIX, flush, remove_drafts, replacing
from alloyatlas.kg.embedded_contents import Contents
from alloyatlas.kg.embedded_file import open_to_read, open_to_write
from alloyatlas.kg.embedded_logs import logs_of, settle_logs
from alloyatlas.kg.files import adopt
from alloyatlas.kg.schema import EDGES, FORMAT, LINKS, NODES, Properties, Type, key_of, properties_of
from alloyatlas.kg.store import Batch, P, Row, Session, Store, T, in_bulk
from alloyatlas.kg.tables import dump
from alloyatlas.kg.watch import run_watched

LOCK_WAIT_SECONDS = 600
_MANY_ROWS = 3000
"""From here on, a result is quicker to fetch by its columns."""


def _failure(what: str, error: Exception) -> StoreError:
    if "Cannot write to file" not in str(error) and not isinstance(error, OSError):
        return StoreError(f"{what}: {error}")
    cause = error.strerror if isinstance(error, OSError) else "a write failed"
    return StoreError(
        f"The graph cannot be written to ({cause}). Nothing was changed. Check that the disk has room for a second "
        "copy of the graph, and that the folder may be written to."
    )


def _arrow_table(types: list[Type], rows: list[Row]) -> Any:
    import pyarrow as pa

    kinds = {"STRING": pa.string(), "DOUBLE": pa.float64(), "INT64": pa.int64(), "BOOLEAN": pa.bool_()}
    kinds |= {"STRING[]": pa.list_(pa.string()), "DOUBLE[]": pa.list_(pa.float64()), "BLOB": pa.binary()}
    return pa.table({f"c{i}": pa.array(list(map(itemgetter(i), rows)), kinds[t]) for i, t in enumerate(types)})


class _Session:
    def __init__(self, connection: ladybug.Connection, contents: Contents) -> None:
        self._connection, self._contents = connection, contents
        # A plan that the engine keeps holds on to its joins' memory, and a few large ones fill the buffer pool.
        self.run("CALL enable_cached_prepared_statement='none'")

    def run(self, cypher: str, /, **parameters: Any) -> list[Row]:
        try:
            result: Any = self._connection.execute(cypher, parameters)
        except RuntimeError as error:
            raise _failure("The embedded graph failed", error) from error
        with result:
            if result.get_num_tuples() < _MANY_ROWS:
                return list(map(tuple, result.get_all()))
            rows: list[Row] = []
            for chunk in result.get_as_arrow(20_000).to_batches():
                rows += zip(*(column.to_pylist() for column in chunk.columns), strict=True)
            return rows

    def create(self, batch: Batch) -> None:
        # COPY, because UNWIND over maps mixes up their values. It binds columns by position.
        for label, nodes in batch.nodes.items():
            rows = list(nodes.values())
            if label == "File":
                rows = [(path, self._contents.put(content)) for path, content in rows]
            self._copy(f"`{label}` FROM $t", list(NODES[label].values()), rows)
        for link, edges in batch.edges.items():
            keys = [NODES[label][key_of(label)] for label in (link.source, link.target)]
            target = f"`{link.type}` FROM $t (from='{link.source}', to='{link.target}')"
            self._copy(target, [*keys, *properties_of(link).values()], edges)

    def content(self, stored: bytes) -> bytes:
        return self._contents.get(stored)

    def _copy(self, target: str, types: list[Type], rows: list[Row]) -> None:
        if rows:
            self.run(f"COPY {target}", t=_arrow_table(types, rows))


class EmbeddedStore(Store):
    kind = "the embedded graph"

    def __init__(self, folder: Path) -> None:
        self.path = folder / "graph.lbug"
        self.name = f"{self.kind} in {folder}"
        self._contents = Contents(folder / "graph.files")
        self._kept: tuple[tuple[int, int], ladybug.Database] | None = None
        """The file that was read last, by its inode and time, still open."""

    @contextmanager
    def writing(self) -> Iterator[Session]:
        with self._locked():
            self._prepare()
            with self._rewriting() as session:
                yield session

    @in_bulk()
    def read(self, reader: Callable[Concatenate[Session, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        if self.path.exists() and not logs_of(self.path):
            with self._reading() as session:
                if self._format(session) == FORMAT:
                    return reader(session, *args, **kwargs)
        with self._locked():
            self._prepare()
        with self._reading() as session:
            return reader(session, *args, **kwargs)

    def run_untrusted(self, cypher: str, *, rows: int, seconds: float) -> tuple[list[str], list[list[Any]]]:
        self.read(self._format)
        request = {"path": str(self.path), "cypher": cypher, "rows": rows, "seconds": seconds}
        return run_watched("embedded_query", request, seconds)

    def close(self) -> None:
        self._kept = None  # It closes once no thread is reading it.

    def _format(self, session: Session) -> int:
        found = int(session.run("MATCH (a:Atlas) RETURN a.format")[0][0])
        self._require_known_format(found)
        return found

    def _prepare(self) -> None:
        """Under the lock: create the graph, or bring it to today's format."""
        remove_drafts(self.path.parent, self.path.name)
        if not self.path.exists():
            with self._rewriting(afresh=True):
                return
        if logs_of(self.path):
            try:
                settle_logs(self.path)
            except (RuntimeError, OSError) as error:
                raise _failure(f"Cannot open {self.name}", error) from error
        with self._reading() as session:
            found = self._format(session)
        if found < FORMAT:
            from alloyatlas.kg.migration import migrate

            # Built afresh, since a column that format 1 compressed would stay so.
            with in_bulk(), self._rewriting(afresh=True) as session:
                session.create(self._in_todays_tables())
                migrate(session, found)
                adopt(session, self.path.parent)

    def _in_todays_tables(self) -> Batch:
        """The whole graph, with null for each property that its format lacks."""
        with tempfile.TemporaryDirectory(prefix=DRAFT_PREFIX + self.path.name, dir=self.path.parent) as folder:
            copy = Path(shutil.copy(self.path, folder))
            with self._connect(open_to_write, copy) as session:
                session.run("CALL force_checkpoint_on_close=false")
                _declare(session)
                for table, properties in (NODES | EDGES).items():
                    for column in _columns(properties):
                        session.run(f"ALTER TABLE `{table}` ADD IF NOT EXISTS {column}")
                return dump(session)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.path.with_suffix(".lock"), timeout=LOCK_WAIT_SECONDS, is_singleton=True):
                yield
        except Timeout:
            raise StoreError(f"Another process has held {self.name} for {LOCK_WAIT_SECONDS} s.") from None

    @contextmanager
    def _reading(self) -> Iterator[Session]:
        """Opening costs more than most reads, so the file stays open. On Windows that would hold up every writer."""
        if os.name != "posix":
            with self._connect(open_to_read, self.path) as session:
                yield session
            return
        status, kept = self.path.stat(), self._kept
        if kept is None or kept[0] != (status.st_ino, status.st_mtime_ns):
            kept = self._kept = (status.st_ino, status.st_mtime_ns), self._open(open_to_read, self.path)
        with ladybug.Connection(kept[1]) as connection:
            yield _Session(connection, self._contents)

    @contextmanager
    def _rewriting(self, *, afresh: bool = False) -> Iterator[Session]:
        """One transaction on a copy, or on an empty graph, which takes the graph's place if all goes well."""
        self.close()
        try:
            with replacing(self.path, patience=LOCK_WAIT_SECONDS) as draft, self._contents.changing():
                copy = nullcontext() if afresh else _copied(self.path, draft)
                with copy, self._connect(open_to_write, draft) as session:
                    session.run("CALL force_checkpoint_on_close=false")
                    if afresh:
                        session.run("BEGIN TRANSACTION")
                        _declare(session)
                        session.run("CREATE (:Atlas {name: 'alloyatlas', format: $format})", format=FORMAT)
                        session.run("COMMIT")
                    session.run("BEGIN TRANSACTION")
                    yield session
                    session.run("COMMIT")
                    session.run("CHECKPOINT")  # One on closing would fail in silence.
                if logs_of(draft):
                    raise StoreError(f"The engine did not finish writing {self.name}. Nothing was changed.")
        except OSError as error:
            raise _failure(f"Cannot write {self.name}", error) from error

    @contextmanager
    def _connect(self, opener: Callable[[Path], ladybug.Database], path: Path) -> Iterator[Session]:
        with self._open(opener, path) as database, ladybug.Connection(database) as connection:
            yield _Session(connection, self._contents)

    def _open(self, opener: Callable[[Path], ladybug.Database], path: Path) -> ladybug.Database:
        try:
            return opener(path)
        except RuntimeError as error:
            raise _failure(f"Cannot open {self.name}", error) from error


@contextmanager
def _copied(path: Path, draft: Path) -> Iterator[None]:
    """The copy goes to the disk while the change is being made. Windows would not let the engine open it meanwhile."""
    shutil.copy(path, draft)
    with ThreadPoolExecutor(1) as pool:
        flushed = pool.submit(flush, draft) if os.name == "posix" else None
        yield
    if flushed:
        flushed.result()


def _declare(session: Session) -> None:
    """Create the tables that are missing."""
    tables: dict[str, Properties] = NODES | {"Atlas": {"name": "STRING", "format": "INT64"}}
    for label, properties in tables.items():
        columns = [*_columns(properties), f"PRIMARY KEY(`{next(iter(properties))}`)"]
        session.run(f"CREATE NODE TABLE IF NOT EXISTS `{label}`({', '.join(columns)})")
    for type_ in dict.fromkeys(link.type for link in LINKS):
        pairs = [f"FROM `{link.source}` TO `{link.target}`" for link in LINKS if link.type == type_]
        session.run(f"CREATE REL TABLE IF NOT EXISTS `{type_}`({', '.join(pairs + _columns(EDGES.get(type_, {})))})")


def _columns(properties: Properties) -> list[str]:
    return [f"`{name}` {type_}" for name, type_ in properties.items()]
