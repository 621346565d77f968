"""NSGA-II (Deb et al., 2002) over a specification's space."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from pymoo.core.problem import Problem
from pymoo.util.nds.non_dominated_sorting import NonDominatedSorting
from threadpoolctl import threadpool_limits

from alloyatlas.design.breeding import Search
from alloyatlas.design.criteria import Criterion
from alloyatlas.design.phases import PhaseCheck
from alloyatlas.design.picking import first_distinct
from alloyatlas.design.space import Space
from alloyatlas.design.specification import Specification
from alloyatlas.design.wording import titled
from alloyatlas.learning import cluster
from alloyatlas.learning.cluster import Progress
from alloyatlas.physics.alloys import Array

NEAREST_MISSES = 5
_MISFIT_WEIGHT = 1e6
_KEPT_GENERATIONS = 25

Watch = Callable[[list[str], Array], None]
"""Called with the objectives' titles and their values, (candidates, objectives)."""


class _Alloys(Problem):
    def __init__(self, spec: Specification, space: Space, criteria: Sequence[Criterion], phases: PhaseCheck) -> None:
        self.spec, self.space, self.phases = spec, space, phases
        count = len(spec.objectives)
        self.objectives = list(zip(spec.objectives, criteria[:count], strict=True))
        self.constraints = list(zip(spec.constraints, criteria[count:], strict=True))
        self.criteria = {criterion.name: criterion for criterion in criteria}
        self.titles = [titled(str(goal), criterion.unit) for goal, criterion in self.objectives]
        super().__init__(n_var=space.genes, n_obj=len(self.objectives), n_ieq_constr=1, xl=0.0, xu=1.0)

    def _evaluate(self, x: Array, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        points = self.space.decode(x)
        results = {name: c.predict(self.space.cases(points, c.conditions)) for name, c in self.criteria.items()}
        violation = _MISFIT_WEIGHT * points.misfit + np.maximum(
            self.phases.least - self.phases.chance(points) - 1e-9, 0
        )
        for constraint, criterion in self.constraints:
            value = getattr(results[criterion.name], constraint.of)
            for limit, sign in ((constraint.min, -1), (constraint.max, 1)):
                if limit is not None:
                    violation = violation + np.maximum(sign * (value - limit) / (abs(limit) or 1) - 1e-12, 0)
        if self.spec.search.domain == "trusted":
            violation = violation + sum(result.excess for result in results.values())
        out["F"] = np.column_stack([goal.sign * getattr(results[c.name], goal.of) for goal, c in self.objectives])
        out["G"] = violation


def _evolve(
    problem: _Alloys, restart: int, known: Array, progress: Progress | None, watch: Watch | None
) -> tuple[Array, ...]:
    """The last generation's genes, scores and violations.

    With one objective those are near twins, so some earlier generations come with them.
    """
    space, settings = problem.space, problem.spec.search
    start = np.random.default_rng(settings.seed + restart).random((settings.population, space.genes))
    start[0, : space.composition.genes] = space.composition.witness
    known = known[: settings.population // 2]
    start[1 : len(known) + 1] = known
    algorithm = Search(space, start)
    algorithm.setup(problem, termination=("n_gen", settings.generations), seed=settings.seed + restart)
    kept, every = [], max(settings.generations // _KEPT_GENERATIONS, 1)
    while algorithm.has_next():
        algorithm.next()
        if problem.n_obj == 1 and (algorithm.n_gen < _KEPT_GENERATIONS or algorithm.n_gen % every == 0):
            kept.append(algorithm.pop.get("X", "F", "G"))
        if progress:
            progress(restart * settings.generations + algorithm.n_gen - 1, settings.restarts * settings.generations)
        if watch:
            scores, violation = algorithm.pop.get("F", "G")
            watch(problem.titles, scores[violation[:, 0] <= 0] * [goal.sign for goal, _ in problem.objectives])
    return tuple(map(np.concatenate, zip(algorithm.pop.get("X", "F", "G"), *kept, strict=True)))


def search(
    spec: Specification,
    space: Space,
    criteria: Sequence[Criterion],
    phases: PhaseCheck,
    progress: Progress | None,
    watch: Watch | None,
    known: Array | None = None,
) -> tuple[Array, bool]:
    """The best genes of all restarts and True; or, where nothing meets every limit, the nearest misses and False.

    With several objectives the best are the Pareto front, ordered by the first. With one they are the top few
    that differ. `known` are good genes to start from.
    """
    problem, restarts = _Alloys(spec, space, criteria, phases), range(spec.search.restarts)
    known = np.empty((0, space.genes)) if known is None else known
    if len(restarts) > 1 and cluster.is_used():
        ends = cluster.run_all([partial(_evolve, problem, i, known, None, None) for i in restarts])
    else:
        with threadpool_limits(1):
            ends = [_evolve(problem, i, known, progress, watch) for i in restarts]
    return _best(space, *map(np.concatenate, zip(*ends, strict=True)))


def best_of(
    genes: Array, spec: Specification, space: Space, criteria: Sequence[Criterion], phases: PhaseCheck
) -> tuple[Array, bool]:
    """As `search`, but choosing among these genes."""
    return _best(space, genes, *_Alloys(spec, space, criteria, phases).evaluate(genes, return_values_of=["F", "G"]))


def _best(space: Space, genes: Array, scores: Array, violation: Array) -> tuple[Array, bool]:
    distinct = np.sort(np.unique(space.decode(genes).identity, axis=0, return_index=True)[1])
    genes, scores, violation = genes[distinct], scores[distinct], violation[distinct]
    violation = violation[:, 0]
    feasible = np.flatnonzero(violation <= 0)
    if not len(feasible):
        whole = np.flatnonzero(space.decode(genes).misfit == 0)
        nearest = whole[np.lexsort((scores[whole, 0], violation[whole]))][:NEAREST_MISSES]
        return genes[nearest], False
    if scores.shape[1] > 1:
        feasible = feasible[NonDominatedSorting().do(scores[feasible], only_non_dominated_front=True)]
    best = feasible[np.argsort(scores[feasible, 0], kind="stable")]
    return genes[best] if scores.shape[1] > 1 else first_distinct(space, genes[best]), True
