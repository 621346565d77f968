"""The store for a group: a Neo4j server, cluster or Aura instance."""

from __future__ import annotations

import re
import secrets
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Concatenate

import neo4j
from neo4j import exceptions

from alloyatlas.domain.errors import StoreError
from alloyatlas.kg.files import adopt, only_in_folder
from alloyatlas.kg.schema import FORMAT, NODES, Properties, key_of, properties_of
from alloyatlas.kg.server_query import connect
from alloyatlas.kg.store import Batch, P, Row, Session, Store, T, in_bulk
from alloyatlas.kg.watch import run_watched

_CHUNK = 20_000
_READ_ATTEMPTS = 10
_FORMAT = "MATCH (a:Atlas) RETURN a.format"
_LOCK = "MATCH (a:Atlas) SET a.writes = randomUUID() WITH a"
# Neo4j shows a commit piece by piece: its nodes and counts, then its indexes. So a writer marks the beginning and the
# end of each commit on one Commit node, in transactions of their own. Under the lock no commit is under way, whatever
# a writer that died has left there.
_BEGIN = "MERGE (c:Commit) ON CREATE SET c.ended = 0 SET c.begun = $stamp"
_END = "MATCH (c:Commit {begun: $stamp}) SET c.ended = $stamp"
_SETTLE = "MATCH (c:Commit) SET c.ended = c.begun"
_STAMPS = "OPTIONAL MATCH (c:Commit) RETURN c.begun, c.ended"
_TAGGED = (
    "SHOW TRANSACTIONS YIELD transactionId, metaData, estimatedUsedHeapMemory WHERE metaData.console = $tag "
    "RETURN transactionId, estimatedUsedHeapMemory"
)


class _Session:
    def __init__(self, transaction: neo4j.Transaction) -> None:
        self._transaction = transaction

    def run(self, cypher: str, /, **parameters: Any) -> list[Row]:
        return [tuple(record) for record in self._transaction.run(cypher, parameters)]

    def create(self, batch: Batch) -> None:
        # Edges find their ends by element id: a seek by key for each would double the time and the locks held.
        ids: dict[str, dict[Any, str]] = defaultdict(dict)
        for label, nodes in batch.nodes.items():
            ids[label] = self._ids(f"CREATE (n:`{label}` {_map(NODES[label], 0)})", label, list(nodes.values()))
        for link, edges in batch.edges.items():
            for end, label in enumerate((link.source, link.target)):
                wanted = {edge[end] for edge in edges} - ids[label].keys()
                ids[label] |= self._ids(f"MATCH (n:`{label}` {{`{key_of(label)}`: r}})", label, list(wanted))
                if not wanted <= ids[label].keys():
                    raise StoreError(f"An edge points at a {label} that is not in the graph. Nothing was written.")
            sources, targets = ids[link.source], ids[link.target]
            self._unwind(
                "MATCH (a) WHERE elementId(a) = r[0] MATCH (b) WHERE elementId(b) = r[1] "
                f"CREATE (a)-[:`{link.type}` {_map(properties_of(link), 2)}]->(b)",
                [(sources[edge[0]], targets[edge[1]], *edge[2:]) for edge in edges],
            )

    def content(self, stored: bytes) -> bytes:
        return stored

    def _ids(self, clause: str, label: str, rows: list[Any]) -> dict[Any, str]:
        chunks = self._unwind(f"{clause} RETURN collect([n.`{key_of(label)}`, elementId(n)])", rows)
        return {key: element for (pairs,) in chunks for key, element in pairs}

    def _unwind(self, cypher: str, rows: list[Any]) -> list[Row]:
        starts = range(0, len(rows), _CHUNK)
        return [row for i in starts for row in self.run(f"UNWIND $rows AS r {cypher}", rows=rows[i : i + _CHUNK])]


def _map(properties: Properties, offset: int) -> str:
    return "{" + ", ".join(f"`{name}`: r[{i}]" for i, name in enumerate(properties, offset)) + "}"


