"""Picking the next experiments from a design run."""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence
from itertools import compress

import numpy as np

from alloyatlas.design.acquisition import picking_order
from alloyatlas.design.compositions import same_alloy
from alloyatlas.design.outlooks import outlooks
from alloyatlas.design.results import Candidate, DesignRun, spread
from alloyatlas.design.scoring import modelled
from alloyatlas.domain.composition import Composition
from alloyatlas.domain.errors import DesignError
from alloyatlas.domain.formula import read_formula
from alloyatlas.domain.notice import Notice
from alloyatlas.domain.processing import read_route, step_settings
from alloyatlas.domain.quantity import Level
from alloyatlas.domain.record import Record
from alloyatlas.domain.repeats import SAME_ALLOY, SAME_SETTING
from alloyatlas.domain.vocabulary import Vocabulary
from alloyatlas.kg.records import read_records
from alloyatlas.kg.search import system_amounts
from alloyatlas.kg.store import Session
from alloyatlas.learning.data.cases import Case, Cases
from alloyatlas.physics.distances import nearest_alloys

_MOST_WEIGHED = 1000
"""Of a longer front, this many candidates at even steps are enough to pick from."""


def records_near(session: Session, alloys: Sequence[Composition]) -> list[Record]:
    """Those that could be of one of these alloys. Of the others of the same elements, only the amounts are read."""
    ids: list[str] = []
    for system in {alloy.system for alloy in alloys}:
        if stored := system_amounts(session, system):
            planned = np.array([alloy.amounts for alloy in alloys if alloy.system == system])
            gaps = nearest_alloys(np.array(list(stored.values())) / 100, planned / 100)[0][:, 0]
            ids += compress(stored, gaps <= SAME_ALLOY + 1e-6)
    return read_records(session, ids=ids)


def _plan(composition: Composition, processing: str, settings: dict[str, Level], vocabulary: Vocabulary) -> Record:
    return Record(
        "", composition, route=read_route(processing, vocabulary.processes)[0], settings=tuple(settings.items())
    )


def _same_experiment(planned: Record, other: Record) -> bool:
    """A plan that names no route is met by any."""
    if planned.composition.elements != other.composition.elements:
        return False
    # The distance alone is quicker to find, and settles most pairs.
    if planned.composition.distance(other.composition) > SAME_ALLOY:
        return False
    if not same_alloy(planned.composition, other.composition):
        return False
    mine, theirs = ({**dict(record.settings), **step_settings(record.route)} for record in (planned, other))

    def close(a: Level, b: Level | None) -> bool:
        return abs(a - b) <= SAME_SETTING * abs(a) if isinstance(a, float) and isinstance(b, float) else a == b

    routes = [[step.process for step in record.route] for record in (planned, other)]
    return routes[0] in ([], routes[1]) and all(close(level, theirs.get(name)) for name, level in mine.items())


def next_batch(
    run: DesignRun,
    size: int,
    measured: Sequence[Record],
    under_way: Collection[tuple[str, str, str]],
    vocabulary: Vocabulary,
    among: Collection[int],
) -> tuple[dict[int, Candidate], list[Notice]]:
    """By rank in the run, leaving out experiments that are measured or under way. A notice says why any are lacking."""
    wanted = {figure.quantity for candidate in run.candidates[:1] for figure in modelled(candidate)}
    done = [record for record in measured if wanted <= {m.quantity for m in record.measurements}]
    done += [_plan(read_formula(f).composition, route, json.loads(s), vocabulary) for f, route, s in under_way]
    plans = {
        rank: _plan(c.composition, c.processing, c.settings, vocabulary)
        for rank, c in enumerate(run.candidates, 1)
        if rank in among or not among
    }
    ranks = [rank for rank, plan in plans.items() if not any(_same_experiment(plan, other) for other in done)]
    if not ranks:
        raise DesignError(f"Run {run.id} has no candidate that is not measured or under way. Train and design again.")
    tried = plans.keys() - set(ranks)
    weighed = sorted(tried | {ranks[i] for i in spread(len(ranks), max(size, _MOST_WEIGHED))})
    pool = [run.candidates[rank - 1] for rank in weighed]
    rows = [Case(plans[rank].composition, plans[rank].route, dict(plans[rank].settings)) for rank in weighed]
    taken = [i for i, rank in enumerate(weighed) if rank in tried]
    batch: dict[int, Candidate] = {}
    for i in picking_order(Cases.from_rows(rows, vocabulary.processes), outlooks(run, pool, vocabulary), taken):
        if not any(_same_experiment(plans[weighed[i]], plans[rank]) for rank in batch):
            batch[weighed[i]] = pool[i]
        if len(batch) == size:
            return batch, []
    causes = {
        "measured or under way": len(tried),
        "all but the same experiment as a pick": len(ranks) - len(batch),
    }
    others = "".join(f"; {name}: {number}" for name, number in causes.items() if number)
    text = (
        f"The batch has {len(batch)} of the {size} experiments asked for. "
        f"Candidates to pick from: {len(plans)}{others}. For more, design again with wider ranges."
    )
    return batch, [Notice("short_batch", text)]
