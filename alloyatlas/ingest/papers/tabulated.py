"""Values from a paper's tables.

Each number is described by the headings above it and the labels beside it, and the quantity, the unit, the alloy and
the conditions are looked for in all of these. So a table reads the same whichever way round it is printed.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple, cast

from alloyatlas.domain.text import is_blank
from alloyatlas.ingest.papers import properties
from alloyatlas.ingest.papers.alloys import Alloy, Alloys
from alloyatlas.ingest.papers.document import CAPTION, CITATION, THIS_WORK, Paper, Table
from alloyatlas.ingest.papers.properties import FIGURE, OTHER, PREDICTED, STRENGTH, TEMPERATURE, UNIT, Finding
from alloyatlas.ingest.papers.routes import HEATED, Routes
from alloyatlas.ingest.papers.skips import Skip, Skips
from alloyatlas.ingest.tables.headings import element_of

_CELL = re.compile(
    rf"(?P<figure>(?:[~≈<>≥≤] ?)?{FIGURE}) ?(?P<unit>{UNIT})?(?: ?\((?:± ?)?[\d.]+\))?(?P<mark> ?(?:\*+|\^\S+|"
    rf"\[[\d, -]+\]))?"
)
_UNIT = re.compile(rf"(?:(?P<scale>10\^? ?-? ?\d{{1,2}}) ?)?(?<![A-Za-z])(?P<unit>{UNIT})")
_SYMBOLS = {
    "elongation": r"[εδAe]\d?|(?i:strain|elong\.?|e[ft])",
    "youngs_modulus": "E",
    "density": "ρ(?:exp)?",
    "hardness": "H[Vv]?|H[Vv] ?[\\d.]+|VHN",
}
_SETTING = re.compile(
    r"(?i:temp|\btime|duration|strain rate|\bload\b|content|reduction|\bpass(?:es)?\b|power|speed)|^[xyXYTt]\b|°C|"
    r"\(K\)|/K$"
)
_SOURCE = re.compile(r"(?i)^(?:refs?\b|references?|sources?|literature)")
_SPREAD = re.compile(r"(?i)\b(?:SD|std|deviation|error|increase|change|ratio|min|minimum)\b|Δ")
_STRANGER = re.compile(
    r"(?i)substrate|steel|\bpure\b|commercial|superalloy|inconel|matrix|dendrit|\bphase\b|\b(?:[FB]CC|B2|Laves)\b"
)
_PHASES = re.compile(r"(?i)^(?:\w+ )?(?:phases?|structures?)\b")


class _Label(NamedTuple):
    text: str
    heading: str = ""
    """What the label is a value of, such as `Temperature (°C)`."""

    @property
    def spelled(self) -> str:
        """A bare number with the unit from its heading."""
        unit = re.search(r"(?:[(\[/]|in |, ?) ?(°C|K|h|min|%|W)[)\]]?$", self.heading)
        return f"{self.text} {unit[1]}" if unit and re.fullmatch(r"-?[\d.]+", self.text) else self.text


class _Cell(NamedTuple):
    text: str
    beside: list[_Label]
    above: list[_Label]


def table_findings(paper: Paper, alloys: Alloys, routes: Routes, skips: Skips) -> Iterator[Finding]:
    for number, table in enumerate(paper.tables, 1):
        before = bisect_right(paper.sentences, table.paragraph, key=lambda sentence: sentence.paragraph)
        yield from _findings(table, number, alloys.topic(before), alloys, routes, skips)


def _findings(
    table: Table, number: int, topic: Alloy | None, alloys: Alloys, routes: Routes, skips: Skips
) -> Iterator[Finding]:
    named = CAPTION.match(table.caption)
    place = named[0] if named else f"Untitled table {number}"
    cells = [cell for rows in _sections(table.rows) for whole in _cells(rows) for cell in _halves(whole)]
    compared = any(THIS_WORK.search(label.text) for cell in cells for label in cell.beside + cell.above)
    titled = any(_quantity(cell.beside + cell.above, "", "") for cell in cells)
    for cell in cells:
        written, labels = _CELL.fullmatch(cell.text), cell.beside + cell.above
        found = written and _quantity(labels, written["unit"] or "", "" if titled else table.caption)
        if not written or not found or found[0] == OTHER:
            continue
        name, heading = found
        others = [label for label in labels if label is not heading]
        described = " ".join(label.text for label in labels)
        if _SPREAD.search(described):
            continue
        where = [" ".join(label.spelled for label in side) for side in (cell.beside, cell.above)]
        evidence = f"{table.caption[:300] or place} | {where[0]} | {where[1]}: {cell.text}"
        try:
            if PREDICTED.search(described) or _all_predicted(table.caption):
                raise Skip("predicted")
            if _quoted(table, labels, heading, written["mark"] or "", compared):
                raise Skip("quoted")
            unit, scale = _unit(name, written["unit"], heading, labels, table.caption)
            measured = properties.measure(name, written["figure"], unit, scale)
            if not measured:
                raise Skip("unit")
            alloy, sample = _alloy(heading, others, table.caption, alloys)
            # With no alloy in sight, the labels must all be states or temperatures, and none a name for an alloy.
            if not alloy and not (topic and all(_is_plain(label, routes) for label in sample)):
                raise Skip("alloy")
        except Skip as skip:
            skips.add(skip, evidence)
            continue
        finding = Finding(
            alloy or cast(Alloy, topic),
            properties.quantity(name),
            measured[0],
            evidence,
            measured[1],
            place=place,
            tabled=True,
        )
        finding.remarks += [] if alloy else [properties.INFERRED]
        yield _described(finding, sample, heading, labels, table.caption, routes)


def _is_value(cell: str) -> bool:
    return all(_CELL.fullmatch(part.strip()) or is_blank(part) for part in cell.split("/")) and not is_blank(cell)


def _sections(rows: list[list[str]]) -> Iterator[list[list[str]]]:
    """A long table can start again under a new header."""
    start = 0
    for at, row in enumerate(rows):
        names = sum(bool(properties.named_quantities(cell)) for cell in set(row[1:]))
        if (
            at > start + 1
            and (names > 1 or row == rows[0])
            and any(map(_is_value, rows[at - 1]))
            and not any(map(_is_value, row))
        ):
            yield rows[start:at]
            start = at
    yield rows[start:]


def _cells(rows: list[list[str]]) -> Iterator[_Cell]:
    def heads(row: list[str]) -> bool:
        """Temperatures under a quantity's name are headings, though they are numbers."""
        return not any(map(_is_value, row[1:])) or (
            bool(_SETTING.search(row[0]))
            and not _is_value(row[0])
            and not TEMPERATURE.search(row[0])
            and not properties.named_quantities(row[0])
        )

    depth = next((at for at, row in enumerate(rows) if at and (not heads(row) or _is_group(row, at))), len(rows))
    depth = min(depth, 4)
    header, body = _spread(rows[:depth]), rows[depth:]
    titles = [" ".join(dict.fromkeys(filter(None, column))) for column in zip(*header, strict=True)]
    labelling = [i for i, title in enumerate(titles) if _labels(i, title, [row[i] for row in body])]
    carried, group = dict.fromkeys(labelling, ""), []
    for row in body:
        if _is_group(row, 0):
            group = [_Label(next(filter(None, row)))]
            continue
        for i in labelling:  # A blank label repeats the one above, until a label to its left changes.
            fresh = any(row[j] for j in labelling if j < i) and not _SOURCE.match(titles[i])
            carried[i] = row[i] or ("" if fresh else carried[i])
        beside = group + [_Label(text, titles[i]) for i, text in carried.items() if not is_blank(text)]
        for i, text in enumerate(row):
            if i not in labelling and text:
                above = {line[i]: _Label(line[i], line[0]) for line in header if line[i]}
                yield _Cell(text, beside, list(above.values()))


