"""Finding alloys, and the overviews that a reader browses."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from alloyatlas.domain.composition import Composition
from alloyatlas.domain.record import Record
from alloyatlas.domain.repeats import same_value
from alloyatlas.kg.records import read_records
from alloyatlas.kg.schema import Link
from alloyatlas.kg.store import Session
from alloyatlas.kg.tables import count, read_edges


@dataclass(frozen=True)
class Filters:
    """One sample must meet them all."""

    near: Composition | None = None
    within: float = 25.0
    """At% of atoms to swap."""
    elements: Sequence[str] = ()
    without: Sequence[str] = ()
    processes: Sequence[str] = ()
    phases: Sequence[str] = ()
    """Any one of these will do, as with the processes."""
    quantity: str | None = None
    least: float | None = None
    most: float | None = None
    doi: str | None = None
    collection: str | None = None
    under: Sequence[tuple[str, str]] = ()
    """Conditions, each with a word, that a value must have."""
    unless_other: Sequence[tuple[str, str]] = ()
    """The same, but a value that does not state the condition passes."""


@dataclass(frozen=True)
class Match:
    formula: str
    records: int
    distance: float | None = None
    lowest: float | None = None
    highest: float | None = None
    """Of the quantity asked about, among the values in the range."""


@dataclass(frozen=True)
class Holding:
    quantity: str
    collection: str
    origin: str
    values: int


def find_alloys(session: Session, filters: Filters, limit: int) -> list[Match]:
    """The nearest first; with no formula, those with the highest value or else the most records."""
    parameters: dict[str, Any] = {}

    def bound(value: object) -> str:
        parameters[name := f"p{len(parameters)}"] = value
        return f"${name}"

    tests = [f"('-' + a.system + '-') CONTAINS {bound(f'-{symbol}-')}" for symbol in filters.elements]
    tests += [f"NOT ('-' + a.system + '-') CONTAINS {bound(f'-{symbol}-')}" for symbol in filters.without]
    clauses = [f"MATCH (a:Alloy) WHERE {' AND '.join(tests)}" if tests else "MATCH (a:Alloy)"]
    columns, order = ["a.formula AS formula"], []
    if filters.near:
        # What two alloys share is the lesser amount of each element, and their distance is the rest.
        asked = " ".join(f"WHEN {bound(e)} THEN {bound(v)}" for e, v in filters.near.at_percent.items())
        clauses.append(
            f"MATCH (a)-[r:HAS_ELEMENT]->(e:Element) WITH a, r.at_percent AS has, CASE e.symbol {asked} ELSE 0.0 END "
            "AS asked WITH a, 100.0 - sum(CASE WHEN has < asked THEN has ELSE asked END) AS gap "
            f"WHERE gap <= {bound(float(filters.within))}"
        )
        columns.append("round(1000.0 * min(gap), 0) AS distance")
        order.append("distance")
    clauses.append("MATCH (s:Sample)-[:OF_ALLOY]->(a)")
    for names, pattern in (
        (filters.processes, "[:PROCESSED_BY]->({}:Process)"),
        (filters.phases, "[:HAS_PHASE]->({}:Phase)"),
        ([filters.collection] if filters.collection else [], "[:IN_COLLECTION]->({}:Collection)"),
    ):
        if names:
            node = f"n{len(clauses)}"
            clauses.append(f"MATCH (s)-{pattern.format(node)} WHERE {node}.name IN {bound(list(names))}")
    if filters.doi:
        clauses.append(f"MATCH (s)-[:REPORTED_IN]->(d:Source) WHERE d.doi CONTAINS {bound(filters.doi)}")
    if filters.quantity:
        limits = [(filters.least, ">=", "<"), (filters.most, "<=", ">")]
        # "<100" is no evidence of "at least 50".
        ranges = "".join(
            f" AND m.value {sign} {bound(float(value))} AND NOT coalesce(m.qualifier, '') STARTS WITH '{open_end}'"
            for value, sign, open_end in limits
            if value is not None
        )
        for conditions, exists, sign in ((filters.under, "EXISTS", "="), (filters.unless_other, "NOT EXISTS", "<>")):
            ranges += "".join(
                f" AND {exists} {{ MATCH (m)-[u:UNDER]->(c:Quantity) "
                f"WHERE c.name = {bound(name)} AND u.text {sign} {bound(word)} }}"
                for name, word in conditions
            )
        clauses.append(
            "MATCH (s)-[:HAS_MEASUREMENT]->(m:Measurement)-[:OF_QUANTITY]->(q:Quantity) "
            f"WHERE q.name = {bound(filters.quantity)}{ranges}"
        )
        columns += ["min(m.value) AS lowest", "max(m.value) AS highest"]
        order.append("highest DESC")
    columns.append("count(DISTINCT s.id) AS records")
    order += ["records DESC", "formula"]
    cypher = f"{' '.join(clauses)} RETURN {', '.join(columns)} ORDER BY {', '.join(order)}"
    names = [column.rpartition(" ")[2] for column in columns]
    rows = (dict(zip(names, row, strict=True)) for row in session.run(f"{cypher} LIMIT {int(limit)}", **parameters))
    return [Match(**row | ({"distance": abs(row["distance"]) / 1000} if filters.near else {})) for row in rows]


def holdings(session: Session) -> list[Holding]:
    """How many current values there are of each quantity."""
    cypher = (
        "MATCH (c:Collection)<-[:IN_COLLECTION]-(:Sample)-[:HAS_MEASUREMENT]->(m:Measurement) "
        "MATCH (m)-[:OF_QUANTITY]->(q:Quantity) RETURN q.name, c.name, m.origin, count(*)"
    )
    return [Holding(*row) for row in sorted(session.run(cypher))]


def element_ranges(session: Session) -> dict[str, tuple[float, float]]:
    cypher = (
        "MATCH (:Alloy)-[h:HAS_ELEMENT]->(e:Element) "
        "RETURN e.symbol AS symbol, count(*) AS alloys, min(h.at_percent), max(h.at_percent) "
        "ORDER BY alloys DESC, symbol"
    )
    total = count(session, "Alloy")
    return {symbol: (least if alloys == total else 0.0, most) for symbol, alloys, least, most in session.run(cypher)}


def _records(session: Session, cypher: str, **parameters: Any) -> list[Record]:
    return read_records(session, ids=[sample for (sample,) in session.run(cypher, **parameters)])


def alloy_records(session: Session, formula: str) -> list[Record]:
    return _records(session, "MATCH (s:Sample)-[:OF_ALLOY]->(:Alloy {formula: $formula}) RETURN s.id", formula=formula)


def records_of_alloys(session: Session, formulas: Collection[str]) -> list[Record]:
    return read_records(session, ids=_of_alloys(session, formulas))


def _of_alloys(session: Session, formulas: Collection[str]) -> set[str]:
    return {sample for sample, _ in read_edges(session, Link("Sample", "OF_ALLOY", "Alloy"), formulas, end="b")}


def system_amounts(session: Session, system: str) -> dict[str, list[float]]:
    """By id, the at% of each sample of these elements and no others, in the order of the elements."""
    cypher = "MATCH (s:Sample)-[:OF_ALLOY]->(:Alloy {system: $system}) RETURN s.id, s.at_percent"
    return dict(session.run(cypher, system=system))


def lab_results(session: Session, candidates: Collection[str] | None = None) -> list[Record]:
    """The records whose own id is one of these candidates', or that of any candidate on a lab sheet."""
    if candidates is None:
        candidates = [name for (name,) in session.run("MATCH (:Batch)-[:PLANS]->(c:Candidate) RETURN c.id")]
    cypher = "MATCH (s:Sample) WHERE s.external_id IN $names RETURN s.id"
    return _records(session, cypher, names=list(candidates)) if candidates else []


