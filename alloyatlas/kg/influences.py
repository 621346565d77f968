"""The INFLUENCES edges. A graph starts with the shipped ones, which are written along with its first records."""

from collections.abc import Iterable

from alloyatlas.domain.influences import Influence, identify, shipped_influences
from alloyatlas.kg.records import add_elements
from alloyatlas.kg.schema import LINKS, key_of
from alloyatlas.kg.store import Batch, Session
from alloyatlas.kg.tables import create_missing, read_edges
from alloyatlas.kg.terms import add_vocabulary, read_vocabulary

_LINKS = [link for link in LINKS if link.type == "INFLUENCES"]


def _stored(session: Session) -> list[Influence] | None:
    """None until the shipped relations have been written."""
    found = sorted(Influence(*row) for link in _LINKS for row in read_edges(session, link))
    return found if found or session.run("MATCH (c:Change {kind: 'relation'}) RETURN c.number LIMIT 1") else None


def read_influences(session: Session) -> list[Influence]:
    stored = _stored(session)
    return sorted(shipped_influences()) if stored is None else stored


def seed_influences(session: Session) -> None:
    if _stored(session) is None:
        write_influences(session, shipped_influences())


def write_influences(session: Session, influences: Iterable[Influence]) -> None:
    vocabulary, nodes, edges = read_vocabulary(session), Batch(), Batch()
    add_vocabulary(nodes, vocabulary)
    for source, target, *properties in influences:
        from_label, source = identify(source, vocabulary, as_source=True)
        to_label, target = identify(target, vocabulary, as_source=False)
        add_elements(nodes, [source] if from_label == "Element" else [])
        edges.rows(from_label, "INFLUENCES", to_label).append((source, target, *properties))
    create_missing(session, nodes)
    session.create(edges)


def delete_influence(session: Session, influence: Influence) -> None:
    for link in _LINKS:
        session.run(
            f"MATCH (a:{link.source})-[r:INFLUENCES]->(b:{link.target}) WHERE a.{key_of(link.source)} = $source "
            "AND b.name = $target AND r.alloy_family = $family DELETE r",
            source=influence.source,
            target=influence.target,
            family=influence.alloy_family,
        )