def _is_group(row: list[str], at: int) -> bool:
    """A row with one text in it, such as `As-cast`, labels the rows under it."""
    texts = set(filter(None, row))
    return len(row) > 2 and len(texts) == 1 and (bool(row[0]) or not at) and not _is_value(min(texts))


def _labels(index: int, title: str, cells: list[str]) -> bool:
    measured = any(named.quantity != OTHER for named in properties.named_quantities(title)) or _symbol(title)
    filled = [cell for cell in cells if not is_blank(cell)]
    wordy = 2 * sum(not _is_value(cell) and not cell[0].isdigit() for cell in filled) > len(filled)
    if index == 0:
        return wordy or not measured or not any(map(_is_value, filled))
    setting = _SETTING.search(title) and not TEMPERATURE.search(title) and "=" not in title
    united = filled and all(TEMPERATURE.search(cell) for cell in filled)
    return not measured and bool(wordy or setting or united or _SOURCE.match(title))


def _spread(header: list[list[str]]) -> list[list[str]]:
    """Give each column the upper headings that span it."""
    spread = [list(row) for row in header]
    for row, below in zip(spread, header[1:], strict=False):
        start = next((i for i in range(1, len(row)) if below[i] and below[i] != row[i]), len(row))
        texts, lower = [text for text, _ in groupby(filter(None, row[start:]))], below[start:]
        period = len(lower) // len(texts) if texts else 0
        if period > 1 and lower == lower[:period] * len(texts):  # wherever over its group each heading is printed
            row[start:] = [text for text in texts for _ in range(period)]
        for i in range(start + 1, len(row)):
            if not row[i] and below[i] and below[i - 1]:
                row[i] = row[i - 1]
    return spread


