"""pymoo's NSGA-II, with each generation bred as one array. Making a child at a time costs more than a model does."""

from __future__ import annotations

from typing import Any

import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.operators.crossover.sbx import cross_sbx
from pymoo.operators.mutation.pm import mut_pm
from pymoo.operators.survival.rank_and_crowding import RankAndCrowding

from alloyatlas.design.space import Space
from alloyatlas.physics.alloys import Array

_CROSSOVER_INDEX, _MUTATION_INDEX, _RATE = 15.0, 20.0, 0.9
"""pymoo's defaults: the two distribution indices, and the share of children that each operator is applied to."""
_ROUNDS = 30
"""A search ends once this many broods have had no new alloy."""


class Search(NSGA2):
    """Genes that round to one alloy are one individual; without this, copies of it fill the population."""

    def __init__(self, space: Space, start: Array) -> None:
        super().__init__(len(start), survival=_Survival())
        self._space, self._start = space, start

    def _initialize_infill(self) -> Population:
        return _population(self._by_alloy(self._start))

    def _infill(self) -> Population | None:
        genes, scores, violation = (np.array([getattr(each, name) for each in self.pop]) for name in "XFG")
        crowding = np.array([each.data.get("crowding", 0.0) for each in self.pop])
        living, children = {each.data["alloy"] for each in self.pop}, dict[bytes, Array]()
        for _ in range(_ROUNDS):
            # Twice as many as are wanted, since some will be twins.
            parents = winners(scores, violation[:, 0], crowding, 2 * self.pop_size, self.random_state)
            for alloy, child in self._by_alloy(_brood(genes[parents], self.random_state)).items():
                if alloy not in living and len(children) < self.pop_size:
                    children.setdefault(alloy, child)
            if len(children) == self.pop_size:
                break
        if not children:
            self.termination.force_termination = True
            return None
        return _population(children)

    def _set_optimum(self, **_: Any) -> None:
        """The best are picked once, from all restarts."""

    def _by_alloy(self, genes: Array) -> dict[bytes, Array]:
        found: dict[bytes, Array] = {}
        for alloy, own in zip(map(bytes, self._space.decode(genes).identity), genes, strict=True):
            found.setdefault(alloy, own)
        return found


class _Survival(RankAndCrowding):
    """NSGA-II's own. Setting the infeasible apart is a third of pymoo's time, so it is skipped where there are none."""

    def do(self, problem: Problem, pop: Any, *args: Any, **kwargs: Any) -> Any:
        self.filter_infeasible = not all(individual.G[0] <= 0 for individual in pop)
        return super().do(problem, pop, *args, **kwargs)


def _population(by_alloy: dict[bytes, Array]) -> Population:
    population = Population.new(X=np.array(list(by_alloy.values())))
    for individual, alloy in zip(population, by_alloy, strict=True):
        individual.data["alloy"] = alloy
    return population


def winners(scores: Array, violation: Array, crowding: Array, count: int, random: np.random.Generator) -> Array:
    """Of binary tournaments: the lesser violation wins, then dominance, then the less crowded place."""
    shuffles = random.permuted(np.tile(np.arange(len(scores)), (2 * count // len(scores) + 1, 1)), axis=1)
    a, b = shuffles.ravel()[: 2 * count].reshape(count, 2).T
    better, worse = (scores[a] < scores[b]).any(1), (scores[a] > scores[b]).any(1)
    infeasible = np.maximum(violation[a], violation[b]) > 0
    first = np.where(better != worse, better, crowding[a] >= crowding[b])
    return np.asarray(np.where(np.where(infeasible, violation[a] <= violation[b], first), a, b))


def _brood(parents: Array, random: np.random.Generator) -> Array:
    """Two children of each two parents, by simulated binary crossover and polynomial mutation.

    Siblings stay side by side, so that both are kept: one has what the other lacks, which speeds the search.
    """
    count, genes = parents.shape
    bounds, each = (np.zeros(genes), np.ones(genes)), np.ones((count // 2, 1))
    crossed = 0.5 * (random.random(each.shape) < _RATE)
    pairs = parents.reshape(-1, 2, genes).swapaxes(0, 1)
    children = cross_sbx(pairs, *bounds, _CROSSOVER_INDEX * each, crossed, 0.5 * each, random_state=random)
    mutated = min(0.5, 1 / genes) * (random.random(count) < _RATE)
    index = np.full(count, _MUTATION_INDEX)
    children = children.swapaxes(0, 1).reshape(count, genes)
    return np.asarray(mut_pm(children, *bounds, index, mutated, False, random_state=random))