def some_records(session: Session, quantity: str, collection: str | None, limit: int) -> list[Record]:
    """A fair sample of the records with this quantity."""
    return read_records(session, ids=_some(session, quantity, collection, limit))


def _some(session: Session, quantity: str, collection: str | None, limit: int) -> list[str]:
    """Ids are hashes, so the first few are a fair sample."""
    cypher = "MATCH (s:Sample)-[:HAS_MEASUREMENT]->(:Measurement)-[:OF_QUANTITY]->(:Quantity {name: $quantity})"
    parameters = {"quantity": quantity}
    if collection:
        cypher += " MATCH (s)-[:IN_COLLECTION]->(:Collection {name: $collection})"
        parameters["collection"] = collection
    rows = session.run(f"{cypher} RETURN DISTINCT s.id AS id ORDER BY id LIMIT {int(limit)}", **parameters)
    return [sample for (sample,) in rows]


def comparable_records(session: Session, arriving: Sequence[Record], sampled: int) -> list[Record]:
    """The stored records that new ones are checked against.

    Those are the ones that share an alloy, an own id or a value with any of them, and up to `sampled` others for each
    of their quantities. So adding a record to a large graph does not read the whole of it.
    """
    if count(session, "Sample") <= max(sampled, 4 * len(arriving)):
        return read_records(session)
    ids = _of_alloys(session, {record.composition.formula for record in arriving})
    # A range narrows each read, where `IN` would be quadratic on Ladybug.
    if names := {record.external_id for record in arriving if record.external_id}:
        cypher = "MATCH (s:Sample) WHERE s.external_id >= $low AND s.external_id <= $high RETURN s.id, s.external_id"
        ids |= {sample for sample, name in session.run(cypher, low=min(names), high=max(names)) if name in names}
    by_quantity: dict[str, list[float]] = defaultdict(list)
    for measured in (m for record in arriving for m in record.measurements):
        by_quantity[measured.quantity].append(measured.value)
    cypher = (
        "MATCH (s:Sample)-[:HAS_MEASUREMENT]->(m:Measurement)-[:OF_QUANTITY]->(:Quantity {name: $name}) "
        "WHERE m.value >= $low AND m.value <= $high RETURN s.id, m.value"
    )
    for quantity, values in by_quantity.items():
        same, rounding = set(map(same_value, values)), 1e-3 * max(map(abs, values))
        found = session.run(cypher, name=quantity, low=min(values) - rounding, high=max(values) + rounding)
        ids |= {sample for sample, value in found if same_value(value) in same}
        ids.update(_some(session, quantity, None, sampled))
    return read_records(session, ids=ids)
