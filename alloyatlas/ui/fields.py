"""Input fields that several pages share."""

from __future__ import annotations

from collections import Counter
from typing import Any

import streamlit as st

import alloyatlas
from alloyatlas.domain.formula import Reading
from alloyatlas.domain.text import label
from alloyatlas.ui import session, show

BASES = {None: "As written", "at": "Atomic %", "wt": "Weight %"}
ROUTE_EXAMPLE = "arc melting; annealed at 1000 °C for 3 h"


def collections_of(quantity: str) -> list[str]:
    """Those that hold values of it, the largest first."""
    counts: Counter[str] = Counter()
    for held in session.kept("holdings"):
        if held.quantity == quantity:
            counts[held.collection] += held.values
    return [name for name, _ in counts.most_common()]


def held_quantities() -> list[str]:
    """Hardness first, and z-scores last."""
    names = {held.quantity for held in session.kept("holdings")}
    return sorted(names, key=lambda name: (name != "hardness", name.endswith("_z"), name))


def quantity(where: Any, key: str = "quantity", **options: Any) -> str | None:
    return where.selectbox(
        "Property",
        held_quantities(),
        format_func=lambda name: session.quantity(name).title,
        key=key,
        persist_state="session",
        **options,
    )


def collection(where: Any, names: list[str], key: str, *, all_first: bool = False) -> str | None:
    options = [None, *names] if all_first else [*names, *[None] * (len(names) > 1)]
    chosen = where.selectbox(
        "Collection",
        [name or "" for name in options],
        format_func=lambda name: name or "All collections",
        key=key,
        persist_state="session",
    )
    return chosen or None


def task(first: Any, second: Any) -> tuple[str, str | None]:
    """A quantity that has values, and a collection of them."""
    name = quantity(first)
    if name is None:
        show.note("No record has a measured value yet.")
        st.stop()
    return name, collection(second, collections_of(name), f"collection {name}")


def alloy(key: str, value: str = "", **options: Any) -> tuple[str, str | None, Reading | None]:
    """A formula and its basis, with its reading shown as it is typed."""
    left, right = st.columns([3, 1])
    hint = "Al0.5CoCrFeNi, Ti-6Al-4V or IN718"
    written = left.text_input("Alloy", value, key=key, placeholder=hint, persist_state="session", **options)
    basis = (
        right.selectbox(
            "Amounts in",
            ["", "at", "wt"],
            format_func=lambda b: BASES[b or None],
            key=f"{key} basis",
            persist_state="session",
        )
        or None
    )
    with st.container(), show.errors():
        if written.strip():
            reading = alloyatlas.parse(written, basis)
            by_weight = ", ".join(f"{symbol} {amount:.3g}" for symbol, amount in reading.composition.wt_percent.items())
            by_atoms = show.formula(reading.composition.formula)
            st.text(f"{by_atoms} in at%; {by_weight} in wt%. Read as {reading.explanation}.")
            return written, basis, reading
    return written, basis, None


def named_levels(title: str, names: list[str], key: str, hint: str = "") -> dict[str, str]:
    """Pick any of these quantities, and type a value for each."""
    chosen = st.multiselect(title, names, format_func=label, key=key, persist_state="session")
    columns, found = st.columns(4), {}
    for i, name in enumerate(chosen):
        heading = show.plain(session.quantity(name).title)
        found[name] = (
            columns[i % 4].text_input(heading, key=f"{key} {name}", placeholder=hint, persist_state="session").strip()
        )
    return {name: text for name, text in found.items() if text}


def of_role(*roles: str) -> list[str]:
    return [each.name for each in session.vocabulary().quantities if each.role in roles]
