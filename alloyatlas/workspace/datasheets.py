"""All that the atlas can say of one alloy."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from alloyatlas.domain.errors import AtlasError, InputError
from alloyatlas.domain.formula import read_formula
from alloyatlas.domain.quantity import Level
from alloyatlas.domain.text import did_you_mean
from alloyatlas.kg.search import holdings
from alloyatlas.workspace.asking import Asking
from alloyatlas.workspace.base import PathInput, distributed, write_page
from alloyatlas.workspace.thermodynamics import Calculating

if TYPE_CHECKING:
    from alloyatlas.design.calphad.summary import Effort
    from alloyatlas.design.datasheet.sheet import Datasheet, Subject
    from alloyatlas.learning.cluster import Progress
    from alloyatlas.learning.serving.answers import Prediction
    from alloyatlas.learning.trust.trained import TrainedModel

Calculation = Literal["all", "equilibrium", "cached", "none"]
"""How much of a datasheet's thermodynamics is calculated. `equilibrium` is all but the Scheil curve."""


def credits_for(collections: set[str]) -> list[str]:
    """A line for each of these that is a published data set."""
    from alloyatlas.ingest.datasets import DATASETS

    return [f"{d.name}: {d.credit}. Licence: {d.licence}." for d in DATASETS if d.name in collections]


def require_html(page: PathInput | None) -> None:
    """A page written under another name would open nowhere, and could replace a user's table."""
    if page and Path(page).suffix.lower() not in (".html", ".htm"):
        raise InputError(
            f"The page is HTML, so its name must end in .html, and {page} does not. A browser prints it to PDF."
        )


def _write(sheet: Datasheet, page: PathInput | None) -> None:
    if page:
        from alloyatlas.report.datasheet import datasheet_page

        write_page(page, datasheet_page(sheet))


