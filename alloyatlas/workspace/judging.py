"""Judging answers: how far to trust one, whether two differ, and what can be asked without training."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Unpack

from alloyatlas.domain.errors import InputError
from alloyatlas.domain.formula import read_formula
from alloyatlas.domain.quantity import Level
from alloyatlas.workspace.asking import Options
from alloyatlas.workspace.datasheets import Datasheets
from alloyatlas.workspace.modelling import task_of
from alloyatlas.workspace.naming import stored_alloy

if TYPE_CHECKING:
    from alloyatlas.design.datasheet.estimates import Estimate
    from alloyatlas.design.datasheet.parts import Difference, Property
    from alloyatlas.learning.serving.answers import Prediction
    from alloyatlas.learning.trust.verdict import Verdict


class Judging(Datasheets):
    def verdict(self, answer: Prediction | Property, formula: str | None = None) -> Verdict:
        """How far to trust a prediction. A datasheet's property needs that sheet's `formula`."""
        from alloyatlas.design.odds import family_of
        from alloyatlas.learning.trust.verdict import judge

        if not answer.model:
            return judge(answer, None)
        model, alloy = self.model(answer.model), stored_alloy(formula or getattr(answer, "formula", ""))
        return judge(answer, model, family_of(model, alloy))

    def verdicts(self, answers: Sequence[Prediction]) -> list[Verdict]:
        """For the answers to one question, which all come from one model."""
        from alloyatlas.learning.data.cases import Case, Cases
        from alloyatlas.learning.trust.verdict import judge

        if not answers or not answers[0].model:
            return [judge(answer, None) for answer in answers]
        model, alloys = self.model(answers[0].model), [Case(stored_alloy(a.formula), (), {}) for a in answers]
        parts = model.route(Cases.from_rows(alloys, self.vocabulary().processes))
        families = {row: part.family for part, rows, _ in parts for row in rows.tolist()}
        return [judge(answer, model, families[row]) for row, answer in enumerate(answers)]

    def difference(self, first: Prediction, second: Prediction) -> Difference:
        """One answer of a model less another, with the chance that it tests higher when one lab tests both."""
        from alloyatlas.design.datasheet import estimates
        from alloyatlas.design.datasheet.parts import Property
        from alloyatlas.design.odds import family_of

        if first.model != second.model or not first.model:
            raise InputError("Only two predictions of one model can be compared.")
        model = self.model(first.model)

        def estimate(p: Prediction) -> Estimate:
            numbers = p.value, p.lower, p.upper
            shown = Property(model.quantity.name, *numbers, p.unit, "predicted", source="", in_domain=p.in_domain)
            return estimates.Estimate(shown, model, family_of(model, stored_alloy(p.formula)), None)

        return estimates.predicted_difference(estimate(first), estimate(second))

    def known_routes(self, quantity: str, formula: str, **options: Unpack[Options]) -> list[str]:
        """Routes to offer for an alloy: the usual one and its neighbours', if they raise no warning of their own."""
        (plain,) = self.predict(quantity, formula, **options | {"processing": None})
        routes = [str(plain.assumed.get("processing", "")), *(near.processing for near in plain.nearest)]
        anyway, found = {notice.code for notice in plain.notices}, []
        for route in dict.fromkeys(filter(None, routes)) if plain.in_domain else ():
            with suppress(InputError):
                (answer,) = self.predict(quantity, formula, **options | {"processing": route})
                if answer.in_domain and all(n.severity == "note" or n.code in anyway for n in answer.notices):
                    found.append(route)
        return found

    def datasheet_models(
        self,
        formula: str,
        *,
        settings: Mapping[str, Level] | None = None,
        collection: str | Sequence[str] | None = None,
        lab: str | None = None,
        basis: str | None = None,
    ) -> tuple[list[str], list[str]]:
        """Of the quantities that this alloy's datasheet predicts: those with a model, and those without."""
        from alloyatlas.design.datasheet.estimates import is_property
        from alloyatlas.design.datasheet.evidence import gather

        collections, vocabulary = self._named(collection), self.vocabulary()
        held = self._learnable(collections)
        near = self._remembered(gather, read_formula(formula, basis), tuple(collections))
        ready: list[str] = []
        lacking: list[str] = []
        for name in (q.name for q in vocabulary.quantities if is_property(q, settings or {})):
            if name in held and name in near.quantities:
                task = task_of(vocabulary, name, held[name] if collections else None, lab=lab)
                (ready if self._library.find(task, "auto") else lacking).append(name)
        return ready, lacking
