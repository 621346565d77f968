"""Between a design run and the lab: physics screens, the next batch, and its results."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from alloyatlas.domain.composition import read_basis
from alloyatlas.domain.errors import InputError
from alloyatlas.domain.formula import read_formula
from alloyatlas.domain.quantity import Z_SCORE
from alloyatlas.kg.provenance import add_batch, planned_candidates, read_runs
from alloyatlas.kg.records import read_records
from alloyatlas.kg.terms import read_vocabulary
from alloyatlas.workspace.base import PathInput
from alloyatlas.workspace.modelling import Modelling

if TYPE_CHECKING:
    from alloyatlas.design.batches import Result
    from alloyatlas.design.run import DesignRun


class Laboratory(Modelling):
    def run(self, run: str | None = None) -> DesignRun:
        """A design run by its id, or the latest."""
        from alloyatlas.design.run import DesignRun

        known = self.store.read(read_runs)
        if not known or run not in (None, *known):
            raise InputError(f"There is no such design run. The graph has: {', '.join(known) or 'none'}.")
        folder = self.folder / "runs" / (run or known[0])
        return DesignRun.from_dict(json.loads((folder / "run.json").read_text("utf-8")), folder)

    def next_batch(
        self, sheet: PathInput, *, run: str | None = None, size: int = 5, grams: float = 50
    ) -> dict[str, Any]:
        """Pick the next experiments from a run, mark them as under way, and write their lab sheet."""
        from alloyatlas.design.batches import lab_sheet, next_batch
        from alloyatlas.ingest.tables.writer import write_table

        sheet, found = Path(sheet), self.run(run)
        if size < 1 or not 0 < grams < math.inf:
            raise InputError("A batch needs a size of 1 or more, and a mass above zero.")
        if sheet.exists() or sheet.suffix.lower() not in (".csv", ".xlsx"):
            raise InputError(f"A lab sheet is a new .xlsx or .csv file, and {sheet} is not.")
        with self.store.writing() as session:
            vocabulary = read_vocabulary(session)
            under_way = planned_candidates(session)
            batch = next_batch(found, size, read_records(session), under_way, vocabulary)
            add_batch(session, [f"{found.id}-{rank}" for rank in batch])
            write_table(sheet, {"batch": lab_sheet(found, batch, grams, vocabulary)})
        unscaled = [name for name, unit in found.setting_units.items() if unit == Z_SCORE]
        notes = [f"The sheet leaves out the z-scored settings, which no machine can be set to: {', '.join(unscaled)}."]
        candidates = [{"id": f"{found.id}-{rank}", **candidate.as_dict()} for rank, candidate in batch.items()]
        return {"sheet": str(sheet), "candidates": candidates, "notes": notes if unscaled else []}

    def results(self, run: str | None = None) -> list[Result]:
        """Predicted against measured, for the candidates of a run whose lab sheet has been imported."""
        from alloyatlas.design.batches import compare_results

        return list(compare_results(self.run(run), self.store.read(read_records)))

    def screen(
        self,
        formula: str,
        *,
        screens: Sequence[str] = (),
        database: str = "mc_ni",
        temperature: float = 900,
        leave_out: Sequence[str] = (),
        basis: str | None = None,
    ) -> list[dict[str, Any]]:
        """CALPHAD screens of one alloy. `database` is `mc_ni`, `mc_al` or a TDB file; `temperature` is in °C."""
        from alloyatlas.design.calphad import SCREENS
        from alloyatlas.design.specification import CalphadOptions

        screens = screens or [name for name in SCREENS if name == "freezing_range" or database != "mc_al"]
        if unknown := set(screens) - SCREENS.keys():
            raise InputError(f"{min(unknown)!r} is not one of the screens: {', '.join(SCREENS)}.")
        alloy = read_formula(formula, read_basis(basis) if basis else None).composition
        calphad = self._calphad(
            CalphadOptions.from_mapping({"database": database, "temperature": temperature, "leave_out": leave_out})
        )
        return [
            {"quantity": s, "value": calphad.screen(s, alloy), "unit": SCREENS[s], "method": calphad.method(s)}
            for s in screens
        ]
