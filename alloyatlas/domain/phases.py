"""Reading a set of phases: `FCC+BCC`, `A1; B2`, `FCC (70%) + σ`."""

import re
from typing import NamedTuple

from alloyatlas.domain.errors import InputError
from alloyatlas.domain.text import is_blank, key, tidy
from alloyatlas.domain.vocabulary import Glossary, Term

MAX_LENGTH = 1000

_SEPARATOR = re.compile(r"(?:[+;/&|、]|(?<!\d),|,(?!\d)|(?<=[A-Za-z]\d),|\band\b)(?![^(]*\))", re.IGNORECASE)
_SHARE = re.compile(r"\(? ?(?<![\w.,])(\d{1,3}(?:[.,]\d+)?) ?(?:vol\.? ?)?% ?\)?")


class PhaseShare(NamedTuple):
    phase: str
    fraction: float | None = None
    """From 0 to 1."""


def read_phases(written: str, phases: Glossary[Term]) -> tuple[tuple[PhaseShare, ...], list[str]]:
    """The distinct phases in alphabetical order, and a remark on each unknown one, which is kept as written."""
    if len(written) > MAX_LENGTH:
        raise InputError(f"Phases may have {MAX_LENGTH} characters; this has {len(written)}.")
    found: dict[str, float | None] = {}
    remarks = []
    for part in [] if is_blank(written) else _SEPARATOR.split(tidy(written)):
        share = _SHARE.search(part)
        text = _SHARE.sub(" ", part).strip()
        if is_blank(text) or not key(text):
            continue
        term = _find(text, phases)
        if term is None:
            remarks.append(f"The phase {text!r} is not in the vocabulary.{phases.suggest(text)}")
        name = term.name if term else text
        fraction = float(share[1].replace(",", ".")) / 100 if share else None
        if fraction is not None and fraction > 1:
            raise InputError(f"The share of {name} is {100 * fraction:g} %, which is more than the whole.")
        found[name] = found.get(name) if fraction is None else fraction + (found.get(name) or 0)
    return tuple(PhaseShare(*item) for item in sorted(found.items())), remarks


def _find(text: str, phases: Glossary[Term]) -> Term | None:
    # FCC(Cu), FCC1, FCC2 and "sigma phase" are FCC and sigma; in "BCC (B2)" the bracket is the more exact.
    bare = re.sub(r"\([^()]*\)|\bphases?\b|(?<=[BFbf][Cc]{2})[ #_-]?\d$", "", text, flags=re.IGNORECASE)
    if term := phases.find(text):
        return term
    outer = phases.find(bare)
    inner = phases.find(bracket[1]) if (bracket := re.search(r"\(([^()]*)\)", text)) else None
    return inner if inner and outer and inner.family and inner.family != "solid solution" else outer
