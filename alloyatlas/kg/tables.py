"""Moving whole tables of nodes and edges in and out of a store, by the schema alone."""

from collections.abc import Collection, Sequence
from typing import Any

from alloyatlas.kg.schema import LINKS, NODES, Link, key_of, properties_of
from alloyatlas.kg.store import Batch, Row, Session


def among(variable: str, label: str) -> str:
    """Cypher that binds `variable` to the nodes whose keys are `$keys`. (`IN $keys` is quadratic on Ladybug.)"""
    return f"UNWIND $keys AS k MATCH ({variable}:`{label}` {{`{key_of(label)}`: k}})"


def matching(session: Session, start: str, pattern: str, columns: Sequence[str], /, **parameters: Any) -> list[Row]:
    """The rows of a pattern, from the nodes that the Cypher `start` binds. Its first two columns are never null.

    After a plain MATCH, Ladybug joins whole tables and then picks the rows. After an optional one, it picks first.
    """
    returned = ", ".join(f"{column} AS c{i}" for i, column in enumerate(columns))
    if not start:
        return session.run(f"MATCH {pattern} RETURN {returned}", **parameters)
    rows = session.run(f"{start} OPTIONAL MATCH {pattern} RETURN {returned}", **parameters)
    return [row for row in rows if row[0] is not None and row[1] is not None]


def existing(session: Session, label: str, keys: Collection[Any]) -> set[Any]:
    """Those of `keys` that are stored."""
    if not keys or not count(session, label):
        return set()
    return {row[0] for row in session.run(f"{among('n', label)} RETURN n.`{key_of(label)}`", keys=list(keys))}


def count(session: Session, label: str) -> int:
    return int(session.run(f"MATCH (n:`{label}`) RETURN count(n)")[0][0])


def create_missing(session: Session, batch: Batch) -> None:
    """Create the batch's new nodes. A node that is already stored keeps its properties and outgoing edges."""
    stored = {label: existing(session, label, nodes) for label, nodes in batch.nodes.items()}
    fresh = Batch()
    for label, nodes in batch.nodes.items():
        fresh.nodes[label] = {key: row for key, row in nodes.items() if key not in stored[label]}
    for link, edges in batch.edges.items():
        skip = stored.get(link.source)
        fresh.edges[link] = [row for row in edges if row[0] not in skip] if skip else edges
    session.create(fresh)


def read_nodes(session: Session, label: str, keys: Collection[Any] | None = None) -> list[Row]:
    returned = "RETURN " + ", ".join(f"n.`{name}`" for name in NODES[label])
    if keys is None:
        rows = session.run(f"MATCH (n:`{label}`) {returned}")
    else:
        rows = session.run(f"{among('n', label)} {returned}", keys=list(keys)) if keys else []
    return [(path, session.content(stored)) for path, stored in rows] if label == "File" else rows


def read_edges(session: Session, link: Link, keys: Collection[Any] | None = None, *, end: str = "a") -> list[Row]:
    """Edges of one kind: all, or those whose source (`end="a"`) or target (`"b"`) has one of `keys`."""
    columns = [f"a.`{key_of(link.source)}`", f"b.`{key_of(link.target)}`"]
    columns += [f"r.`{name}`" for name in properties_of(link)]
    pattern = f"(a:`{link.source}`)-[r:`{link.type}`]->(b:`{link.target}`)"
    if keys is None:
        return matching(session, "", pattern, columns)
    label = link.source if end == "a" else link.target
    return matching(session, among(end, label), pattern, columns, keys=list(keys)) if keys else []


def delete(session: Session, label: str, keys: Collection[Any]) -> None:
    if keys:
        session.run(f"{among('n', label)} DETACH DELETE n", keys=list(keys))


def dump(session: Session) -> Batch:
    """The whole graph."""
    batch = Batch()
    for label in NODES:
        batch.nodes[label] = {row[0]: row for row in read_nodes(session, label)}
    for link in LINKS:
        batch.edges[link] = read_edges(session, link)
    return batch
