"""One alloy: what was measured on it, its neighbourhood in the graph, and the alloys like it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import streamlit as st

import alloyatlas
from alloyatlas.domain.processing import format_route
from alloyatlas.domain.record import Record
from alloyatlas.ui import session, show
from alloyatlas.ui.network import Network

_DRAWN, _SIMILAR = 20, 8


def measurement_rows(records: Sequence[Record]) -> list[tuple[Record, dict[str, Any]]]:
    """A row for each measurement, and one for a record that has none."""
    vocabulary, rows = session.vocabulary(), list[tuple[Record, dict[str, Any]]]()
    for record in records:
        about = {
            "Route": format_route(record.route),
            "Settings": show.levels(dict(record.settings), vocabulary),
            "Phases": " + ".join(share.phase for share in record.phases),
            "Structure": record.structure and f"{len(record.structure)} atoms",
            "Source": record.doi,
            "Collection": record.collection,
            "Sample": record.external_id,
            "Notes": record.notes,
        }
        for found in record.measurements or [None]:
            quantity = found and vocabulary.quantities[found.quantity]
            own = {
                "Property": quantity and quantity.title,
                "Value": found and show.measured(found),
                "Origin": found.origin if found else record.origin,
                "Conditions": found and show.levels(dict(found.conditions), vocabulary),
            }
            rows.append((record, own | about | {"Caveat": found and found.caveat}))
    return sorted(
        rows, key=lambda row: (row[1]["Property"] is None, row[1]["Origin"] != "measured", str(row[1]["Property"]))
    )


def page() -> None:
    written = st.text_input("Alloy", key="formula", bind="query-params", placeholder="CoCrFeMnNi, Ti-6Al-4V or IN718")
    if not written.strip():
        return show.note("Type a formula or a grade, or pick an alloy in Search.")
    records = session.kept("alloy", written)
    alloy = records[0].composition if records else alloyatlas.parse(written).composition
    show.alloy_heading(alloy.formula)
    st.text("In wt%: " + ", ".join(f"{symbol} {amount:.3g}" for symbol, amount in alloy.wt_percent.items()))
    if records:
        st.subheader(f"{len(records):,} record{'s' * (len(records) > 1)}")
        rows = measurement_rows(records)
        titles = list(dict.fromkeys(cells["Property"] for _, cells in rows if cells["Property"]))
        if len(rows) > _DRAWN and (only := st.multiselect("Only these properties", titles, placeholder="All")):
            rows = [row for row in rows if row[1]["Property"] in only]
        st.caption("Tick a row for its history, or to correct it.")
        for row in show.table([cells for _, cells in rows], key=f"records {alloy.formula} {len(rows)}"):
            session.go("history", record=rows[row][0].id)
        show.download("Download", "measurements.csv", [cells for _, cells in rows])
    else:
        show.note("The graph has no record of exactly this alloy.")
    left, right = st.columns([3, 2])
    with right if records else st.container():
        st.subheader("Similar alloys")
        near = [m for m in session.kept("search", alloy.formula, limit=_SIMILAR + 1) if m.formula != alloy.formula]
        similar = [
            {"Alloy (at%)": show.formula(m.formula), "Away (at%)": round(m.distance, 1), "Records": m.records}
            for m in near
        ]
        for row in show.table(similar, key=f"similar {alloy.formula}"):
            session.go("alloy", formula=near[row].formula)
        if not near:
            st.text("None is within 25 at%.")
    if records:
        with left:
            st.subheader("Neighbourhood")
            _neighbourhood(sorted(records, key=lambda record: -len(record.measurements))[:_DRAWN]).show()
            if len(records) > _DRAWN:
                st.caption(f"The {_DRAWN} records with the most measurements.")


def _neighbourhood(records: Sequence[Record]) -> Network:
    graph, alloy = Network(), records[0].composition
    graph.node("alloy", "Alloy", show.formula(alloy.formula))
    for symbol, amount in alloy.at_percent.items():
        graph.edge("alloy", graph.node(symbol, "Element", symbol), f"{amount:.3g} at%")
    for record in records:
        values = {session.quantity(m.quantity).title: show.measured(m) for m in record.measurements}
        graph.edge(graph.node(record.id, "Sample", "", values | {"collection": record.collection}), "alloy")
        linked = [("Process", step.process) for step in record.route] + [("Phase", s.phase) for s in record.phases]
        for kind, name in dict.fromkeys(linked + ([("Source", record.doi)] if record.doi else [])):
            graph.edge(record.id, graph.node((kind, name), kind, name))
    return graph
