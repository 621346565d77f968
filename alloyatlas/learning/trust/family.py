"""The model of one alloy family, and the one way that every prediction takes through it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from alloyatlas.domain.notice import Notice
from alloyatlas.domain.quantity import Quantity
from alloyatlas.learning.data.cases import Cases
from alloyatlas.learning.data.examples import Examples
from alloyatlas.learning.data.flags import Flag
from alloyatlas.learning.data.states import TENSILE
from alloyatlas.learning.models.base import Estimate, Predictor
from alloyatlas.learning.models.phases import PhaseEstimate, PhaseForest
from alloyatlas.learning.trust.calibration import Intervals, widened
from alloyatlas.learning.trust.domain_check import coverage_flags, doubt_flag, skill_flags
from alloyatlas.learning.trust.lab_scatter import NORMAL_90
from alloyatlas.learning.trust.neighbourhood import Neighbourhood
from alloyatlas.learning.trust.possibility import incipient_melting_flag, molten_flag
from alloyatlas.learning.trust.predictions import Predictions
from alloyatlas.learning.trust.support import Assumption, Support, possible
from alloyatlas.learning.trust.treatments import Treatments
from alloyatlas.physics.alloys import Array

_CHUNK = 20_000


@dataclass(frozen=True)
class FamilyModel:
    family: str
    quantity: Quantity
    predictor: Predictor
    phase_forest: PhaseForest | None
    """Absent where the predictor gives phases itself, or too few records report any."""
    support: Support
    intervals: Intervals
    units: dict[str, str]
    defaults: dict[str, float]
    caveats: list[Notice]
    rows: int
    samples: list[str]
    sample_fractions: Array
    """(samples, `support.elements`)"""
    neighbourhood: Neighbourhood | None = None
    treatments: Treatments | None = None
    """Both are absent from a model of format 1."""
    literature: str = ""
    """Names the rows that the predictor was fitted to, before any lab adjusted it."""

    @classmethod
    def around(
        cls, family: str, examples: Examples, predictor: Predictor, intervals: Intervals, phases: PhaseForest | None
    ) -> FamilyModel:
        support = Support.fit(examples.cases, examples.labs)
        rows = {record.id: i for i, record in enumerate(examples.records)}
        return cls(
            family=family,
            quantity=examples.quantity,
            predictor=predictor,
            phase_forest=phases,
            support=support,
            intervals=intervals,
            units=examples.units,
            defaults=examples.defaults,
            caveats=[*examples.caveats, *predictor.caveats],
            rows=len(examples),
            samples=list(rows),
            sample_fractions=examples.cases.fractions_of(support.elements)[list(rows.values())],
            neighbourhood=Neighbourhood.fit(examples.cases, support, examples.conditions, examples.labs),
            treatments=Treatments.fit(examples.cases),
        )

    def predict(self, cases: Cases) -> Predictions:
        """Values with 90 % intervals. Outside the domain, they widen with the distance to the plain mean's."""
        # Whether it is possible.
        melting = [molten_flag(self.quantity, cases), incipient_melting_flag(cases)]
        # The question, with what it leaves out filled in.
        cases, assumptions, of_structures = self.complete(cases)
        # Its features, and the model.
        estimate = self.estimate(cases)
        # The interval, which depends on how new the alloy is.
        deviation, (distance, novelty) = estimate.deviation, self.support.locate(cases)
        half = self.intervals.half_widths(estimate, distance, novelty)
        if self.predictor.is_adjusted:  # Other labs' errors cannot vouch for less doubt than the correction has itself.
            half = np.maximum(half, NORMAL_90 * deviation)
        # The domain check.
        by_state = self.predictor.takes_state
        flags = [
            *melting,
            *coverage_flags(self.support, cases, distance, self.units, self.treatments, by_state=by_state),
            *(self.neighbourhood.flags(cases, distance) if self.neighbourhood else ()),
            *of_structures,
            *skill_flags(self.intervals, novelty),
            doubt_flag(self.intervals, deviation),
            *self._remarks(cases, assumptions),
        ]
        outside = np.minimum(sum(flag.excess for flag in flags if flag.leaves_domain), 1)
        half += outside * np.maximum(widened(self.intervals.naive_half_width, deviation) - half, 0)
        # The answer, in the quantity's own unit.
        ends = self.intervals.ends(estimate.mean, half)
        if self.quantity.log_scale:
            ends = np.exp(np.clip(ends, -200, 200))
        value, lower, upper = np.clip(ends, self.quantity.minimum, self.quantity.maximum)
        data, model = np.sqrt(estimate.data_variance), np.sqrt(estimate.model_variance)
        return Predictions(value, lower, upper, (ends[2] - ends[1]) / 2, data, model, flags, assumptions)

    def complete(self, cases: Cases) -> tuple[Cases, list[Assumption], list[Flag]]:
        """The cases with all that they leave out filled in; what was assumed; and what to say of their structures."""
        cases, of_structures = self.predictor.complete(cases)
        defaulted = [Assumption(n, v, np.flatnonzero(np.isnan(cases.number(n)))) for n, v in self.defaults.items()]
        if self.quantity.name in TENSILE and "test_type" in self.support.words:
            defaulted.append(Assumption("test_type", "tension", np.flatnonzero(cases.word("test_type") == "")))
            cases = cases.with_word("test_type", "tension")
        numbers = {name: np.nan_to_num(cases.number(name), nan=value) for name, value in self.defaults.items()}
        cases, usual = self.support.complete(replace(cases, numbers=cases.numbers | numbers))
        return cases, [*usual, *reversed(defaulted)], of_structures

    def estimate(self, complete: Cases) -> Estimate:
        parts = [self.predictor.predict(complete.take(slice(i, i + _CHUNK))) for i in range(0, len(complete), _CHUNK)]
        return possible(Estimate(*np.concatenate(parts, axis=1)), self.quantity)

    def phases(self, cases: Cases) -> PhaseEstimate | None:
        cases = self.complete(cases)[0]
        return self.phase_forest.predict(cases) if self.phase_forest else self.predictor.phases(cases)

    def _remarks(self, cases: Cases, assumptions: Sequence[Assumption]) -> Iterator[Flag]:
        count = len(cases)
        if self.support.usual_route:
            text = "No processing was given, so the prediction is for an unstated route, as many training rows have."
            routeless = np.array([not route for route in cases.routes])[cases.route_of]
            yield Flag.remark(routeless, Notice("assumed", text, severity="note", about="processing"))
        for name, level, rows in assumptions:
            if len(rows) and name in ("test_type", "test_temperature") and self.quantity.name in TENSILE:
                meant = f"in {level}" if name == "test_type" else f"at {level:g} °C"
                notice = Notice(
                    "assumed", f"No {name} was given, so this is for a test {meant}.", severity="note", about=name
                )
                yield Flag.remark(np.bincount(rows, minlength=len(cases)), notice)
            elif len(rows) and name not in self.defaults and (name == "processing" or self.support.varies(name)):
                shown = repr(level) if isinstance(level, str) else f"{level:.4g} {self.units.get(name, '')}".strip()
                text = f"No {name} was given, so the prediction is for {shown}, the usual in the training data."
                yield Flag.remark(
                    np.bincount(rows, minlength=count), Notice("assumed", text, severity="note", about=name)
                )
        for caveat in self.caveats:
            yield Flag.remark(np.ones(count), caveat)
