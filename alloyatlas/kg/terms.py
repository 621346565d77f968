"""The vocabulary as it is kept in the graph."""

import json
from dataclasses import asdict

from alloyatlas.domain.quantity import Quantity
from alloyatlas.domain.vocabulary import Term, Vocabulary
from alloyatlas.kg.schema import NODES, Link
from alloyatlas.kg.store import Batch, Session
from alloyatlas.kg.tables import read_edges, read_nodes


def read_vocabulary(session: Session) -> Vocabulary:
    """The graph's curated terms, then the shipped ones that it does not have yet."""
    return Vocabulary.from_entries(_terms(session, "Process"), _terms(session, "Phase"), _quantities(session))


def _terms(session: Session, label: str) -> list[Term]:
    families: dict[str, str] = dict(read_edges(session, Link(label, "IS_A", label)))
    return [
        Term(name, families.get(name), tuple(synonyms or ()))
        for name, synonyms, curated in sorted(read_nodes(session, label), key=lambda row: row[0])
        if curated
    ]


def _quantities(session: Session) -> list[Quantity]:
    quantities = []
    for row in read_nodes(session, "Quantity"):
        fields = dict(zip(NODES["Quantity"], row, strict=True))
        fields |= {name: tuple(fields[name] or ()) for name in ("synonyms", "usual")}
        fields |= {"default": fields.pop("default_value"), "aliases": json.loads(fields["aliases"])}
        quantities.append(Quantity(**fields))
    return sorted(quantities, key=lambda quantity: quantity.name)


def add_vocabulary(batch: Batch, vocabulary: Vocabulary) -> None:
    for label, glossary in (("Process", vocabulary.processes), ("Phase", vocabulary.phases)):
        for term in glossary:
            batch.node(label, name=term.name, synonyms=list(term.synonyms), curated=True)
            if term.family:
                batch.rows(label, "IS_A", label).append((term.name, glossary[term.family].name))
    for quantity in vocabulary.quantities:
        fields = asdict(quantity) | {"aliases": json.dumps(quantity.aliases), "default_value": quantity.default}
        fields |= {"synonyms": list(quantity.synonyms), "usual": list(quantity.usual)}
        batch.node("Quantity", **fields)