class Datasheets(Asking, Calculating):
    @distributed
    def datasheet(
        self,
        formula: str,
        page: PathInput | None = None,
        *,
        processing: str | None = None,
        settings: Mapping[str, Level] | None = None,
        against: str | None = None,
        against_processing: str | None = None,
        quantities: Sequence[str] = (),
        collection: str | Sequence[str] | None = None,
        model: str | None = None,
        lab: str | None = None,
        basis: str | None = None,
        thermodynamics: Calculation | None = None,
        leave_out: Sequence[str] = (),
        progress: Progress | None = None,
        training: Callable[[str], None] | None = None,
        ready: Callable[[Datasheet], None] | None = None,
    ) -> Datasheet:
        """Measured, predicted and computed properties, by the models that `predict` uses. `page` gets them as HTML.

        The alloy to set it `against` has `against_processing`, or else its own temper, or else the same route.
        `quantities` limits what is predicted, and so which models are trained. `training` is told each quantity whose
        model is about to be.

        `thermodynamics` is by default `all` for a page, and otherwise `equilibrium`. It comes last: the page is first
        written without it, and `ready` is given that sheet.
        """
        from alloyatlas.design.datasheet.estimates import is_property
        from alloyatlas.design.datasheet.evidence import gather
        from alloyatlas.design.datasheet.sheet import Subject, compile_datasheet
        from alloyatlas.learning.data.labs import read_lab
        from alloyatlas.learning.data.task import Task
        from alloyatlas.learning.models import DEFAULT, preset
        from alloyatlas.learning.serving.questions import Question
        from alloyatlas.physics.rules import find_rule

        require_html(page)
        if thermodynamics not in (None, *get_args(Calculation)):
            raise InputError(f"The thermodynamics can be: {', '.join(get_args(Calculation))}.")
        if model:
            preset(model)  # A kind, since one model's id cannot serve every quantity.
        vocabulary, collections = self.vocabulary(), self._named(collection)
        held = self._learnable(collections)

        def subject(name: str, route: str | None) -> Subject:
            question = Question.read(
                Task(""), None, vocabulary, processing=route or "", settings=settings or {}, basis=basis
            )
            case, reading = question.case(name), read_formula(name, basis)
            question.require_steps(case.route)

            def ask(quantity: str, levels: Mapping[str, Level]) -> tuple[Prediction, TrainedModel]:
                among = held[quantity] if collections else None
                if training and not self._library.find(Task.of(quantity, among, lab=read_lab(lab)), model or DEFAULT):
                    training(quantity)
                (answer,) = self.predict(
                    quantity,
                    name,
                    collection=among,
                    model=model,
                    lab=lab,
                    processing=route,
                    settings=levels,
                    basis=basis,
                )
                return answer, self.model(answer.model)

            case = case._replace(notices=(*question.notices, *case.notices))
            return Subject(name, reading, case, self._remembered(gather, reading, tuple(collections)), ask)

        if against_processing and not against:
            raise InputError("There is a route for an alloy to compare with, but no such alloy is named.")
        first, second = subject(formula, processing), None
        if against:
            tempered = read_formula(against, basis).processing
            second = subject(against, against_processing or (None if tempered else processing))
        wanted = [vocabulary.quantities[name] for name in quantities if not find_rule(name)]
        if lacking := [q.name for q in wanted if q.name not in held]:
            raise InputError(f"There are too few measured values of {', '.join(lacking)} to learn from.")
        if not quantities:
            wanted = [q for q in vocabulary.quantities if q.name in held and is_property(q, first.case.levels)]
        sheet = compile_datasheet(first, second, wanted, vocabulary, progress)
        used = {name for each in sheet.properties if each.model for name in first.evidence.quantities[each.quantity]}
        used |= {r.collection for each in filter(None, [first, second]) for r in each.evidence.own}
        sheet = replace(sheet, credits=credits_for(used))
        _write(sheet, page)
        if ready:
            ready(sheet)
        if thermodynamics != "none":
            sheet = self._calculated(sheet, thermodynamics or ("all" if page else "equilibrium"), leave_out, progress)
            _write(sheet, page)
        return sheet

    def _calculated(
        self, sheet: Datasheet, effort: Effort, leave_out: Sequence[str], progress: Progress | None
    ) -> Datasheet:
        """With the thermodynamics of each alloy, or a notice of why it has none."""
        from alloyatlas.design.datasheet.calculated import NOT_CALCULATED, with_thermodynamics, without_thermodynamics
        from alloyatlas.design.wording import database_credits

        self.calphad_refusal(sheet.composition, leave_out=leave_out)  # Raises if `leave_out` names no element.
        done = []
        for each in sheet.alloys:
            try:
                found = self.thermodynamics(each.composition, leave_out=leave_out, effort=effort, progress=progress)
                done.append(with_thermodynamics(each, found))
            except AtlasError as error:
                done.append(without_thermodynamics(each, error))
        first, *others = done
        refusals = [notice for other in others for notice in other.notices if notice.code == NOT_CALCULATED]
        credits = [*first.credits, *database_credits(p.database for each in done for p in each.properties)]
        return replace(first, against=next(iter(others), None), notices=[*first.notices, *refusals], credits=credits)

    def _named(self, collection: str | Sequence[str] | None) -> list[str]:
        names = [collection] if isinstance(collection, str) else list(collection or ())
        for name in names:
            if name not in (known := self.collections()):
                raise InputError(f"There is no collection {name!r}.{did_you_mean(name, known)}")
        return names

    def _learnable(self, collections: Sequence[str]) -> dict[str, list[str]]:
        """For each quantity with enough measured values for a model, the collections that hold them."""
        from alloyatlas.learning.data.examples import MIN_ROWS

        counts, holders = Counter[str](), defaultdict(list)
        for each in self.store.read(holdings):
            if each.origin == "measured" and (not collections or each.collection in collections):
                counts[each.quantity] += each.values
                holders[each.quantity].append(each.collection)
        return {name: holders[name] for name, count in counts.items() if count >= MIN_ROWS}
