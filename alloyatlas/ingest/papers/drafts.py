"""From a paper to a draft: its values, gathered into one row for each sample and test."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from alloyatlas.domain.cells import Cell
from alloyatlas.domain.errors import InputError
from alloyatlas.domain.phases import read_phases
from alloyatlas.domain.processing import format_route
from alloyatlas.domain.quantity import TEXT, Level
from alloyatlas.domain.record import Measurement
from alloyatlas.domain.vocabulary import Vocabulary
from alloyatlas.ingest.papers import properties
from alloyatlas.ingest.papers.alloys import Alloys
from alloyatlas.ingest.papers.document import Paper
from alloyatlas.ingest.papers.endpoint import MAX_VALUES, Endpoint, model_findings
from alloyatlas.ingest.papers.phases import PhaseClaim, phase_claims
from alloyatlas.ingest.papers.properties import CONDITIONS, QUANTITIES, Finding
from alloyatlas.ingest.papers.prose import prose_findings
from alloyatlas.ingest.papers.routes import Routes
from alloyatlas.ingest.papers.skips import Skips
from alloyatlas.ingest.papers.tabulated import table_findings
from alloyatlas.ingest.tables.rows import MAX_TEXT
from alloyatlas.ingest.tables.writer import value_cell


@dataclass(frozen=True)
class Draft:
    values: list[dict[str, Any]]
    """Each with its formula, quantity, value, unit and evidence."""
    table: list[list[Cell]]
    """The header and the rows, as `import` reads them."""
    notes: list[str]
    """What was left out, and what to check."""


def draft_paper(paper: Paper, vocabulary: Vocabulary, endpoint: Endpoint | None = None) -> Draft:
    alloys, routes, skips = Alloys(paper), Routes(paper, vocabulary.processes), Skips()
    if endpoint:
        findings = _without_repeats(model_findings(paper, endpoint, alloys, skips))
    else:
        tabled = table_findings(paper, alloys, routes, skips)
        findings = list(islice(chain(tabled, prose_findings(paper, alloys, routes, skips)), MAX_VALUES + 1))
        if len(findings) > MAX_VALUES:
            raise InputError(f"A paper may give {MAX_VALUES:,} values. Give a table of data to `import`.")
        findings = _only_vickers(_without_repeats(findings), paper)
        _add_methods(findings, paper, routes, phase_claims(paper, alloys, routes, vocabulary.phases), vocabulary)
    for finding in findings:
        finding.conditions = {
            name: level
            for name, level in finding.conditions.items()
            if properties.quantity(name).applies_to(finding.quantity)
        }
    notes = skips.notes()
    if routes.steps and not endpoint:
        quoted = " ".join(routes.evidence)[:1500]
        notes.insert(0, f"The paper names these steps: {format_route(tuple(routes.steps))}. They are from: {quoted}")
    if doubted := sum(any(remark.startswith("check") for remark in finding.remarks) for finding in findings):
        notes.append(f"The notes column says what to check for {doubted} of the values.")
    drafted = {finding.alloy.composition.formula for finding in findings}
    if bare := [alloy.formula for name, alloy in alloys.own.items() if name not in drafted]:
        notes.append(f"No value was drafted for {', '.join(bare)}. Values shown only in figures are not read.")
    elif not findings:
        notes.append("No value was drafted. Values shown only in figures are not read.")
    return Draft([_item(finding) for finding in findings], _table(findings, paper.doi), notes)


def _without_repeats(findings: list[Finding]) -> list[Finding]:
    """The abstract and the conclusions repeat values, often rounded. The tabled or the most exact one stays."""
    kept: dict[tuple[str, str], list[Finding]] = {}
    for finding in sorted(findings, key=lambda f: (not f.tabled, 0 if f.tabled else f.precision, not f.processing)):
        family = "elongation" if "elongation" in finding.quantity.name else finding.quantity.name
        alike = kept.setdefault((finding.alloy.composition.formula, family), [])
        if not any(_repeats(finding, other) for other in alike):
            alike.append(finding)
    chosen = {id(finding) for alike in kept.values() for finding in alike}
    return [finding for finding in findings if id(finding) in chosen]


def _repeats(finding: Finding, other: Finding) -> bool:
    number = finding.value.number
    gap = abs(number - other.value.number)
    if finding.tabled:
        return other.place != finding.place and not gap and finding.value.uncertainty == other.value.uncertainty
    temperatures = [f.conditions.get("test_temperature") for f in (finding, other)]
    if None not in temperatures and abs(float(temperatures[0] or 0) - float(temperatures[1] or 0)) > 60:
        return False
    rough = 0.03 if finding.value.qualifier == "~" else 0.002
    return gap <= max(finding.precision, rough * abs(number)) and (finding.place != other.place or not gap)


def _only_vickers(findings: list[Finding], paper: Paper) -> list[Finding]:
    """A hardness in GPa from a paper that used only a nanoindenter is not a Vickers hardness."""
    text = " ".join([*paper.own_text(), *(finding.evidence for finding in findings)])
    if re.search(r"(?i)nano-?indent", text) and not re.search(r"(?i)vicker|\bHV", text):
        return [finding for finding in findings if finding.quantity.name != "hardness"]
    return findings


def _add_methods(
    findings: list[Finding], paper: Paper, routes: Routes, found: list[PhaseClaim], vocabulary: Vocabulary
) -> None:
    """Add what the paper says once for all its samples, where it says only one thing."""
    methods = paper.own_text("methods") or paper.own_text()
    stated: dict[str, set[Level]] = {}
    for sentence in methods:
        for name, level in properties.conditions_in(sentence).items():
            stated.setdefault(name, set()).add(level)
    stated["test_type"] = {
        mode
        for mode in [properties.loading(" ".join(methods)) or properties.loading(" ".join(paper.own_text()))]
        if mode
    }
    usual = {name: min(levels, key=str) for name, levels in stated.items() if len(levels) == 1}
    counts = Counter(
        (f.alloy.composition, f.quantity.name, str(f.conditions.get("test_temperature"))) for f in findings if f.tabled
    )
    alike = not routes.branches and len({f.sample for f in findings}) == 1 and max(counts.values(), default=1) == 1
    for finding in findings:
        own = finding.conditions.get("reference_electrode")
        finding.conditions = usual | finding.conditions
        if own and str(usual.get("reference_electrode")).startswith(str(own)):  # The methods give the filling.
            finding.conditions["reference_electrode"] = usual["reference_electrode"]
        state = finding.processing
        same = [
            s
            for s in found
            if s.alloy.composition == finding.alloy.composition and (alike or (state and s.state == state))
        ]
        if finding.phases:
            finding.phases = "" if read_phases(finding.phases, vocabulary.phases)[1] else finding.phases
        elif len({claim.phases for claim in same}) == 1:
            finding.phases = same[0].phases
            finding.remarks.append(f"phases from: {same[0].evidence}")
        finding.processing = routes.route(state, alike=alike)[:1000]
        if not alike and not finding.sample.lower().startswith("as"):
            finding.remarks.append("the paper has several states, so the processing may lack steps")
        if alike:
            finding.place = ""


def _item(finding: Finding) -> dict[str, Any]:
    return {
        "formula": finding.alloy.formula,
        "quantity": finding.quantity.name,
        "value": finding.value.number,
        "unit": finding.quantity.unit,
        "evidence": finding.evidence,
        "uncertainty": finding.value.uncertainty,
        "qualifier": finding.value.qualifier,
        "sample": finding.sample,
        "processing": finding.processing,
        "phases": finding.phases,
        "conditions": finding.conditions,
        "remarks": _remarks(finding),
    }


def _remarks(finding: Finding) -> list[str]:
    return list(filter(None, [finding.alloy.remark and f"formula: {finding.alloy.remark}", *finding.remarks]))


def _rows(findings: list[Finding]) -> list[list[Finding]]:
    """Values share a row if they are of one sample, and no condition of one would be wrong for another."""
    samples: dict[tuple[object, ...], list[list[Finding]]] = {}
    for f in findings:
        sample = f.alloy.composition, f.sample, f.processing, f.place, f.conditions.get("test_temperature")
        rows = samples.setdefault(sample, [])
        row = next((row for row in rows[-20:] if all(_can_share(f, other) for other in row)), None)
        if row is None:
            rows.append([f])
        else:
            row.append(f)
    return [row for rows in samples.values() for row in rows]


def _can_share(one: Finding, other: Finding) -> bool:
    return one.quantity is not other.quantity and (
        one.quantity.test != other.quantity.test or one.conditions == other.conditions
    )


def _table(findings: list[Finding], doi: str | None) -> list[list[Cell]]:
    def title(name: str) -> str:
        unit = properties.quantity(name).unit
        return name.replace("_", " ") + ("" if unit == TEXT else f" ({unit})")

    rows = []
    for row in _rows(findings):
        first = row[0]
        cells: dict[str, Cell] = {
            "formula": first.alloy.formula,
            "processing": first.processing,
            "phases": first.phases,
        }
        sources: dict[str, list[str]] = {}
        for finding in row:
            name = finding.quantity.name
            cell = value_cell(Measurement(name, *finding.value[:3]))
            cells[title(name)] = int(cell) if isinstance(cell, float) and cell.is_integer() else cell
            cells |= {title(condition): level for condition, level in finding.conditions.items()}
            sources.setdefault(finding.evidence, []).append(name.replace("_", " "))
        remarks = dict.fromkeys(
            [f"sample: {first.sample}"] * bool(first.sample) + [r for f in row for r in _remarks(f)]
        )
        evidence = " ¶ ".join(f"{', '.join(names)}: {text}" for text, names in sources.items())
        rows.append(
            cells
            | {
                "doi": doi,
                "origin": "extracted",
                "notes": "; ".join(remarks)[:2000],
                "evidence": evidence[: MAX_TEXT - 2010],
            }
        )
    used = [heading for heading in map(title, (*QUANTITIES, *CONDITIONS)) if any(heading in row for row in rows)]
    header = ["formula", "processing", "phases", *used, "doi", "origin", "notes", "evidence"]
    return [
        list(header),
        *([None if row.get(heading) == "" else row.get(heading) for heading in header] for row in rows),
    ]
