"""CALPHAD on known grades, against measured solvus temperatures and pycalphad's own ways, and its speed."""

import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from joblib import parallel_config
from pycalphad import variables
from scheil import simulate_scheil_solidification

from alloyatlas.design.calphad.summary import STRAIN_AGE
from alloyatlas.domain.composition import Composition
from alloyatlas.domain.formula import read_formula
from alloyatlas.ingest.datasets.thermodynamics import read_database
from alloyatlas.physics.alloys import Alloys
from alloyatlas.physics.calphad import ScheilCurve, Thermodynamics
from alloyatlas.physics.calphad.calculating import system_for
from alloyatlas.physics.calphad.databases import OPEN, Tdb
from alloyatlas.physics.calphad.system import System
from alloyatlas.physics.melting import KELVIN, melting_range
from alloyatlas.workspace import Workspace
from benchmarks.common import prose, python, scratch, table

GRADES = (
    *("IN718", "IN625", "Waspaloy", "Haynes 282", "IN738LC", "IN939", "CM247LC"),
    *("316L", "304", "2205", "H13"),
    *("AA2024", "AA5083", "AA6061", "AA7075", "AlSi7Mg", "AlSi10Mg", "AlSi12"),
    *("CoCrFeMnNi", "CoCrNi", "AlCoCrFeNi"),
)
COLUMNS = {
    "liquidus": "Liquidus (°C)",
    "solidus": "Solidus (°C)",
    "gamma_prime_solvus": "γ′ solvus (°C)",
    "gamma_prime_fraction": "γ′ at 900 °C (%)",
    "freezing_range": "Freezing range (K)",
    "kou_index": "Kou's index (K)",
}
AGAINST_SCHEIL = ("AA6061", "AlSi10Mg")
_SAME_ENERGY = 0.1
"""J/mol"""
_COLD_SCHEIL = """
import sys, time, alloyatlas
alloyatlas.open(sys.argv[1]).screen("IN939", screens=["freezing_range"], leave_out=["Ta"])
print(time.process_time())
"""


def report(data: Path) -> Iterator[str]:
    with scratch("superalloy-solvus") as atlas, warnings.catch_warnings(action="ignore"):
        yield from grades(atlas)
        yield from solvus(atlas)
    yield from speed(data)


def grades(atlas: Workspace) -> Iterator[str]:
    rows, gaps, checks, curves = [], {}, [], []
    for grade in GRADES:
        found = atlas.thermodynamics(grade, leave_out=["Ta"])
        values = {each.quantity: each.value for each in found.values}
        whole = read_formula(grade).composition
        alloy = Composition.from_amounts({e: a for e, a in whole.at_percent.items() if e not in found.left_out})
        estimate = float(melting_range(Alloys.of([whole])).solidus[0])
        gaps.setdefault(found.database, []).append(estimate - values["solidus"])
        past = ", ".join(notice.about or "" for notice in found.notices if notice.code == "past_limit")
        cells = [None if values.get(name) is None else f"{values[name]:,.0f}" for name in COLUMNS]
        name = f"{grade}, without Ta" if found.left_out else grade
        rows.append([name, f"`{found.database}`", past, *cells, values.get(STRAIN_AGE), f"{estimate:,.0f}"])
        system = system_for(Tdb(*read_database(found.database)), alloy.elements, OPEN[found.database].phases)
        melting = values["liquidus"], values["solidus"]
        checks += [against_grid(system, alloy, t) for t in (np.mean(melting) + KELVIN, 0.72 * (melting[0] + KELVIN))]
        if grade in AGAINST_SCHEIL:
            curves.append(against_scheil(system, alloy, found))
    yield prose(
        "Each grade is at the middle of its range. The last column is the [estimate](#melting-range) that stands in "
        "where no database covers an alloy. Most of these grades are among those that it was fitted to."
    )
    yield table(["Alloy", "Database", "Past its limit", *COLUMNS.values(), "Al + Ti (wt%)", "Estimated solidus"], rows)
    means = (f"{np.abs(each).mean():.0f} K for `{name}`" for name, each in gaps.items())
    yield prose(f"The estimated and the calculated solidus differ on average by {', '.join(means)}.")
    lower, shift = np.array(checks).T
    same, (in_range, in_kou) = np.abs(lower) <= _SAME_ENERGY, np.max(curves, axis=0)
    yield prose(
        f"""Against `pycalphad.equilibrium`, for each grade while it freezes and at 0.72 of its liquidus, with no phase
        suspended: {same.sum()} of {len(lower)} equilibria have the same Gibbs energy to {_SAME_ENERGY} J/mol, and in
        those no phase differs by more than {max(shift[same].max(), 0.001):.3f} mole %. In
        {(lower > _SAME_ENERGY).sum()} ours is lower, by up to {np.nanmax(lower):,.0f} J/mol, since pycalphad's grid
        misses a phase; in {(lower < -_SAME_ENERGY).sum()} ours is higher; and in {np.isnan(lower).sum()} pycalphad
        finds none. Against the `scheil` package in steps of 1 K, for {" and ".join(AGAINST_SCHEIL)}, the curves differ
        by at most {in_range:.1f} K up to 97 % solid, and Kou's index by {100 * in_kou:.0f} %. That package ends AA6061
        at 98 %, where its solver fails."""
    )


