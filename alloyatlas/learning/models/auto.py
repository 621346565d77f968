"""The default model: a blend of the Gaussian process and the forest, weighed inside the training data."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from scipy.optimize import nnls

from alloyatlas.learning.cases import Array, Cases
from alloyatlas.learning.cluster import run_all
from alloyatlas.learning.models import predictor_class
from alloyatlas.learning.models.base import Estimate, Predictor, State
from alloyatlas.learning.models.forest import Forest
from alloyatlas.learning.models.gp import MAX_ROWS, GaussianProcess
from alloyatlas.learning.splits import FEW_GROUPS, group_splits, groups
from alloyatlas.learning.task import Examples

_FOLDS = 3
_SCOUT_TREES = 20
_SCOUT_ROWS = 200
_PRIOR_SPREAD = 0.25
_LEAST_WEIGHT = 0.05


@dataclass(frozen=True)
class Auto(Predictor):
    kind = "auto"
    members: list[Predictor]
    weights: list[float]

    @classmethod
    def fit(cls, examples: Examples, seed: int) -> Self:
        return cls.fit_many([examples], seed)[0]

    @classmethod
    def fit_many(cls, sets: Sequence[Examples], seed: int) -> list[Self]:
        """Each member of each blend is a piece of work of its own, and so is each weighing."""
        blend: list[Callable[..., Any]] = [GaussianProcess.fit, Forest.fit, _weights]
        plans = [blend if len(examples) <= MAX_ROWS else [Forest.fit] for examples in sets]
        done = iter(run_all([partial(fit, each, seed) for each, plan in zip(sets, plans, strict=True) for fit in plan]))
        fitted = []
        for plan in plans:
            members: list[Any] = [next(done) for _ in plan]
            weights = members.pop() if plan is blend else np.ones(1)
            fitted.append(cls([members[i] for i in np.flatnonzero(weights)], weights[weights > 0].tolist()))
        return fitted

    def predict(self, cases: Cases) -> Estimate:
        means, data, model = np.stack([member.predict(cases) for member in self.members], axis=1)
        weights = np.array(self.weights)
        mean = weights @ means
        return Estimate(mean, weights @ data, weights @ (model + (means - mean) ** 2))

    def describe(self) -> str:
        shares = " + ".join(f"{w:.0%} {m.kind}" for m, w in zip(self.members, self.weights, strict=True))
        return f"auto ({shares})"

    def state(self) -> State:
        return {"members": {member.kind: member.state() for member in self.members}, "weights": self.weights}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls([predictor_class(kind).from_state(s) for kind, s in state["members"].items()], state["weights"])


def _weights(examples: Examples, seed: int) -> Array:
    """Least squares on held-out groups, with weights that total 1 and a prior that draws them toward equal."""
    # Questions come from other labs and about other alloys, so those are held out where there are enough.
    options = [groups(examples, protocol) for protocol in ("alloy", "source")]
    chosen = [group for group in options if len(set(group)) >= FEW_GROUPS] or [groups(examples, "random")]
    errors = np.vstack([_scaled_errors(examples, group, seed) for group in chosen])
    count = errors.shape[1]
    system = np.vstack([errors, np.eye(count) / _PRIOR_SPREAD, np.full(count, 1e4)])
    weights = nnls(system, np.concatenate([np.zeros(len(errors)), np.full(count, 1 / count / _PRIOR_SPREAD), [1e4]]))[0]
    weights[weights < _LEAST_WEIGHT] = 0
    return np.asarray(weights / weights.sum())


def _scaled_errors(examples: Examples, group: Array, seed: int) -> Array:
    """(rows, 2): the GP's and the forest's. Errors within a group go together, so a group counts as one row."""
    errors = np.zeros((len(examples), 2))
    for train, test in group_splits(group, seed, _FOLDS):
        part, cases = examples.take(train), examples.cases.take(test)
        # Cheaper stand-ins. The kernel is tuned anew: one that had seen the held-out rows would flatter the GP.
        scouts = GaussianProcess.fit(part, seed, _SCOUT_ROWS), Forest.fit(part, seed, _SCOUT_TREES)
        errors[test] = np.column_stack([scout.predict(cases).mean - examples.target[test] for scout in scouts])
    return np.asarray(errors / (np.sqrt(np.mean(errors**2, 0).min() * len(group) / len(set(group))) or 1.0))
