"""Changes to the records. Nothing is overwritten: each change says who, when and why, and can be undone."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from alloyatlas.domain.errors import InputError
from alloyatlas.domain.record import Record
from alloyatlas.domain.vocabulary import Vocabulary
from alloyatlas.kg.influences import seed_influences
from alloyatlas.kg.records import add_records
from alloyatlas.kg.schema import LINKS, RETIRED, Link
from alloyatlas.kg.store import Batch, Session, revision
from alloyatlas.kg.tables import among, create_missing, delete, existing, read_edges, read_nodes
from alloyatlas.kg.terms import add_vocabulary


@dataclass(frozen=True)
class Signature:
    """Who made a change, and why."""

    author: str
    reason: str


@dataclass(frozen=True)
class Change:
    number: int
    kind: str
    author: str
    at: str
    reason: str
    detail: str
    added: int
    retired: int


@dataclass(frozen=True)
class Standing:
    """Sample ids, by how they stand in the graph."""

    new: set[str]
    current: set[str]
    withdrawn: set[str]
    """Withdrawn or replaced by a correction. An import leaves these retired."""
    undone: set[str]
    """Retired only because their import was undone. An import brings these back."""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def standing(session: Session, ids: Collection[str]) -> Standing:
    current, retired = existing(session, "Sample", ids), existing(session, "RetiredSample", ids)
    undone: set[str] = set()
    if retired:
        cypher = f"{among('s', 'RetiredSample')} MATCH (c:Change)-[:RETIRED]->(s) RETURN c.number, s.id, c.kind"
        last = {sample: kind for _, sample, kind in sorted(session.run(cypher, keys=list(retired)))}
        undone = {sample for sample, kind in last.items() if kind == "undo"}
    return Standing(set(ids) - current - retired, current, retired - undone, undone)


def import_records(
    session: Session, records: Sequence[Record], vocabulary: Vocabulary, signature: Signature
) -> tuple[Standing, int | None]:
    """Store the records that are new. Returns how they stood, and the change's number if there was one."""
    before = standing(session, {record.id for record in records})
    if not before.new and not before.undone:
        return before, None
    _create(session, [record for record in records if record.id in before.new], vocabulary)
    _move(session, before.undone, retire=False)
    return before, log_change(session, "import", signature, added=before.new | before.undone)


def withdraw(session: Session, ids: Collection[str], signature: Signature) -> int:
    _require_current(session, ids)
    _move(session, ids, retire=True)
    return log_change(session, "withdrawal", signature, retired=ids)


def correct(session: Session, old: str, new: Record, vocabulary: Vocabulary, signature: Signature) -> int:
    """Put `new` in the place of the sample `old`."""
    _require_current(session, [old])
    before = standing(session, [new.id])
    if new.id == old:
        raise InputError("The correction changes nothing.")
    if before.current:
        raise InputError(f"The corrected record is already stored as {new.id}. Withdraw {old} instead.")
    _move(session, [old], retire=True)
    if before.new:
        _create(session, [new], vocabulary)
    else:
        _move(session, [new.id], retire=False)
    return log_change(session, "correction", signature, added=[new.id], retired=[old])


def undo(session: Session, number: int, signature: Signature) -> int:
    """Retire what a change added, and bring back what it retired."""

    def touched(type_: str, label: str) -> set[str]:
        return {sample for _, sample in read_edges(session, Link("Change", type_, label), [number])}

    if not 1 <= number <= revision(session):
        raise InputError(f"There is no change {number}. `alloyatlas history` lists them.")
    added, retired = touched("ADDED", "Sample"), touched("RETIRED", "RetiredSample")
    if not added and not retired:
        raise InputError(f"Change {number} has no records left to take back or bring back.")
    # Undoing past a correction would leave its result behind, or two versions of one record current.
    affected = touched("ADDED", "RetiredSample") | retired
    later = session.run(
        f"{among('s', 'RetiredSample')} MATCH (c:Change)-[:RETIRED]->(s) WHERE c.number > $number "
        "RETURN c.number, c.kind, s.id",
        keys=list(affected) or [""],
        number=number,
    )
    for sample, (other, kind) in {s: (n, kind) for n, kind, s in sorted(later)}.items():
        if kind == "correction" or sample in retired or (retired and kind == "withdrawal"):
            raise InputError(f"Record {sample} was changed again by change {other} ({kind}). Undo that first.")
    _move(session, added, retire=True)
    _move(session, retired, retire=False)
    kind = "undo" if _kind(session, number) == "import" else "reversal"
    return log_change(session, kind, signature, detail=f"of change {number}", added=retired, retired=added)


def log_change(
    session: Session,
    kind: str,
    signature: Signature,
    *,
    detail: str = "",
    added: Collection[str] = (),
    retired: Collection[str] = (),
) -> int:
    number, batch = revision(session) + 1, Batch()
    batch.node("Change", number=number, kind=kind, at=now(), detail=detail, **vars(signature))
    batch.rows("Change", "ADDED", "Sample").extend((number, sample) for sample in sorted(added))
    batch.rows("Change", "RETIRED", "RetiredSample").extend((number, sample) for sample in sorted(retired))
    session.create(batch)
    return number


def read_changes(session: Session, sample: str | None = None) -> list[Change]:
    """All changes, oldest first, or those that touched one sample."""
    counts: dict[str, dict[int, int]] = {
        type_: dict(session.run(f"MATCH (c:Change)-[:{type_}]->() RETURN c.number, count(*)"))
        for type_ in ("ADDED", "RETIRED")
    }
    numbers = None
    if sample is not None:
        links = [link for link in LINKS if link.source == "Change"]
        numbers = {row[0] for link in links for row in read_edges(session, link, [sample], end="b")}
    return [
        Change(
            number, kind, author, at, reason, detail, counts["ADDED"].get(number, 0), counts["RETIRED"].get(number, 0)
        )
        for number, kind, author, at, reason, detail in sorted(read_nodes(session, "Change", numbers))
    ]


def _kind(session: Session, number: int) -> str:
    return str(read_nodes(session, "Change", [number])[0][1])


def _create(session: Session, records: Sequence[Record], vocabulary: Vocabulary) -> None:
    batch = Batch()
    add_vocabulary(batch, vocabulary)
    add_records(batch, records)
    create_missing(session, batch)
    seed_influences(session)


def _require_current(session: Session, ids: Collection[str]) -> None:
    if gone := set(ids) - existing(session, "Sample", ids):
        raise InputError(f"Record {min(gone)} is not current: it has been withdrawn, corrected or undone.")


def _move(session: Session, ids: Collection[str], *, retire: bool) -> None:
    """Relabel samples and their measurements, with every edge. Ladybug cannot relabel, so both stores copy."""
    if not ids:
        return
    renamed = RETIRED if retire else {new: old for old, new in RETIRED.items()}
    sample, measurement = renamed
    keys = {sample: set(ids)}
    keys[measurement] = {row[1] for row in read_edges(session, Link(sample, "HAS_MEASUREMENT", measurement), ids)}
    batch = Batch()
    for label in renamed:
        batch.nodes[renamed[label]] = {row[0]: row for row in read_nodes(session, label, keys[label])}
    for link in LINKS:
        end, label = ("a", link.source) if link.source in renamed else ("b", link.target)
        if label in renamed:
            moved = Link(renamed.get(link.source, link.source), link.type, renamed.get(link.target, link.target))
            batch.edges[moved] = read_edges(session, link, keys[label], end=end)
    for label in renamed:
        delete(session, label, keys[label])
    session.create(batch)
