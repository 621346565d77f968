"""CALPHAD screens of one alloy."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import streamlit as st

from alloyatlas.domain.text import label
from alloyatlas.ui import fields, jobs, session, show

DATABASES = {"mc_ni": "Open database for Ni alloys", "mc_al": "Open database for Al alloys"}


@contextmanager
def own_database(upload: Any) -> Iterator[dict[str, Path]]:
    """A job's files: the uploaded TDB, if there is one."""
    if upload:
        with session.saved(upload) as path:
            yield {"database": path}
    else:
        yield {}


def page() -> None:
    st.title("CALPHAD")
    st.caption("The γ′ fraction at equilibrium, and the freezing range by Scheil's model.")
    written, basis, reading = fields.alloy("screened")
    one, two, three = st.columns(3)
    options = {
        "database": one.selectbox("Database", DATABASES, format_func=DATABASES.__getitem__),
        "temperature": two.number_input("Temperature for γ′ (°C)", 1, 2999, 900),
        "leave_out": three.multiselect("Leave out", reading.composition.elements if reading else ()),
    }
    upload = st.file_uploader("Or a database of your own", "tdb")
    if st.button("Compute", type="primary", disabled=not reading):
        with own_database(upload) as files:
            jobs.submit("screen", f"Screening {written}", options | {"formula": written, "basis": basis}, files)
    show.table(
        [
            {
                "Alloy": job.options["formula"],
                "Screen": f"{label(s['quantity'])} ({s['unit']})",
                "Value": round(s["value"], 1),
                "Method": s["method"],
            }
            for job in jobs.status("screen")
            for s in job.result
        ]
    )