def _halves(cell: _Cell) -> Iterator[_Cell]:
    """`300/450` under `YS/UTS` or `(Calc/Exp)` is two cells."""
    parts = [part.strip() for part in cell.text.split("/")]
    pair = re.compile(r"([\w.]+) ?/ ?([\w.]+)")
    both = [label for label in cell.beside + cell.above if (m := pair.search(label.text)) and not _UNIT.search(m[0])]
    if len(parts) != 2 or len(both) != 1:
        yield cell
        return
    for index, part in enumerate(parts, 1):
        half = both[0]._replace(text=pair.sub(rf"\{index}", both[0].text, count=1))
        yield _Cell(part, *([half if label is both[0] else label for label in side] for side in cell[1:]))


def _symbol(text: str) -> str | None:
    """A lone letter names a quantity only with a unit that fits it."""
    for name, pattern in _SYMBOLS.items():
        unit = _UNIT.search(text)
        if re.match(rf"(?:{pattern})(?: ?[(\[,/]| in |$)", text) and unit and properties.fits(name, unit["unit"]):
            return None if text.startswith(("H ", "H(")) and "HV" not in text.upper() else name
    return None


def _quantity(labels: list[_Label], unit: str, caption: str) -> tuple[str, _Label] | None:
    """The quantity and the label that names it. The innermost label decides."""
    units = " ".join(label.text for label in labels if _UNIT.fullmatch(label.text.strip("()[]/ ")))
    for label in reversed(labels):
        names = [named.quantity for named in properties.named_quantities(label.text)]
        if names and (
            names[0] != OTHER
            or label is labels[-1]
            or (_UNIT.search(label.text) and not label.heading)
            or len(labels) < 3
        ):
            if names[0] == STRENGTH:  # "Strength (MPa)" over "Yield" and "Ultimate"
                joined = [
                    properties.named_quantities(f"{other.text} strength")[0].quantity
                    for other in labels
                    if other is not label
                ]
                names = [name for name in joined if name.endswith("_strength")] or [OTHER]
            return names[0], label
        if symbol := _symbol(f"{label.text} ({units.strip('()[]')})" if units else label.text):
            return symbol, label
    named = {named.quantity for named in properties.named_quantities(caption)}
    stated = unit or ((found := _UNIT.search(" ".join([*(label.text for label in labels), caption]))) and found["unit"])
    if len(named) == 1 and stated and not named & {OTHER, STRENGTH} and properties.fits(min(named), stated):
        own = [label.text for label in labels if re.search(r"[(\[]", label.text) and not _UNIT.search(label.text)]
        return None if own else (min(named), _Label(""))
    return None


