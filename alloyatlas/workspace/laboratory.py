"""From a design run to the lab and back: the next batch, its sheet, and its results."""

from __future__ import annotations

import json
import math
from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from alloyatlas.domain.errors import InputError
from alloyatlas.domain.files import replacing
from alloyatlas.domain.frames import Listing
from alloyatlas.kg.files import fetch, stored_paths
from alloyatlas.kg.provenance import add_batch, models_used, planned_candidates
from alloyatlas.kg.search import lab_results
from alloyatlas.kg.store import Session
from alloyatlas.workspace.base import PathInput, distributed, published_collections
from alloyatlas.workspace.designing import Designing
from alloyatlas.workspace.storing import OWN_COLLECTION

if TYPE_CHECKING:
    from alloyatlas.design.results import DesignRun
    from alloyatlas.design.scoring import Result


def _sheets(session: Session, run: str) -> list[str]:
    return [path for path in stored_paths(session, f"runs/{run}/batch-") if path.endswith(".xlsx")]


class Laboratory(Designing):
    @distributed
    def next_batch(
        self,
        sheet: PathInput | None = None,
        *,
        run: str | None = None,
        size: int = 5,
        grams: float = 50,
        among: Collection[int] = (),
        collection: str | None = None,
    ) -> dict[str, Any]:
        """Pick the next experiments from a run, mark them as under way, and write their lab sheet.

        A model that is older than the results is fitted again first. `among` limits the choice to the candidates of
        these ranks. `collection` is where the results will go. The graph keeps a copy of the sheet,
        whose last row is the incumbent, if the run has one.
        """
        from alloyatlas.design.batches import next_batch, records_near
        from alloyatlas.design.run import as_node
        from alloyatlas.design.scoring import brought_up_to_date
        from alloyatlas.design.sheets import lab_sheet, reference_id
        from alloyatlas.design.tables import alloy_name
        from alloyatlas.ingest.tables.writer import write_table

        self._require_curator()
        if size < 1 or not 0 < grams < math.inf:
            raise InputError("A batch needs a size of 1 or more, and a mass above zero.")
        if sheet and (Path(sheet).exists() or Path(sheet).suffix.lower() not in (".csv", ".xlsx")):
            raise InputError(f"A lab sheet is a new .xlsx or .csv file, and {sheet} is not.")
        if collection in published_collections():
            raise InputError(f"{collection} is a published data set. Name a collection of your own for the results.")
        found, vocabulary = self._run_with_models(run), self.vocabulary()
        collection = collection or self._own_collection(found)
        found, notices = brought_up_to_date(found, self.store.read(lab_results), self._library, vocabulary)
        # The drafts take their names only once the batch is stored.
        with ExitStack() as drafts, self.store.writing() as session:
            measured = records_near(session, [candidate.composition for candidate in found.candidates])
            batch, shortfall = next_batch(found, size, measured, planned_candidates(session), vocabulary, among)
            number = len(_sheets(session, found.id)) + 1
            picked = {f"{found.id}-{rank}": candidate for rank, candidate in batch.items()}
            in_use = {reference_id(found, number): found.incumbent} if found.incumbent else {}
            rows, left_off = lab_sheet(found, picked | in_use, grams, collection, vocabulary)
            kept = f"runs/{found.id}/batch-{number:03}"
            sheet = Path(sheet or self.folder / f"{kept}.xlsx")
            for file in dict.fromkeys([sheet, self.folder / f"{kept}.xlsx"]):
                write_table(draft := drafts.enter_context(replacing(file)), {"batch": rows})
            saved = [{"id": key, **alloy.as_dict()} for key, alloy in (picked | in_use).items()]
            files = {f"{kept}.xlsx": draft.read_bytes(), f"{kept}.json": json.dumps(saved).encode()}
            add_batch(session, list(picked), files, {key: as_node(alloy) for key, alloy in in_use.items()})
        names = [alloy_name(found, alloy) for alloy in (picked | in_use).values()]
        named = [each | {"name": name} for each, name in zip(saved, names, strict=True)]
        return {
            "sheet": str(sheet),
            "collection": collection,
            "basis": found.specification.composition.basis,
            "candidates": named[: len(picked)],
            "incumbent": named[-1] if in_use else None,
            "notes": list(map(str, [*notices, *shortfall, *left_off])),
        }

    def lab_sheets(self, run: str) -> list[Path]:
        """The sheets of a run's batches, oldest first."""
        if not run.isalnum() or not fetch(self.store, self.folder / "runs" / run):
            return []
        return [self.folder / path for path in self.store.read(_sheets, run)]

    def results(self, run: str | None = None) -> Listing[Result]:
        """Predicted against measured, for the candidates of a run whose lab sheet has been imported.

        The models are those behind the sheet, so none has seen the result. They predict for what was really made.
        """
        from alloyatlas.design.results import Candidate
        from alloyatlas.design.scoring import compare_results

        found = self._run_with_models(run)
        candidates = {f"{found.id}-{rank}": candidate for rank, candidate in enumerate(found.candidates, 1)}
        for file in sorted((self.folder / "runs" / found.id).glob("batch-*.json")):
            candidates |= {saved["id"]: Candidate.from_dict(saved) for saved in json.loads(file.read_bytes())}
        records = self.store.read(lab_results, list(candidates))
        basis = found.specification.composition.basis
        return Listing(compare_results(candidates, records, basis, self._library, self.vocabulary()))

    def _run_with_models(self, run: str | None) -> DesignRun:
        """In format 1 a figure named its model only in its description."""
        found = self.run(run)
        used = self.store.read(models_used, found.id)
        for figures in (candidate.predictions for candidate in found.candidates):
            for name, figure in figures.items():
                if figure.quantity and not figure.model:
                    figures[name] = replace(figure, model=next(model for model in used if model in figure.method))
        return found

    def _own_collection(self, run: DesignRun) -> str:
        """Where the run's results have gone so far, else the one collection of the user's that it learned from."""
        ids = [f"{run.id}-{rank}" for rank in range(1, len(run.candidates) + 1)]
        learned = [self.model(model).task.collections for model in self.store.read(models_used, run.id)]
        for names in ({r.collection for r in self.store.read(lab_results, ids)}, set().union(*learned)):
            if len(own := [name for name in names if name not in published_collections()]) == 1:
                return own[0]
        return OWN_COLLECTION
