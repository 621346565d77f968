"""Training, predicting, evaluating and designing. The learning layers load on first use."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from alloyatlas.domain.composition import read_basis
from alloyatlas.domain.errors import InputError, ModelError
from alloyatlas.domain.formula import read_formula
from alloyatlas.domain.processing import read_route
from alloyatlas.domain.quantity import Level
from alloyatlas.kg.provenance import ModelEntry, read_models
from alloyatlas.workspace.base import Base, PathInput

if TYPE_CHECKING:
    from alloyatlas.design.calphad import Calphad
    from alloyatlas.design.run import DesignRun
    from alloyatlas.design.specification import CalphadOptions
    from alloyatlas.learning.cases import Case
    from alloyatlas.learning.comparison import Comparison
    from alloyatlas.learning.evaluation import Evaluation, Progress
    from alloyatlas.learning.explanation import Explanation
    from alloyatlas.learning.library import Library
    from alloyatlas.learning.questions import Prediction
    from alloyatlas.learning.task import Task
    from alloyatlas.learning.trained import TrainedModel
    from alloyatlas.learning.window import Window


def _write(page: PathInput, text: str) -> None:
    Path(page).parent.mkdir(parents=True, exist_ok=True)
    Path(page).write_text(text, "utf-8")


class Modelling(Base):
    def models(self) -> list[ModelEntry]:
        """Every trained model, newest first."""
        return self.store.read(read_models)

    def train(
        self,
        quantity: str,
        *,
        collection: str | None = None,
        model: str = "auto",
        seed: int = 0,
        origin: str | None = None,
    ) -> TrainedModel:
        """Fit and calibrate a model, save its bundle, and record it in the graph."""
        return self._library.train(self._task(quantity, collection, origin), model, seed)

    def predict(
        self,
        quantity: str,
        formulas: str | Sequence[str] = (),
        *,
        file: PathInput | None = None,
        collection: str | None = None,
        model: str = "auto",
        processing: str | None = None,
        settings: Mapping[str, Level] | None = None,
        basis: str | None = None,
        origin: str | None = None,
    ) -> list[Prediction]:
        """Predict for formulas, or for the rows of a table, with the latest model; one is trained if there is none.

        `settings` holds settings and test conditions. It and `processing` fill in what a table's rows leave blank.
        """
        from alloyatlas.ingest.tables.mapping import TableMapping
        from alloyatlas.ingest.tables.reader import TableReader
        from alloyatlas.learning.cases import Case
        from alloyatlas.learning.questions import answer, read_levels, require_steps

        formulas = [formulas] if isinstance(formulas, str) else formulas
        if bool(formulas) == (file is not None):
            raise InputError("Give either a formula or a table of alloys (--file).")
        task, vocabulary = self._task(quantity, collection, origin), self.vocabulary()
        route, remarks = read_route(processing or "", vocabulary.processes)
        levels = read_levels(settings or {}, vocabulary)
        if file is None:
            rows = [
                Case(read_formula(f, read_basis(basis) if basis else None).composition, route, levels) for f in formulas
            ]
        else:
            target = vocabulary.quantities[task.quantity]
            reader = TableReader(vocabulary, TableMapping.load(None, basis), collection)
            (questions, unused), rows = reader.questions(Path(file)), []
            remarks += unused
            for record, conditions in questions:
                stated = {name: v for name, v in conditions.items() if vocabulary.quantities[name].applies_to(target)}
                rows.append(
                    Case(
                        record.composition,
                        record.route or route,
                        {**levels, **dict(record.settings), **stated},
                    )
                )
        for steps in {row.route for row in rows}:
            require_steps(steps, levels, vocabulary)
        return answer(self._library, self._library.latest(task, model), rows, vocabulary, remarks)

    def explain(
        self,
        quantity: str,
        formula: str,
        *,
        collection: str | None = None,
        model: str = "auto",
        processing: str | None = None,
        settings: Mapping[str, Level] | None = None,
        basis: str | None = None,
    ) -> Explanation:
        """A prediction, with what each input adds to that for a typical training sample."""
        from alloyatlas.learning.cases import Cases
        from alloyatlas.learning.explanation import explain
        from alloyatlas.learning.questions import answer

        case, vocabulary = self._case(formula, processing, settings, basis), self.vocabulary()
        trained = self._library.latest(self._task(quantity, collection, None), model)
        (prediction,) = answer(self._library, trained, [case], vocabulary, [])
        return explain(trained, Cases.from_rows([case], vocabulary.processes), prediction)

    def window(
        self,
        quantity: str,
        formula: str,
        page: PathInput,
        *,
        x: str = "scan_speed",
        y: str = "laser_power",
        collection: str | None = None,
        model: str = "auto",
        processing: str | None = None,
        settings: Mapping[str, Level] | None = None,
        basis: str | None = None,
    ) -> Window:
        """Map one alloy's prediction and uncertainty over two settings, and write the plot to `page`."""
        from alloyatlas.learning.task import pull
        from alloyatlas.learning.window import process_window
        from alloyatlas.report.window import window_page

        case = self._case(formula, processing, settings, basis)
        trained = self._library.latest(self._task(quantity, collection, None), model)
        found = process_window(trained, self.store.read(pull, trained.task), case, x, y, self.vocabulary())
        _write(page, window_page(found))
        return found

    def evaluate(
        self,
        quantity: str,
        *,
        collection: str | None = None,
        model: str = "auto",
        protocol: str | None = None,
        folds: PathInput | None = None,
        seed: int = 0,
        origin: str | None = None,
        given: bool = False,
        progress: Progress | None = None,
    ) -> Evaluation:
        """Score a model on held-out data, under a protocol (`alloy` by default) or a file of test folds.

        With `given`, the reported intermediate quantities are inputs; without, the score is end to end.
        """
        from alloyatlas.ingest.folds import read_folds
        from alloyatlas.learning.evaluation import evaluate
        from alloyatlas.learning.library import require_seed
        from alloyatlas.learning.task import pull

        if protocol and folds:
            raise InputError("Give a protocol or a file of folds, not both.")
        splits = read_folds(Path(folds)) if folds else protocol or "alloy"
        examples = self.store.read(pull, self._task(quantity, collection, origin))
        examples = examples.with_intermediates_given() if given else examples
        return evaluate(examples, model, splits, require_seed(seed), progress)

    def compare(
        self,
        quantity: str,
        *,
        collection: str | None = None,
        models: Sequence[str] = ("gp", "forest", "auto"),
        protocols: Sequence[str] = ("alloy",),
        folds: PathInput | None = None,
        new_alloys: Sequence[str] = (),
        page: PathInput | None = None,
        seed: int = 0,
        progress: Progress | None = None,
    ) -> Comparison:
        """Score several models on the same splits. `page` gets the plots, with `new_alloys` on the map."""
        from alloyatlas.ingest.folds import read_folds
        from alloyatlas.learning.comparison import compare
        from alloyatlas.learning.library import require_seed
        from alloyatlas.learning.task import pull
        from alloyatlas.report.comparison import comparison_page

        splits = [*([read_folds(Path(folds))] if folds else []), *protocols]
        if not (splits and models):
            raise InputError("A comparison needs a model, and a protocol or a file of folds.")
        alloys = [read_formula(formula).composition for formula in new_alloys]
        examples = self.store.read(pull, self._task(quantity, collection, None))
        comparison = compare(examples, models, splits, alloys, require_seed(seed), progress)  # type: ignore[arg-type]
        if page:
            _write(page, comparison_page(comparison))
        return comparison

    def design(
        self,
        specification: PathInput | Mapping[str, Any],
        *,
        out: PathInput | None = None,
        progress: Progress | None = None,
    ) -> DesignRun:
        """Search for alloys. The run goes into the graph, and its files into the workspace and to `out`."""
        from alloyatlas.design.run import run_design
        from alloyatlas.design.specification import Specification
        from alloyatlas.report.design import write_report

        if isinstance(specification, Mapping):
            spec = Specification.from_mapping(specification)
        else:
            spec = Specification.from_file(Path(specification))
        if out:
            Path(out).mkdir(parents=True, exist_ok=True)  # Better to fail before the search than after it.
        run = run_design(spec, self._library, self._calphad(spec.calphad), progress)
        folders = [self.folder / "runs" / run.id, *([Path(out)] if out else [])]
        for folder in folders:
            write_report(run, folder)
        return replace(run, folder=folders[-1])

    @property
    def _library(self) -> Library:
        from alloyatlas.learning.library import Library

        return Library(self.store, self.folder / "models")

    def _calphad(self, options: CalphadOptions) -> Calphad:
        from alloyatlas.design.calphad import Calphad
        from alloyatlas.ingest.datasets.thermodynamics import read_database

        return Calphad(options, read_database, self.folder / "calphad")

    def _case(
        self, formula: str, processing: str | None, settings: Mapping[str, Level] | None, basis: str | None
    ) -> Case:
        from alloyatlas.learning.cases import Case
        from alloyatlas.learning.questions import read_levels, require_steps

        vocabulary = self.vocabulary()
        route, levels = read_route(processing or "", vocabulary.processes)[0], read_levels(settings or {}, vocabulary)
        require_steps(route, levels, vocabulary)
        return Case(read_formula(formula, read_basis(basis) if basis else None).composition, route, levels)

    def _task(self, quantity: str, collection: str | None, origin: str | None) -> Task:
        from alloyatlas.learning.task import Task

        found = self.vocabulary().quantities[quantity]
        if found.role != "measurement":
            raise ModelError(f"{found.name} is a {found.role}, which is an input. Name a measured quantity.")
        return Task(found.name, collection, origin)