def _unit(name: str, own: str | None, heading: _Label, labels: list[_Label], caption: str) -> tuple[str, float]:
    if own:
        return own, 1.0
    if re.search(r"(?i)\bH(?:R[A-F]|BW?|K)\b", " ".join(label.text for label in labels)):
        raise Skip("unit")
    bracketed = re.search(r"[(\[/]", heading.text) and not CITATION.search(heading.text)
    alone = [label.text for label in labels if label is not heading and not re.search(r"(?<![\d^-])\d+ ?%", label.text)]
    for text in (heading.text, *reversed(alone), *([] if bracketed and _UNIT.search(heading.text) else [caption])):
        text = re.sub(r"0\.2 ?%|(?:wt|at|vol)\.? ?%", "", text)
        # In "Hv (MPa)" the bracket has the unit.
        for found in reversed([m for m in _UNIT.finditer(text) if properties.fits(name, m["unit"])]):
            if (
                text is caption
                and len({m["unit"] for m in _UNIT.finditer(text) if properties.fits(name, m["unit"])}) > 1
            ):
                break
            power = re.sub(r"^10|[ ^]", "", found["scale"] or "")
            if not power and re.search(r"(?:[×x*] ?10|10\^)", text) and text == heading.text:
                raise Skip("unit")  # "i × 10^6 (A/cm²)" is printed for both a million and a millionth.
            return found["unit"], 10.0 ** int(power or 0)
    if name == "hardness" and "vicker" in f"{heading.text} {caption}".lower() and not bracketed:
        return "HV", 1.0
    raise Skip("unit")


def _all_predicted(caption: str) -> bool:
    return bool(PREDICTED.match(CAPTION.sub("", caption).lstrip(".:| ").removeprefix("The "))) and not re.search(
        r"(?i)exp|measured|\band\b", caption
    )


def _quoted(table: Table, labels: list[_Label], heading: _Label, mark: str, compared: bool) -> bool:
    if any(
        THIS_WORK.search(label.text) or re.fullmatch(r"(?i)present|current|here|ours?", label.text) for label in labels
    ):
        return False
    marks = re.findall(r"\*+|\^\w", " ".join([mark, *(label.text for label in labels if label is not heading)]))
    notes = [
        found[0] for sign in marks if (found := re.search(rf"(?<!\*){re.escape(sign)}(?!\*)[^*^]*", table.footnote))
    ]
    sourced = any(_SOURCE.match(label.heading) for label in labels)
    cited = CITATION.search(" ".join([mark, *notes, *(label.text for label in labels)]))
    borrowed = re.search(r"(?i)(?:taken|adapted|data|collected) from|from (?:the )?literature", table.caption)
    mixed = re.search(r"(?i)compar|\bother\b|\bpresent\b|\bthis\b|along with|together", table.caption)
    return bool(cited or sourced or (compared and not any(marks)) or (borrowed and not mixed))