class ServerStore(Store):
    kind = "Neo4j"

    def __init__(
        self, uri: str, folder: Path, *, username: str, password: str | None, database: str | None = None
    ) -> None:
        self.name = "Neo4j at " + re.sub(r"(^|//)[^/]*@", r"\1", uri)
        self._username, self._database, self._checked = username, database, False
        self._folder = folder
        self._address = {"uri": uri, "username": username, "password": password, "database": database}
        try:
            self._driver = connect(uri, username, password)
        except (exceptions.DriverError, ValueError):
            raise StoreError(
                f"NEO4J_URI is not a valid address for {self.name}. It should look like neo4j://localhost:7687, "
                "with the credentials in NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from None

    @contextmanager
    def writing(self) -> Iterator[Session]:
        with self._transaction(neo4j.WRITE_ACCESS) as transaction:
            # Writers queue on this node's lock, so what one finds missing is still missing when it commits.
            locked = transaction.run(f"{_LOCK} {_STAMPS}, a.format").single()
            if locked is None:
                self._checked = False
                raise StoreError(f"{self.name} was emptied meanwhile. Try again.")
            begun, ended, stored_format = locked
            self._require_known_format(stored_format)
            if begun != ended:  # Or else a read by this writer would wait for its own lock.
                self._execute(_SETTLE)
            yield _Session(transaction)
            stamp = secrets.randbits(63)
            self._execute(_BEGIN, stamp=stamp)
            transaction.commit()
        with suppress(exceptions.Neo4jError, exceptions.DriverError):  # The change is stored. A reader can settle it.
            self._execute(_END, stamp=stamp)

    @in_bulk()
    def read(self, reader: Callable[Concatenate[Session, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Neo4j shows a transaction what others commit meanwhile, so a read that a write overtook is repeated."""
        for _ in range(_READ_ATTEMPTS):
            with self._transaction(neo4j.READ_ACCESS) as transaction:
                session = _Session(transaction)
                begun, ended = session.run(_STAMPS)[0]
                if begun != ended:
                    self._execute(f"{_LOCK} {_SETTLE}")
                    continue
                try:
                    result = reader(session, *args, **kwargs)
                except Exception:
                    if session.run(_STAMPS)[0][0] == begun:
                        raise
                else:
                    if session.run(_STAMPS)[0][0] == begun:
                        return result
        raise StoreError(f"{self.name} kept changing while it was being read. Try again.")

    def run_untrusted(self, cypher: str, *, rows: int, seconds: float) -> tuple[list[str], list[list[Any]]]:
        tag = secrets.token_hex(8)
        request = {"address": self._address, "tag": tag, "cypher": cypher, "rows": rows, "seconds": seconds}
        request["after"] = list(self._driver.execute_query_bookmark_manager.get_bookmarks())
        with self._transaction(neo4j.READ_ACCESS) as transaction:

            def running() -> list[Row]:
                return _Session(transaction).run(_TAGGED, tag=tag)

            try:
                return run_watched("server_query", request, seconds, lambda: sum(used or 0 for _, used in running()))
            finally:
                if ids := [name for name, _ in running()]:
                    transaction.run("TERMINATE TRANSACTIONS $ids", ids=ids).consume()

    def close(self) -> None:
        self._driver.close()

    @contextmanager
    def _transaction(self, mode: str) -> Iterator[neo4j.Transaction]:
        """A transaction that is rolled back unless the caller commits."""
        try:
            if not self._checked:
                self._prepare()
            # The shared bookmarks make a cluster's readers wait for this process's own writes.
            with self._driver.session(
                database=self._database,
                default_access_mode=mode,
                fetch_size=5000,
                bookmark_manager=self._driver.execute_query_bookmark_manager,
            ) as session:
                transaction = session.begin_transaction()
                try:
                    yield transaction
                finally:
                    transaction.close()
        except exceptions.AuthError:
            raise StoreError(
                f"{self.name} refused the password of {self._username!r}. Check NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from None
        except exceptions.IncompleteCommit:
            raise StoreError(
                f"The connection to {self.name} broke while saving, so the change is stored whole or not at all. "
                "`alloyatlas history` shows which, and repeating an import is safe."
            ) from None
        except (exceptions.ServiceUnavailable, exceptions.SessionExpired) as error:
            raise StoreError(
                f"Cannot reach {self.name}: {str(error).splitlines()[0]} Nothing was changed. "
                "Check that the server is running and that NEO4J_URI is right."
            ) from None
        except (exceptions.Neo4jError, exceptions.DriverError) as error:
            raise StoreError(f"{self.name} failed, and nothing was changed: {error}") from error

    def _prepare(self) -> None:
        """Set up a database that is empty, or bring it to today's format."""
        try:
            self._driver.verify_connectivity()
        except ValueError as error:  # how the driver reports a host name that does not resolve
            raise exceptions.ServiceUnavailable(str(error)) from None
        found = self._execute(_FORMAT, neo4j.RoutingControl.READ)
        stored = found[0][0] if found else 0
        self._require_known_format(stored)
        if stored < FORMAT:
            for label, key in [("Atlas", "name"), *((label, key_of(label)) for label in NODES)]:
                self._execute(f"CREATE CONSTRAINT IF NOT EXISTS FOR (n:`{label}`) REQUIRE n.`{key}` IS UNIQUE")
            self._execute(f"MERGE (a:Atlas {{name: 'alloyatlas'}}) ON CREATE SET a.format = {FORMAT}")
        self._checked = True
        try:
            if 0 < stored < FORMAT or self.read(only_in_folder, self._folder):
                from alloyatlas.kg.migration import migrate

                with self.writing() as session:
                    migrate(session, session.run(_FORMAT)[0][0])  # A colleague may have been first.
                    adopt(session, self._folder)
        except BaseException:
            self._checked = False
            raise

    def _execute(
        self, cypher: str, routing: neo4j.RoutingControl = neo4j.RoutingControl.WRITE, **parameters: Any
    ) -> list[neo4j.Record]:
        return self._driver.execute_query(cypher, parameters, database_=self._database, routing_=routing).records
