"""Records to graph tables, and back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from alloyatlas.domain.composition import ATOMIC_MASS, ATOMIC_NUMBER, Composition
from alloyatlas.domain.phases import PhaseShare
from alloyatlas.domain.processing import Step
from alloyatlas.domain.record import Levels, Measurement, Record
from alloyatlas.kg.schema import NODES, RETIRED
from alloyatlas.kg.store import Batch, Row, Session
from alloyatlas.kg.tables import among


def add_records(batch: Batch, records: Iterable[Record]) -> None:
    """Put records in a batch that already holds the vocabulary."""
    for record in records:
        sample, composition = record.id, record.composition
        batch.node(
            "Sample",
            id=sample,
            external_id=record.external_id,
            name=record.name,
            elements=list(composition.elements),
            at_percent=list(composition.amounts),
            composition_kind=record.composition_kind,
            composition_as_written=record.composition_as_written,
            processing=record.processing_as_written,
            phases=record.phases_as_written,
            notes=record.notes,
            origin=record.origin,
            replicate=record.replicate,
        )
        _add_alloy(batch, composition)
        batch.rows("Sample", "OF_ALLOY", "Alloy").append((sample, composition.formula))
        batch.node("Collection", name=record.collection)
        batch.rows("Sample", "IN_COLLECTION", "Collection").append((sample, record.collection))
        if record.doi:
            batch.node("Source", doi=record.doi)
            batch.rows("Sample", "REPORTED_IN", "Source").append((sample, record.doi))
        for number, step in enumerate(record.route, 1):
            batch.node("Process", name=step.process, synonyms=[], curated=False)
            batch.rows("Sample", "PROCESSED_BY", "Process").append((sample, step.process, number, *step[1:]))
        for share in record.phases:
            batch.node("Phase", name=share.phase, synonyms=[], curated=False)
            batch.rows("Sample", "HAS_PHASE", "Phase").append((sample, *share))
        batch.rows("Sample", "HAS_SETTING", "Quantity").extend(_level_rows(sample, record.settings))
        for number, measured in enumerate(record.measurements):
            key = f"{sample}-{number:03}"
            batch.node("Measurement", id=key, **measured._asdict())
            batch.rows("Sample", "HAS_MEASUREMENT", "Measurement").append((sample, key))
            batch.rows("Measurement", "OF_QUANTITY", "Quantity").append((key, measured.quantity))
            batch.rows("Measurement", "UNDER", "Quantity").extend(_level_rows(key, measured.conditions))


def _add_alloy(batch: Batch, composition: Composition) -> None:
    if batch.node("Alloy", formula=composition.formula, system=composition.system):
        edges = batch.rows("Alloy", "HAS_ELEMENT", "Element")
        for (symbol, by_weight), by_atoms in zip(composition.wt_percent.items(), composition.amounts, strict=True):
            if symbol not in batch.nodes["Element"]:
                batch.node(
                    "Element",
                    symbol=symbol,
                    atomic_number=ATOMIC_NUMBER[symbol],
                    atomic_mass=ATOMIC_MASS[symbol],
                )
            edges.append((composition.formula, symbol, by_atoms, by_weight))


def _level_rows(owner: str, levels: Levels) -> list[Row]:
    return [(owner, name, None, v) if isinstance(v, str) else (owner, name, float(v), None) for name, v in levels]


def read_records(
    session: Session,
    *,
    quantity: str | None = None,
    collection: str | None = None,
    ids: Collection[str] | None = None,
    retired: bool = False,
) -> list[Record]:
    """Whole records in order of id: all, those among `ids`, or those with a `quantity` in a `collection`."""
    sample, measurement = (RETIRED[label] if retired else label for label in ("Sample", "Measurement"))
    select = f"MATCH (s:{sample})"
    parameters: dict[str, Any] = {}
    if ids is not None:
        if not ids:
            return []
        select, parameters["keys"] = among("s", sample), list(set(ids))
    if collection is not None:
        select += " MATCH (s)-[:IN_COLLECTION]->(:Collection {name: $collection})"
        parameters["collection"] = collection
    if quantity is not None:
        select += f" MATCH (s)-[:HAS_MEASUREMENT]->(:{measurement})-[:OF_QUANTITY]->(:Quantity {{name: $quantity}})"
        select += " WITH DISTINCT s"
        parameters["quantity"] = quantity

    def by_first(pattern: str, columns: str) -> dict[str, list[Row]]:
        grouped = defaultdict(list)
        for row in session.run(f"{select} MATCH {pattern} RETURN {columns}", **parameters):
            grouped[row[0]].append(row[1:])
        return grouped

    columns = ", ".join(f"s.{name}" for name in NODES["Sample"])
    samples = by_first("(s)-[:IN_COLLECTION]->(c:Collection)", f"{columns}, c.name")
    if not samples:
        return []
    has = f"(s)-[:HAS_MEASUREMENT]->(m:{measurement})"
    sources = by_first("(s)-[:REPORTED_IN]->(d:Source)", "s.id, d.doi")
    steps = by_first(
        "(s)-[r:PROCESSED_BY]->(p:Process)", "s.id, r.step, p.name, r.temperature, r.duration, r.as_written"
    )
    phases = by_first("(s)-[r:HAS_PHASE]->(p:Phase)", "s.id, p.name, r.fraction")
    settings = by_first("(s)-[r:HAS_SETTING]->(q:Quantity)", "s.id, q.name, r.value, r.text")
    conditions = by_first(f"{has}-[r:UNDER]->(q:Quantity)", "m.id, q.name, r.value, r.text")
    measurements = by_first(
        f"{has}-[:OF_QUANTITY]->(q:Quantity)",
        "s.id, m.id, q.name, m.value, m.uncertainty, m.qualifier, m.origin, m.as_written, m.caveat",
    )
    records = []
    for key, (row, *_) in sorted(samples.items()):
        stored = dict(zip([*NODES["Sample"], "collection"][1:], row, strict=True))
        records.append(
            Record(
                composition=Composition(tuple(stored.pop("elements")), tuple(stored.pop("at_percent"))),
                processing_as_written=stored.pop("processing"),
                phases_as_written=stored.pop("phases"),
                route=tuple(Step(*step[1:]) for step in sorted(steps.get(key, ()))),
                phases=tuple(PhaseShare(*share) for share in sorted(phases.get(key, ()))),
                settings=_levels(settings.get(key, [])),
                doi=sources[key][0][0] if key in sources else None,
                measurements=tuple(
                    Measurement(name, value, spread, qualifier, origin, _levels(conditions.get(m, [])), *words)
                    for m, name, value, spread, qualifier, origin, *words in sorted(measurements.get(key, ()))
                ),
                **stored,
            )
        )
    return records


def _levels(rows: list[Row]) -> Levels:
    return tuple((name, text if value is None else value) for name, value, text in sorted(rows))


def count_by_collection(session: Session) -> dict[str, int]:
    """Current records in each collection."""
    return dict(sorted(session.run("MATCH (:Sample)-[:IN_COLLECTION]->(c:Collection) RETURN c.name, count(*)")))


def find_samples(session: Session, reference: str, collection: str | None) -> list[tuple[str, str, bool]]:
    """(id, collection, whether current) of the samples whose id or own id is `reference`."""
    return sorted(
        (sample, name, label == "Sample")
        for label in ("Sample", "RetiredSample")
        for sample, name in session.run(
            f"MATCH (s:{label})-[:IN_COLLECTION]->(c:Collection) "
            "WHERE s.id = $reference OR s.external_id = $reference RETURN s.id, c.name",
            reference=reference,
        )
        if collection in (None, name)
    )
