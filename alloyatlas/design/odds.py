"""The chance that one alloy tests higher than another, when one lab makes and tests both."""

from __future__ import annotations

import math
from statistics import NormalDist
from typing import Protocol

from alloyatlas.domain.composition import Composition
from alloyatlas.domain.vocabulary import Glossary, Term
from alloyatlas.learning.data.cases import Case, Cases
from alloyatlas.learning.data.task import NEW_LAB
from alloyatlas.learning.trust.lab_scatter import NORMAL_90
from alloyatlas.learning.trust.trained import TrainedModel


class Interval(Protocol):
    @property
    def value(self) -> float: ...
    @property
    def lower(self) -> float: ...
    @property
    def upper(self) -> float: ...


def family_of(model: TrainedModel, alloy: Composition) -> str:
    """The part of a model that answers for an alloy."""
    ((part, _, _),) = model.route(Cases.from_rows([Case(alloy, (), {})], Glossary[Term]("process", [])))
    return part.family


def shared_share(model: TrainedModel, family: str) -> float:
    """The share of error variance that two alloys of a family have in common, as measured on held-out pairs."""
    scores = model.calibrations[family].scores if family in model.calibrations else {}
    # A known lab's offset is already out of the interval, as it is for held-out alloys of labs that were trained on.
    protocol = "source" if "source" in scores and model.lab == NEW_LAB else "alloy"
    return float(scores.get(protocol, {}).get("shared", 0))


def chance_higher(first: Interval, second: Interval, *, shared: float, log_scale: bool) -> float:
    """With normal errors on the modelling scale. Values without an interval compare exactly."""
    scaled = math.log if log_scale else float

    def deviation(each: Interval) -> float:
        # A physical limit may have cut one side short.
        return max(scaled(each.upper) - scaled(each.value), scaled(each.value) - scaled(each.lower)) / NORMAL_90

    gap, a, b = scaled(first.value) - scaled(second.value), deviation(first), deviation(second)
    spread = math.sqrt(a**2 + b**2 - 2 * shared * a * b)
    if not spread:
        return float(gap > 1e-9 * abs(second.value))
    return NormalDist().cdf(gap / spread)
