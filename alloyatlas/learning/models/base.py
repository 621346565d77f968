"""The one interface that every model implements."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from alloyatlas.learning.cases import Array, Cases
from alloyatlas.learning.phases import PhaseEstimate
from alloyatlas.learning.task import Examples

State = dict[str, Any]
"""JSON values and arrays, nested in dicts and lists."""


class Estimate(NamedTuple):
    """On the modelling scale, before calibration."""

    mean: Array
    data_variance: Array
    """Scatter that more data would not remove."""
    model_variance: Array
    """Doubt that more data would remove."""

    @property
    def deviation(self) -> Array:
        return np.sqrt(self.data_variance + self.model_variance)


class Predictor(ABC):
    """A fitted model. A case's estimate never depends on the other cases in its batch."""

    kind: ClassVar[str]
    uses_relations: ClassVar[bool] = False

    @classmethod
    @abstractmethod
    def fit(cls, examples: Examples, seed: int) -> Self: ...

    @classmethod
    def fit_many(cls, sets: Sequence[Examples], seed: int) -> list[Self]:
        """One independent model for each set, such as the folds of a cross-validation."""
        # Small matrices gain more from a fold on each core than from threads inside each product.
        with threadpool_limits(1):
            return list(Parallel(n_jobs=-1, prefer="threads")(delayed(cls.fit)(each, seed) for each in sets))

    @abstractmethod
    def predict(self, cases: Cases) -> Estimate: ...

    @abstractmethod
    def state(self) -> State: ...

    @classmethod
    @abstractmethod
    def from_state(cls, state: State) -> Self: ...

    def phases(self, cases: Cases) -> PhaseEstimate | None:
        """The phases that the model itself predicts on the way to the property, if it does."""
        return None

    def attention(self, cases: Cases) -> list[tuple[str, str, float]]:
        """(cause, effect, mean weight) for each relation that the model attends along, if it does."""
        return []

    @property
    def caveats(self) -> list[str]:
        """What to say with each of this model's predictions."""
        return []

    def describe(self) -> str:
        return self.kind
