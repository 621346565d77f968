"""All changes, or one record's: with correction, withdrawal and undo."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import streamlit as st

from alloyatlas.domain.text import label
from alloyatlas.ui import fields, session, show
from alloyatlas.ui.explore.alloy import measurement_rows

if TYPE_CHECKING:
    from alloyatlas.workspace.results import Change, RecordHistory


def page() -> None:
    st.title("History")
    if reference := st.query_params.get("record"):
        return _record(session.workspace().record(reference))
    if reference := st.text_input("Find a record by its sample's id").strip():
        with show.errors():
            session.go("history", record=session.workspace().record(reference).record.id)
    if changes := session.kept("history"):
        _changes(changes)
    else:
        show.note("Nothing has been changed yet.")


def _changes(changes: Sequence[Change]) -> None:
    changes = changes[::-1]
    show.table(
        [
            {"Change": c.number, "Kind": f"{c.kind} {c.detail}", "When": show.moment(c.at), "Who": c.author}
            | {"Added": c.added, "Retired": c.retired, "Why": c.reason}
            for c in changes
        ]
    )
    undoable = {
        c.number: f"{c.number}: {c.reason} (all its {max(c.added, c.retired):,} records)"
        for c in changes
        if c.added or c.retired
    }
    if undoable and not session.workspace().read_only:
        with st.expander("Undo a change"), st.form("undo", border=False), show.errors():
            number, reason = (
                st.selectbox("Change", undoable, format_func=undoable.__getitem__),
                st.text_input("Why undo it"),
            )
            if st.form_submit_button("Undo"):
                session.workspace().undo(number, reason=reason)
                session.finish(f"Change {number} is undone.")


def _record(found: RecordHistory) -> None:
    workspace, record = session.workspace(), found.record
    show.alloy_heading(record.composition.formula, 3)
    if not found.current:
        show.note("This record is retired. Undo the change that retired it to bring it back.", "warning")
    show.table([cells for _, cells in measurement_rows([record])])
    if found.models:
        st.text(
            "Models trained on it: "
            + ", ".join(dict.fromkeys(f"{m.kind} of {label(m.quantity)}" for m in found.models))
        )
    session.link("alloy", "All records of this alloy", formula=record.composition.formula)
    _changes(found.changes)
    if not found.current or workspace.read_only:
        return
    with st.expander("Correct it", expanded=True), st.form(f"correct {record.id}", border=False), show.errors():
        present = {"formula": record.composition.formula} | dict.fromkeys(
            ("id", "processing", "phases", "doi", "notes"), ""
        )
        present |= {
            h: f"{cell:.10g}" if isinstance(cell, float) else str(cell)
            for h, cell in found.cells.items()
            if h in present or ": " in h
        }
        columns, changes = st.columns(3), {}
        for i, (heading, before) in enumerate(present.items()):
            bare = heading.removeprefix("measurement: ").removeprefix("setting: ")
            if (text := columns[i % 3].text_input(show.plain(label(bare.removesuffix(" (text)"))), before)) != before:
                changes[heading] = text
        one, two, three = st.columns(3)
        added = one.selectbox(
            "Add a value of",
            fields.of_role("measurement", "setting", "condition"),
            None,
            lambda n: session.quantity(n).title,
        )
        if (text := two.text_input("That value").strip()) and added:
            changes[added] = text
        reason = three.text_input("Reason")
        buttons = st.container(horizontal=True)
        if buttons.form_submit_button("Save the correction", type="primary"):
            st.query_params["record"] = workspace.correct(record.id, changes, reason=reason).record.id
            session.finish("Corrected. The earlier version stays in the history.")
        if buttons.form_submit_button("Withdraw the record"):
            workspace.withdraw(record.id, reason=reason)
            session.finish("Withdrawn." + " Train its models again." * bool(found.models))