def against_grid(system: System, alloy: Composition, kelvin: float) -> tuple[float, float]:
    """By how many J/mol ours is lower, and the greatest difference in a phase's mole %."""
    fractions = np.array(alloy.amounts) / 100
    ours, theirs = system.solve(fractions, kelvin), system.from_grid(fractions, kelvin)
    if not theirs:
        return np.nan, np.nan
    amounts = ours.amounts
    for part in theirs:
        amounts[system.name(part)] = amounts.get(system.name(part), 0) - part.amount
    lower = system.energy(theirs, kelvin) - system.energy(ours.parts, kelvin)
    return lower, 100 * max(map(abs, amounts.values()))


def against_scheil(system: System, alloy: Composition, ours: Thermodynamics) -> tuple[float, float]:
    assert ours.scheil
    main, liquidus = max(alloy.elements, key=alloy.at_percent.__getitem__), ours.scheil.celsius[0]
    amounts = {variables.X(e.upper()): a / 100 for e, a in alloy.at_percent.items() if e != main}
    result = simulate_scheil_solidification(
        system.database, system.components, system.phases, amounts, liquidus + KELVIN, 1.0, stop=0.01
    )
    theirs = ScheilCurve([t - KELVIN for t in result.temperatures], result.fraction_solid, {}, {})
    solid = np.linspace(0.1, 0.97, 88)
    gaps = np.interp(solid, theirs.solid, theirs.celsius) - np.interp(solid, ours.scheil.solid, ours.scheil.celsius)
    return np.abs(gaps).max(), abs(theirs.kou_index / ours.scheil.kou_index - 1)


def solvus(atlas: Workspace) -> Iterator[str]:
    records, measured = atlas.records("superalloy-solvus"), {}
    for record in records:
        if not atlas.calphad_refusal(record.composition):
            measured.setdefault(record.composition, []).append(record.measurements[0].value)
    errors: dict[bool, list[float]] = {True: [], False: []}
    for alloy in sorted(measured, key=lambda alloy: alloy.elements):
        (found,) = atlas.screen(alloy, screens=["gamma_prime_solvus"])
        errors[found["in_domain"]].append((found["value"] or np.nan) - np.mean(measured[alloy]))
    yield prose(
        f"""The γ′ solvus against `superalloy-solvus`. Most of its {len(records)} records are Co alloys or hold Ta or
        Re; a database has the base and every element of {len(measured)} distinct alloys. Nothing was fitted to them,
        but the choice to suspend η and δ was made on seeing them, and a database's author may have used some.
        The bias is calculated less measured."""
    )
    rows = [
        ["Within the limits" if inside else "Out of domain", len(each), int(np.isnan(each).sum())]
        + [f(each) for f in (lambda e: np.nanmean(np.abs(e)), lambda e: np.nanmedian(np.abs(e)), np.nanmean)]
        for inside, each in errors.items()
    ]
    yield table(["Alloys", "Count", "No solvus found", "MAE (K)", "Median error (K)", "Bias (K)"], rows)


def speed(data: Path) -> Iterator[str]:
    """In one process, so that all of the work is counted."""
    with scratch() as atlas:
        cold = float(python("-c", _COLD_SCHEIL, atlas.folder)[1])
        with parallel_config(backend="sequential"):
            start = time.process_time()
            run = atlas.design(data / "designs" / "weldable-superalloy.toml")
            design = time.process_time() - start
    yield table(
        ["Work", "CPU (s)"],
        [
            ["Scheil for IN939 without Ta, ten elements, as a new process with nothing cached", cold],
            [f"`weldable-superalloy.toml`, with its {run.emulator[0].points} calculated alloys and last front", design],
        ],
    )
    errors = [[f"`{each.quantity}` ({each.unit})", each.held_out, each.on_front] for each in run.emulator]
    yield table(["Its emulator of", "MAE, each alloy left out", "MAE on the last front"], errors)
