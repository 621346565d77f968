"""The default model: a blend of the Gaussian process and the forest, weighed inside the training data."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np

from alloyatlas.learning.cases import Cases
from alloyatlas.learning.models import predictor_class
from alloyatlas.learning.models.base import Estimate, Predictor, State
from alloyatlas.learning.models.forest import Forest
from alloyatlas.learning.models.gp import MAX_ROWS, GaussianProcess
from alloyatlas.learning.splits import FEW_GROUPS, group_splits, groups
from alloyatlas.learning.task import Examples

_FOLDS = 4
_SCOUT_TREES = 25
_RETUNED_ROWS = 200
_PRIOR_SPREAD = 0.2


@dataclass(frozen=True)
class Auto(Predictor):
    kind = "auto"
    members: list[Predictor]
    weights: list[float]

    @classmethod
    def fit(cls, examples: Examples, seed: int) -> Self:
        forest = Forest.fit(examples, seed)
        if len(examples) > MAX_ROWS:
            return cls([forest], [1.0])
        gp = GaussianProcess.fit(examples, seed)
        share = _share_of_gp(gp, examples, seed)
        chosen = [(member, weight) for member, weight in ((gp, share), (forest, 1 - share)) if weight > 0]
        return cls([member for member, _ in chosen], [weight for _, weight in chosen])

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


def _share_of_gp(gp: GaussianProcess, examples: Examples, seed: int) -> float:
    """The least-squares weight on held-out groups, drawn toward a half by as much as it is uncertain."""
    # Questions come from other labs and about other alloys, so those are held out where there are enough.
    options = [groups(examples, protocol) for protocol in ("source", "alloy", "random")]
    group = next((option for option in options if len(set(option)) >= FEW_GROUPS), options[-1])
    by_gp, by_forest = np.zeros((2, len(examples)))
    for train, test in group_splits(group, seed, _FOLDS):
        # A kernel tuned on all rows flatters the GP. With many rows that is slight, and tuning again is slow.
        part = examples.take(train)
        scout = gp.given(part) if len(examples) > _RETUNED_ROWS else GaussianProcess.fit(part, seed)
        by_gp[test] = scout.predict(examples.cases.take(test)).mean
        by_forest[test] = Forest.fit(part, seed, _SCOUT_TREES).predict(examples.cases.take(test)).mean
    gap, error = by_gp - by_forest, examples.target - by_forest
    if gap @ gap < 1e-30:
        return 0.5
    share = gap @ error / (gap @ gap)
    variance = np.square(np.bincount(group, gap * (error - share * gap))).sum() / (gap @ gap) ** 2
    trust = _PRIOR_SPREAD**2 / (_PRIOR_SPREAD**2 + variance)
    return round(float(np.clip(0.5 + trust * (share - 0.5), 0, 1)), 2)
