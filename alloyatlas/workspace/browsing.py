"""Overviews to browse: the alloys' names, an alloy's records, the runs, and the user's own lab."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any

from alloyatlas.domain.formula import read_formula
from alloyatlas.domain.frames import Listing
from alloyatlas.domain.record import Record
from alloyatlas.domain.repeats import SAME_ALLOY
from alloyatlas.domain.text import label
from alloyatlas.kg import overview, search
from alloyatlas.kg.provenance import read_runs
from alloyatlas.workspace.base import published_collections
from alloyatlas.workspace.designing import Designing
from alloyatlas.workspace.naming import Names

_MOST_TWINS = 1000


@dataclass(frozen=True)
class RunSummary:
    id: str
    at: str
    title: str
    candidates: int
    """0 where no alloy met every limit."""

    @property
    def label(self) -> str:
        return f"Run {self.id}: {self.title}"


@dataclass(frozen=True)
class Experiment:
    """A candidate that has been put on a lab sheet."""

    id: str
    run: str
    formula: str
    processing: str
    planned: str
    measured: bool


def design_title(specification: dict[str, Any]) -> str:
    """`Fe-Cr-Ni for high pitting potential, low cost`"""
    rules = specification["composition"]
    elements = dict.fromkeys(filter(None, [rules.get("balance"), *rules["elements"]]))
    goals = [
        f"{'high' if goal['goal'] == 'max' else 'low'} {label(goal['quantity']).lower()}"
        for goal in specification["objectives"]
    ]
    return f"{'-'.join(elements)} for {', '.join(goals)}"


class Browsing(Designing):
    def alloy_names(self) -> Names:
        """A function from a stored formula to its grade, its name as written, or its amounts."""
        return Names(self.store.read(overview.alloy_names))

    def records_of(self, formula: str, *, basis: str | None = None) -> list[Record]:
        """The records within 0.5 at% of an alloy, and those that name its grade. The nearest come first."""
        from alloyatlas.design.datasheet.evidence import gather

        reading = read_formula(formula, basis)
        found = list(self._remembered(gather, reading, ()).own) if reading.grade else []
        twins = self.store.read(search.find_alloys, search.Filters(reading.composition, SAME_ALLOY), _MOST_TWINS)
        found += self.store.read(search.records_of_alloys, [twin.formula for twin in twins])
        distinct = {record.id: record for record in found}.values()
        return sorted(distinct, key=lambda record: (record.composition.distance(reading.composition), record.label))

    def own_collections(self) -> dict[str, int]:
        """The number of records in each collection that is not a published data set."""
        published = published_collections()
        return {name: count for name, count in self.collections().items() if name not in published}

    def run_summaries(self) -> Listing[RunSummary]:
        """Newest first."""
        counts = self.store.read(overview.candidate_counts)
        return Listing(
            RunSummary(run.id, run.at, design_title(json.loads(run.specification)), counts.get(run.id, 0))
            for run in self.store.read(read_runs)
        )

    def run_specification(self, run: str) -> dict[str, Any]:
        """To change and run again: as it was given, without the limits that the run added of itself."""
        found = self.run(run)
        given = found.specification.model_dump(mode="json", exclude_defaults=True, exclude_none=True)
        added = {notice.about for notice in found.notices if notice.code == "usual_limit"}
        limits = [limit for limit in given.pop("constraints", ()) if limit["quantity"] not in added]
        return given | ({"constraints": limits} if limits else {})

    def experiments(self) -> Listing[Experiment]:
        """Those of every run, the newest first."""
        done = {record.external_id for record in self.store.read(search.lab_results)}
        found = [
            Experiment(name, run, formula, route, at, name in done)
            for run, name, formula, route, at in self.store.read(overview.planned)
        ]
        return Listing(sorted(found, key=lambda each: each.planned, reverse=True))
