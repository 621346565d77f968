"""Curators' changes to the vocabulary. Records keep what was written; only their links move."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from alloyatlas.domain.errors import InputError
from alloyatlas.domain.quantity import Quantity
from alloyatlas.domain.text import key
from alloyatlas.domain.vocabulary import Glossary, Term, Vocabulary
from alloyatlas.kg.history import Signature, log_change
from alloyatlas.kg.schema import LINKS, Link
from alloyatlas.kg.store import Batch, Session
from alloyatlas.kg.tables import create_missing, delete, read_edges, read_nodes
from alloyatlas.kg.terms import add_vocabulary, read_vocabulary

_USES = {"Process": "PROCESSED_BY", "Phase": "HAS_PHASE"}


def unknown_terms(session: Session, label: str) -> dict[str, int]:
    """Terms that records use and the vocabulary lacks, with how many current records use each; commonest first."""
    cypher = f"MATCH (s:Sample)-[:{_USES[label]}]->(t:{label}) WHERE NOT t.curated RETURN t.name, count(DISTINCT s.id)"
    return dict(sorted(session.run(cypher), key=lambda row: (-row[1], row[0])))


def add_term(session: Session, label: str, term: Term, signature: Signature) -> int:
    """Add a process or phase, or give a known one more synonyms or another family."""
    glossary = _glossary(_stored_vocabulary(session), label)
    known = glossary.find(term.name)
    name = known.name if known else term.name
    family = glossary[term.family].name if term.family else known.family if known else None
    if family and name in glossary.lineage(family):
        raise InputError(f"{family!r} is a kind of {name!r}, so it cannot be its family.")
    _require_free(glossary, name, term.synonyms)
    _put(session, label, Term(name, family, (*(known.synonyms if known else ()), *term.synonyms)))
    detail = f"{glossary.kind} {name!r}, family {family!r}, new synonyms {list(term.synonyms)}"
    return log_change(session, "vocabulary", signature, detail=detail)


def merge_terms(session: Session, label: str, source: str, into: str, signature: Signature) -> int:
    """Make `source`, known or not, and all its synonyms mean `into`."""
    glossary = _glossary(_stored_vocabulary(session), label)
    target, merged = glossary[into], glossary.find(source) or Term(source)
    if merged == target:
        raise InputError(f"{source!r} already means {target.name!r}.")
    if not glossary.find(source) and key(source) not in {key(row[0]) for row in read_nodes(session, label)}:
        raise InputError(f"No record or term has the {glossary.kind} {source!r}.{glossary.suggest(source)}")
    family = merged.family if merged.name in glossary.lineage(target.name) else target.family
    _put(session, label, Term(target.name, family, (*target.synonyms, merged.name, *merged.synonyms)))
    return log_change(
        session, "vocabulary", signature, detail=f"{glossary.kind} {merged.name!r} merged into {target.name!r}"
    )


def add_quantity(session: Session, quantity: Quantity, signature: Signature) -> int:
    """Add a quantity, or give a known one more synonyms. Its unit and role never change."""
    vocabulary = _stored_vocabulary(session)
    known = vocabulary.quantities.find(quantity.name)
    _require_free(vocabulary.quantities, known.name if known else quantity.name, quantity.synonyms)
    if known:
        synonyms = list(dict.fromkeys((*known.synonyms, *quantity.synonyms)))
        session.run("MATCH (q:Quantity {name: $name}) SET q.synonyms = $synonyms", name=known.name, synonyms=synonyms)
    else:
        _store(session, vocabulary.with_quantities([quantity]))
    quantity = replace(known, synonyms=quantity.synonyms) if known else quantity
    detail = f"{quantity.role} {quantity.name!r} in {quantity.unit!r}, new synonyms {list(quantity.synonyms)}"
    return log_change(session, "vocabulary", signature, detail=detail)


def _glossary(vocabulary: Vocabulary, label: str) -> Glossary[Term]:
    return vocabulary.processes if label == "Process" else vocabulary.phases


def _store(session: Session, vocabulary: Vocabulary) -> None:
    batch = Batch()
    add_vocabulary(batch, vocabulary)
    create_missing(session, batch)


def _stored_vocabulary(session: Session) -> Vocabulary:
    vocabulary = read_vocabulary(session)
    _store(session, vocabulary)
    return vocabulary


def _require_free(glossary: Glossary[Term] | Glossary[Quantity], name: str, synonyms: Sequence[str]) -> None:
    for synonym in (name, *synonyms):
        if not key(synonym):
            raise InputError("A term needs a letter or a digit.")
        if (other := glossary.find(synonym)) and other.name != name:
            raise InputError(f"{synonym!r} already means {other.name!r}.")


def _put(session: Session, label: str, term: Term) -> None:
    """Replace every node that the term's spellings name with one node, which takes over their edges."""
    spellings = {key(spelling) for spelling in (term.name, *term.synonyms)}
    old = {row[0] for row in read_nodes(session, label) if key(row[0]) in spellings}
    batch, family = Batch(), Link(label, "IS_A", label)
    batch.node(label, name=term.name, synonyms=list(dict.fromkeys(term.synonyms)), curated=True)
    for link in LINKS:
        if link.target == label:
            rows = [(a, term.name, *rest) for a, _, *rest in read_edges(session, link, old, end="b") if a not in old]
            batch.edges[link] += _one_per_sample(rows) if link.type == "HAS_PHASE" else rows
        if link.source == label and link != family:
            batch.edges[link] += [(term.name, *rest) for _, *rest in read_edges(session, link, old)]
    if term.family:
        batch.edges[family].append((term.name, term.family))
    delete(session, label, old)
    session.create(batch)


def _one_per_sample(rows: list[tuple]) -> list[tuple]:
    """A sample that had both of two merged phases has the one, with their shares added."""
    shares: dict[tuple[str, str], float | None] = {}
    for sample, phase, fraction in rows:
        earlier = shares.get((sample, phase))
        shares[sample, phase] = earlier if fraction is None else fraction + (earlier or 0)
    return [(*pair, fraction) for pair, fraction in shares.items()]
