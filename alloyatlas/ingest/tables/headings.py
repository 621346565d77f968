"""Reading one column heading: `Al (at%)`, `YS at 800 °C [MPa]`, `hardness_HV0.5`, `Ecorr (mV vs SCE)`."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cache

import periodictable

from alloyatlas.domain.composition import ALLOYABLE, ATOMIC_MASS, BASIS_PATTERN, Basis, stated_basis
from alloyatlas.domain.quantity import Level
from alloyatlas.domain.record import Origin
from alloyatlas.domain.text import key, tidy
from alloyatlas.domain.units import convert, is_plain_unit, is_unit
from alloyatlas.domain.vocabulary import Vocabulary

FIELDS = {
    "formula": "formula, chemical formula, composition, nominal composition, alloy composition, alloy, alloy name, "
    "material, grade, name, sample name, 成分, 合金",
    "id": "id, sample id, external id, specimen id, record id, alloy id, sample, specimen, no, sample no, "
    "sample number",
    "processing": "processing, process, processing route, processing method, route, heat treatment, "
    "condition, treatment, fabrication, synthesis, 工艺",
    "phases": "phases, phase, structure, crystal structure, microstructure, 相",
    "doi": "doi, dois, source doi, reference doi, paper doi",
    "reference": "source, reference, ref, citation, url",
    "notes": "notes, note, comment, comments, remark, remarks, evidence",
    "collection": "collection",
    "origin": "origin",
    "basis": "basis, composition basis",
    "balance": "balance, balance element",
    "composition_kind": "composition kind",
    "composition_as_written": "composition as written",
}
"""Headings of the columns that are not quantities. Of several formula columns, the earliest here gives the alloy."""

_FIELD_OF = {key(word): (name, rank) for name, words in FIELDS.items() for rank, word in enumerate(words.split(", "))}
_BRACKETS = re.compile(r"[(\[]((?:[^()\[\]]|\([^()]*\))*)[)\]]")
_VICKERS = re.compile(r"(?<![a-z])HV ?(\d+(?:[.,]\d+)?)\b", re.IGNORECASE)
_REFERENCE = re.compile(r"[ ,_]*(?:vs\.?|versus) ?_?([\w/]+)|(?<=V)[ _]?(SCE|SHE)\b", re.IGNORECASE)
_AT = r"(?:\bat |@ ?)?"
_TEMPERATURE = re.compile(rf"{_AT}(?:(?<![\w.])(-?\d{{1,4}}) ?(°? ?C|K)\b|\b(?:RT|room temperature)\b)", re.IGNORECASE)
_LOAD = re.compile(rf"{_AT}(?<![\w.])(\d+(?:\.\d+)?) ?(kgf|gf|kg|g|N)\b(?!/)", re.IGNORECASE)
_MODE = re.compile(r"(?:\bin )?\b(?:(tensile|tension)|compressi(?:ve|on))\b", re.IGNORECASE)
_ORIGIN = re.compile(
    r"\b(?:(calculated|calc|computed|simulated)|measured|experimental|exp|mean|average|avg)\b\.?", re.I
)
_SPREAD = re.compile(r"\b(?:sd|std(?:\.? ?dev)?|stdev|standard deviation|err|error|uncertainty)\b\.?|±|\+/-", re.I)
_SHORT_BASIS = re.compile(r"[ _(\[]+(at|wt)[)\]]?$", re.IGNORECASE)


@dataclass
class Heading:
    name: str
    unit: str | None = None
    conditions: dict[str, Level] = field(default_factory=dict)
    origin: Origin | None = None
    spread: bool = False
    """Whether the column is the uncertainty of another."""


@cache
def _element_names() -> dict[str, str]:
    names = {element.name: element.symbol for element in periodictable.elements if element.symbol in ALLOYABLE}
    return names | {"aluminium": "Al", "sulphur": "S"}


def _without_basis(text: str) -> str:
    plain = re.sub(r"_(?=(?:at|wt)_?(?:pct|percent|%))|(?<=[A-Z])(?=at%|wt%)", " ", tidy(text))
    return _SHORT_BASIS.sub("", BASIS_PATTERN.sub("", plain))


def basis_in(text: str) -> Basis | None:
    short = _SHORT_BASIS.search(text)
    return stated_basis(f"{short[1]}%" if short else tidy(text))


def field_of(text: str) -> tuple[str, int] | None:
    """The field that a heading names, with the heading's rank among that field's."""
    return _FIELD_OF.get(key(_without_basis(text))) or (("id", 99) if text == "#" else None)


def element_of(text: str, *, any_case: bool) -> str | None:
    """The element whose amount a heading names. `P (W)` and `Tm (K)` name none."""
    bare = re.sub(
        r"\b(?:w?ppm|content|composition)\b|[%()\[\],/_.]", " ", _without_basis(text), flags=re.IGNORECASE
    ).strip()
    symbol = bare.title() if any_case else bare
    return symbol if symbol in (ATOMIC_MASS if basis_in(text) else ALLOYABLE) else _element_names().get(bare.lower())


def is_unit_cell(text: str) -> bool:
    """Whether a cell of a second header row only gives a unit or a basis."""
    inner = _REFERENCE.sub("", _VICKERS.sub("HV", tidy(text))).strip()
    bracketed = _BRACKETS.fullmatch(inner)
    inner = bracketed[1] if bracketed else inner
    return inner == "-" or not _without_basis(inner).strip() or (is_unit if bracketed else is_plain_unit)(inner)


def read_heading(written: str, vocabulary: Vocabulary) -> Heading:
    """Take out the unit, the test conditions and such words as "calculated"; the rest is the name."""
    heading = Heading(tidy(written))
    if vocabulary.quantities.find(heading.name) and "%" not in heading.name[-2:]:
        return heading
    text = heading.name
    if vickers := _VICKERS.search(text):
        # Japanese and older papers write the load in grams: HV300.
        load = float(vickers[1].replace(",", "."))
        text = _VICKERS.sub("HV", text)
        if load < 50:
            heading.conditions["load"] = load
        elif load > 100:
            heading.conditions["load"] = load / 1000
    if reference := _REFERENCE.search(text):
        electrode = vocabulary.quantities["reference_electrode"].read_level(reference[1] or reference[2])
        heading.conditions["reference_electrode"], text = electrode or reference[0], _REFERENCE.sub("", text)
    text = _take_unit(heading, text, vocabulary)
    if not vocabulary.quantities.find(text):
        text = take_qualifiers(heading, text.replace("_", " "), vocabulary)
    if heading.unit is None:
        text = _take_unit(heading, text, vocabulary)
    heading.name = tidy(re.sub(r"[(\[][ ,;]*[)\]]", "", text)).strip(" ,;:/-")
    if not heading.name and heading.unit and heading.unit.upper()[:2] in ("HV", "HR", "HB"):
        heading.name = "hardness"
    return heading


def take_qualifiers(heading: Heading, text: str, vocabulary: Vocabulary) -> str:
    """Move what `text` says of conditions, origin and spread into the heading, and return the rest."""
    if found := _TEMPERATURE.search(text):
        heading.conditions.setdefault(
            "test_temperature", convert(float(found[1]), found[2], "°C") if found[1] else 25.0
        )
        text = _TEMPERATURE.sub("", text)
    if found := _LOAD.search(text):
        unit = found[2].lower()
        heading.conditions.setdefault(
            "load", convert(float(found[1]), "N" if unit == "n" else unit.rstrip("f") + "f", "kgf")
        )
        text = _LOAD.sub("", text)
    if found := _ORIGIN.search(text):
        heading.origin, text = "computed" if found[1] else heading.origin, _ORIGIN.sub("", text)
    if _SPREAD.search(text):
        heading.spread, text = True, _SPREAD.sub("", text)
    if found := _MODE.search(text):
        heading.conditions.setdefault("test_type", "tension" if found[1] else "compression")
        rest = _MODE.sub("", text)
        text = "ultimate strength" if key(rest) in ("strength", "ultimatestrength") else rest
    return text


def _take_unit(heading: Heading, text: str, vocabulary: Vocabulary) -> str:
    for bracket in reversed(list(_BRACKETS.finditer(text))):
        inside, before = bracket[1].strip(), text[: bracket.start()]
        unit, comma, rest = inside.partition(", ")  # (MPa, 800 °C)
        if not before.endswith("/") and (inside in ("-", "text") or is_unit(unit)) and not _SPREAD.fullmatch(unit):
            heading.unit = "" if inside == "-" else unit
            return f"{before}{f'({rest})' if comma else ''}{text[bracket.end() :]}".strip()
    if text.upper() in ("HV", "HRC", "HRB", "HB"):
        heading.unit = text.upper()
        return ""
    # With no brackets: "hardness, HV", "YS / MPa", "icorr_uA_cm2".
    for cut in re.finditer(r" ?[,/] ?|[ _](?:in )?", text):
        name, tail = text[: cut.start()], text[cut.end() :]
        unit = re.sub(r"^(?:pct|percent)$", "%", tail).replace("_per_", "/").replace("_", "/")
        if is_plain_unit(unit) and (len(unit) > 1 or unit == "%" or cut[0] != " " or vocabulary.quantities.find(name)):
            heading.unit = unit
            return name
    return text