def _alloy(heading: _Label, labels: list[_Label], caption: str, alloys: Alloys) -> tuple[Alloy | None, list[_Label]]:
    """The alloy if the table names it or the paper has one, and the labels that are left to tell its samples apart."""
    found: list[tuple[Alloy | None, _Label, str]] = []
    for label in [*labels, heading]:
        numbered = re.fullmatch(r"[\d.]+", label.text) and not re.search(
            r"(?i)alloy|sample|specimen|\bno\b|^$", label.heading
        )
        whole = (not numbered and alloys.labelled(label.text)) or alloys.with_amount(label.heading, label.text, caption)
        if whole:
            found.append((whole, label, ""))
        elif mentions := alloys.mentions(label.text):
            rest = label.text[: mentions[0].start] + label.text[mentions[-1].end :]
            # "CoCrNi + TiC" and "CoCrNi-2Mo" are not CoCrNi.
            altered = re.match(
                r" ?[-+/] ?[\d.]*%? ?(?:[A-Z][a-z]?\d?){1,3}$", label.text[mentions[-1].end :]
            ) and re.search("[a-z]", rest)
            found += [(None if altered else mention.alloy, label, rest) for mention in mentions]
    named = {alloy.composition.formula: alloy for alloy, _, _ in found if alloy}
    rests = {id(label): rest for _, label, rest in found}
    left = [label._replace(text=rests.get(id(label), label.text)) for label in labels]
    left = [x._replace(text=re.sub(r"(?i)\b(?:alloy|HEA|coating|sample)s?$", "", x.text).strip(" -,()+")) for x in left]
    left = [label for label in left if label.text and not (_PHASES.match(label.heading) and len(labels) > 2)]
    if len(named) == 1:
        return next(iter(named.values())), left
    titled = {m.alloy.composition.formula: m.alloy for m in alloys.mentions(caption) if m.alloy}
    open_ended = any(m.alloy is None for m in alloys.mentions(caption)) or (alloys.varied and not titled)
    alloy = next(iter(titled.values())) if len(titled) == 1 and not open_ended else alloys.only
    strange = any(
        _STRANGER.search(x.text) or element_of(x.text, any_case=False) or re.search(r"\+ ?\d*[A-Z][a-z]\b", x.text)
        for x in left
    )
    if named or (not alloy and (titled or open_ended)) or strange or any(a is None and rest for a, _, rest in found):
        raise Skip("alloy")
    return alloy, left


def _is_heading(text: str) -> bool:
    """Whether a label says what was measured, and nothing about the sample."""
    general = r"(?i)exp\w*\.?|measured|mean|average|values?|tensi\w+|compress\w+|(?:\w+ )?properties|yield|ultimate"
    unit = _UNIT.fullmatch(text.strip("()[]/ "))
    return bool(unit or THIS_WORK.search(text) or properties.named_quantities(text) or re.fullmatch(general, text))


def _is_plain(label: _Label, routes: Routes) -> bool:
    return bool(_is_heading(label.text) or TEMPERATURE.search(label.spelled) or routes.states(label.text))


def _described(
    finding: Finding, sample: list[_Label], heading: _Label, labels: list[_Label], caption: str, routes: Routes
) -> Finding:
    """Add the test conditions, the sample's own processing and its phases."""
    stated = " ".join(dict.fromkeys(label.spelled for label in labels))
    finding.conditions = properties.conditions_in(caption) | properties.conditions_in(stated)
    if mode := properties.loading(heading.text):
        finding.conditions["test_type"] = mode
    finding.phases = next((label.text for label in labels if _PHASES.match(label.heading) and len(labels) > 2), "")
    temperatures = Counter(map(properties.celsius, TEMPERATURE.finditer(HEATED.sub("", caption))))
    words = []
    for label in [heading, *sample]:
        found = TEMPERATURE.search(label.spelled)
        treated = (
            found
            and not found[4]
            and label is not heading
            and routes.treatment(label.spelled, label.heading, caption, properties.celsius(found))
        )
        if found and not treated:
            temperatures = Counter([properties.celsius(found)])
        text = treated or TEMPERATURE.sub("", label.spelled)
        if label is not heading and not _is_heading(text):
            numbered = re.fullmatch(r"[\d.]+", text) and label.heading
            words.append(f"{label.heading} {text}" if numbered else text.strip(" ,()"))
    if len(temperatures) == 1:
        finding.conditions["test_temperature"] = min(temperatures)
    finding.sample = ", ".join(filter(None, words))
    finding.processing = routes.state(finding.sample) or ("" if finding.sample else routes.sole_state(caption))
    return finding
