"""Values from a paper's tables.

The quantity, the unit, the alloy and the conditions of a number are looked for in all its labels, whether they stand
above it or beside it. So a table reads the same whichever way round it is printed.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator

from alloyatlas.ingest.papers import properties
from alloyatlas.ingest.papers.alloys import Alloys
from alloyatlas.ingest.papers.document import CAPTION, CITATION, THIS_WORK, Paper, Table
from alloyatlas.ingest.papers.formulas import Alloy
from alloyatlas.ingest.papers.labels import (
    SCALED_UNIT,
    SOURCE,
    VALUE,
    Cell,
    Label,
    is_unit,
    labelled_cells,
    symbol_quantity,
)
from alloyatlas.ingest.papers.properties import (
    INFERRED,
    OTHER,
    PREDICTED,
    STRENGTH,
    TEMPERATURE,
    Finding,
    fits,
    named_quantities,
)
from alloyatlas.ingest.papers.routes import HEATED, Routes
from alloyatlas.ingest.papers.skips import Skip, Skips
from alloyatlas.ingest.tables.headings import element_of

_DERIVED = re.compile(r"(?i:\b(?:SD|std|deviation|error|increase|change|ratio|minimum)\b)|Δ|(?i:\|min\.?\||/ ?ρ)")
_PART = re.compile(r"(?i)substrate|\bmatrix\b|dendrit|^I?DR$")
_STRANGER = re.compile(
    r"(?i:steel|\bpure\b|commercial|superalloy|\bphase\b)|\b(?:[FB]CC|B2|Laves)\b|\+ ?\d*[A-Z][a-z]\b"
)
_PHASES = re.compile(r"(?i)(?:\w+ )?(?:phases?|structures?)\b")
_GENERAL = re.compile(
    r"(?i)exp\w*\.?|measured|mean|average|values?|tensi\w+|compress\w+|(?:\w+ )?properties|yield|ultimate|"
    r"present|current|here|ours?"
)


def table_findings(paper: Paper, alloys: Alloys, routes: Routes, skips: Skips) -> Iterator[Finding]:
    for number, table in enumerate(paper.tables, 1):
        before = bisect_right(paper.sentences, table.paragraph, key=lambda sentence: sentence.paragraph)
        reader, findings = _Reader(table, number, alloys.topic(before), alloys, routes), []
        for cell in reader.cells:
            try:
                if finding := reader.read(cell):
                    findings.append(finding)
            except Skip as skip:
                skips.add(skip, reader.evidence(cell))
        yield from _of_whole_samples(findings)


def _of_whole_samples(findings: list[Finding]) -> list[Finding]:
    """Rows that differ only in their phase were measured on single phases."""
    phases = defaultdict(set)
    keys = [(f.alloy.composition, f.quantity.name, f.sample, str(f.conditions)) for f in findings]
    for key, finding in zip(keys, findings, strict=True):
        phases[key].add(finding.phases)
    return [finding for key, finding in zip(keys, findings, strict=True) if len(phases[key]) == 1]


class _Reader:
    def __init__(self, table: Table, number: int, topic: Alloy | None, alloys: Alloys, routes: Routes) -> None:
        self.table, self.caption, self.topic, self.alloys, self.routes = table, table.caption, topic, alloys, routes
        self.place = f"table {number}"
        self.cells = labelled_cells(table.rows)
        texts = {label.text for cell in self.cells for label in cell.labels}
        self.named = {named.quantity for text in texts for named in named_quantities(text)}
        self.named |= set(filter(None, map(symbol_quantity, texts)))
        self.compared = any(map(THIS_WORK.search, texts))
        self.titled = any(self._quantity(cell.labels) for cell in self.cells)
        """Whether any label names a quantity. If none does, the caption may."""

    def evidence(self, cell: Cell) -> str:
        beside, above = (" ".join(label.spelled for label in side) for side in (cell.beside, cell.above))
        return f"{self.caption[:300] or 'An untitled table'} | {beside} | {above}: {cell.text}"

    def read(self, cell: Cell) -> Finding | None:
        written, labels = VALUE.fullmatch(cell.text), cell.labels
        if not written:
            return None
        name, heading = (self._quantity(labels) if self.titled else self._captioned(labels, written)) or (OTHER, None)
        described = f"|{'|'.join(label.text for label in labels)}|"
        if name == OTHER or not heading or _DERIVED.search(described):
            return None
        if PREDICTED.search(described) or self._is_predicted(name, described):
            raise Skip("predicted")
        if self._is_quoted(labels, heading, f"{written['lead'] or ''} {written['mark'] or ''}"):
            raise Skip("quoted")
        unit, scale = (written["unit"], 1.0) if written["unit"] else self._unit(name, heading, labels)
        measured = properties.measure(name, written["figure"], unit, scale)
        if not measured:
            raise Skip("unit")
        others = [label for label in labels if label is not heading]
        phases = [label for label in others if _PHASES.match(label.heading) and len(others) > 1]
        alloy, sample, inferred = self._alloy(heading, [label for label in others if label not in phases])
        finding = Finding(
            alloy,
            properties.quantity(name),
            measured[0],
            self.evidence(cell),
            measured[1],
            place=self.place,
            tabled=True,
            phases=phases[0].text if phases else "",
            remarks=[INFERRED] * inferred,
        )
        self._describe(finding, sample, heading, labels)
        return finding

    def _quantity(self, labels: list[Label]) -> tuple[str, Label] | None:
        """The quantity and the label that names it. The innermost label decides."""
        units = " ".join(label.text.strip("()[]") for label in labels if is_unit(label.text))
        for label in reversed(labels):
            names = [named.quantity for named in named_quantities(label.text)]
            if names[:1] == [STRENGTH]:  # "Strength (MPa)" over "Yield" and "Ultimate"
                joined = (named_quantities(f"{other.text} strength")[0].quantity for other in labels)
                names = [name for name in joined if name.endswith("_strength")] or [OTHER]
            # A label such as "50% reduction" describes a sample, and names no column of values.
            if names and (names[0] != OTHER or not re.match(r"[^(\[]*\d ?(?:%|[MG]Pa)", label.text)):
                return names[0], label
            symbol = symbol_quantity(f"{label.text} ({units})" if units else label.text)
            # With no strength beside it, δ (%) is a difference in atomic size.
            if symbol and (symbol != "elongation" or any("strength" in name for name in self.named)):
                return symbol, label
        return None

    def _captioned(self, labels: list[Label], written: re.Match[str]) -> tuple[str, Label] | None:
        named = {named.quantity for named in named_quantities(self.caption)}
        unit = written if written["unit"] else SCALED_UNIT.search(" ".join([*(x.text for x in labels), self.caption]))
        other_unit = any(re.search(r"[(\[]", x.text) and not SCALED_UNIT.search(x.text) for x in labels[-1:])
        if len(named) == 1 and unit and not other_unit and min(named) != STRENGTH and fits(min(named), unit["unit"]):
            return min(named), Label("")
        return None

    def _unit(self, name: str, heading: Label, labels: list[Label]) -> tuple[str, float]:
        """The unit and its power of ten: from the heading, else another label, else the caption."""
        if any(re.search(r"\bH(?:R[A-F]|BW?|K)\b", label.text) for label in labels):
            raise Skip("unit")
        has_own = bool(SCALED_UNIT.search(re.sub(r"0\.2 ?%", "", heading.text)))
        others = [x.text for x in reversed(labels) if not re.search(r"(?<![\d^-])\d+ ?%", x.text)]
        for text in [heading.text] if has_own else [*others, self.caption]:
            bare = re.sub(r"0\.2 ?%|(?:wt|at|vol)\.? ?%", "", text)
            found = [unit for unit in SCALED_UNIT.finditer(bare) if fits(name, unit["unit"])]
            if found and (text is not self.caption or len({unit["unit"] for unit in found}) == 1):
                # In "Hv (MPa)" the bracket has the unit.
                power = re.sub(r"^10|[ ^]", "", found[-1]["scale"] or "")
                if not power and text is not self.caption and re.search(r"[×x*] ?10|10\^", text):
                    break  # "i × 10^6 (A/cm²)" is printed for both a million and a millionth.
                return found[-1]["unit"], 10.0 ** int(power or 0)
        if name == "hardness" and "vicker" in f"{heading.text} {self.caption}".lower() and not has_own:
            return "HV", 1.0
        raise Skip("unit")

    def _is_predicted(self, name: str, described: str) -> bool:
        """By the caption. Densities and moduli are often calculated, so any word of that counts for them."""
        title = CAPTION.sub("", self.caption).lstrip(".:| ").removeprefix("The ")
        if re.search(r"(?i)\bexp|measured", f"{title} {described}"):
            return False
        if name in ("density", "youngs_modulus") and not any("strength" in other for other in self.named):
            return bool(PREDICTED.search(title))
        return bool(PREDICTED.match(title)) and " and " not in title

    def _is_quoted(self, labels: list[Label], heading: Label, marked: str) -> bool:
        if any(THIS_WORK.search(x.text) or re.fullmatch(r"(?i)present|current|here|ours?", x.text) for x in labels):
            return False
        marks = re.findall(r"\*+|\^\w", " ".join([marked, *(x.text for x in labels if x is not heading)]))
        found = (re.search(rf"(?<!\*){re.escape(mark)}(?!\*)[^*^]*", self.table.footnote) for mark in marks)
        notes = " ".join(note[0] for note in found if note)
        borrowed = re.search(r"(?i)(?:taken|adapted|data|collected) from|from (?:the )?literature", self.caption)
        mixed = re.search(r"(?i)compar|\b(?:other|present|this|together|along)\b", self.caption)
        return not THIS_WORK.search(notes) and bool(
            CITATION.search(" ".join([marked, notes, *(label.text for label in labels)]))
            or any(SOURCE.match(label.heading) for label in labels)
            or self.compared
            or (borrowed and not mixed)
        )

    def _alloy(self, heading: Label, labels: list[Label]) -> tuple[Alloy, list[Label], bool]:
        """The alloy, the labels that are left to tell its samples apart, and whether the alloy is only inferred."""
        found, left = self._named_by(heading)[0], []
        for label in labels:
            alloys, rest = self._named_by(label)
            found += alloys
            if rest := re.sub(r"(?i)\b(?:alloy|HEA|coating|sample)s?$", "", rest).strip(" ,()+"):
                left.append(label._replace(text=rest))
        named = {alloy and alloy.composition.formula: alloy for alloy in found}
        if any(_PART.search(label.text) for label in left):
            raise Skip("alloy")
        if len(named) == 1 and found[0]:
            return found[0], left, False
        if named or any(_STRANGER.search(x.text) or element_of(x.text, any_case=False) for x in left):
            raise Skip("alloy")
        titled = {m.alloy and m.alloy.composition.formula: m.alloy for m in self.alloys.mentions(self.caption)}
        if alloy := (next(iter(titled.values())) if len(titled) == 1 else None) or self.alloys.only:
            return alloy, left, False
        # With no alloy in sight, the labels must all be states or temperatures, and none a name for an alloy.
        plain = all(_is_heading(x.text) or TEMPERATURE.search(x.spelled) or self.routes.states(x.text) for x in left)
        if self.topic and plain and not titled and not self.alloys.varied:
            return self.topic, left, True
        raise Skip("alloy")

    def _named_by(self, label: Label) -> tuple[list[Alloy | None], str]:
        """The alloys that a label names, and the rest of it."""
        text, alloys = label.text, self.alloys
        amount = re.fullmatch(r"[\d.]+", text) and not re.search(r"(?i)alloy|sample|specimen|\bno\b|^$", label.heading)
        if whole := (not amount and alloys.labelled(text)) or alloys.with_amount(label.heading, text, self.caption):
            return [whole], ""
        mentions = alloys.mentions(text)
        rest = text
        if mentions:  # The hyphen of "A5-800" is no minus.
            rest = f"{text[: mentions[0].start].rstrip('-')} {text[mentions[-1].end :].removeprefix('-')}"
        # A series over its members' columns names no alloy itself.
        return [m.alloy for m in mentions if m.alloy or not re.search("[xy]", text[m.start : m.end])], rest

    def _describe(self, finding: Finding, sample: list[Label], heading: Label, labels: list[Label]) -> None:
        """Add the test conditions and the sample's own processing."""
        for text in (self.caption, " ".join(label.spelled for label in labels), heading.text):
            finding.conditions |= properties.conditions_in(text)
        temperatures = set(map(properties.celsius, TEMPERATURE.finditer(HEATED.sub("", self.caption))))
        words = []
        for label in [heading, *sample]:
            text = label.spelled
            if found := TEMPERATURE.search(text):
                degrees = properties.celsius(found)
                treated = label is not heading and self.routes.treatment(text, label.heading, self.caption, degrees)
                temperatures, text = (
                    (temperatures - {degrees}, treated) if treated else ({degrees}, TEMPERATURE.sub("", text))
                )
            if label is not heading and not _is_heading(text):
                numbered = re.fullmatch(r"[\d.]+", text) and label.heading
                words.append(f"{label.heading} {text}" if numbered else text.strip(" ,()"))
        if len(temperatures) == 1:
            finding.conditions["test_temperature"] = min(temperatures)
        finding.sample = ", ".join(filter(None, words))
        finding.processing = self.routes.state(finding.sample) or self.routes.sole_state(self.caption)


def _is_heading(text: str) -> bool:
    """Whether a label says what was measured, and nothing about the sample."""
    measured = any(named.quantity != OTHER for named in named_quantities(text))
    return bool(measured or is_unit(text) or THIS_WORK.search(text) or _GENERAL.fullmatch(text))
