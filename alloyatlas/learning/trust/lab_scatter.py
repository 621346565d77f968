"""How much labs differ, for the tasks whose own rows cannot show it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from alloyatlas.learning.data.examples import MIN_LABS, Examples
from alloyatlas.learning.data.task import NEW_LAB
from alloyatlas.physics.alloys import Array

NORMAL_90 = 1.645
"""The deviations in half of a 90 % interval."""
_WITHIN_LABS = 0.62
"""Of a compilation's held-out error, the part that is taken to lie within its labs: 38 % of the variance."""


@dataclass(frozen=True)
class LabScatter:
    deviation: float
    """Of the labs' offsets, on the modelling scale."""
    collection: str
    """The published set that it was measured on."""
    relative: bool = False
    """Whether it is a share of the value."""
    transfers: bool = True
    """Whether a model beats the mean on held-out labs of that set."""
    unseen: bool = True
    """Whether the task's held-out errors have none of it. A compilation's already have some."""

    def widened(self, half: Array, mean: Array) -> Array:
        between = NORMAL_90 * self.deviation * (np.abs(mean) if self.relative else 1)
        return np.asarray(np.maximum(half, np.hypot(between, half if self.unseen else _WITHIN_LABS * half)))


PUBLISHED = {
    "hardness": LabScatter(0.17, "mpea", relative=True),
    "yield_strength": LabScatter(0.26, "mpea", relative=True),
    "ultimate_strength": LabScatter(0.18, "mpea", relative=True),
    "elongation": LabScatter(0.32, "mpea", relative=True),
    "icorr": LabScatter(2.2, "mpea-corrosion", transfers=False),
    "ecorr": LabScatter(150, "mpea-corrosion"),
    "pitting_potential": LabScatter(72, "pitting"),
    "gamma_prime_solvus": LabScatter(35, "superalloy-solvus"),
}
"""As the `gp` model finds them. `python -m benchmarks DATA labs` measures them again."""


def missing_scatter(examples: Examples) -> LabScatter | None:
    """The published figure, where predictions are for a new lab and the rows are not of several known ones."""
    scatter, labs = PUBLISHED.get(examples.quantity.name), examples.labs
    if not scatter or examples.lab != NEW_LAB or examples.task.origin == "computed":
        return None
    mostly_known = np.mean(labs != "") >= 0.5
    if mostly_known and len(set(labs) - {""}) >= MIN_LABS:
        return None
    # A compilation's held-out alloys come from other labs, so its errors show the scatter, unless labs are most of it.
    if not mostly_known and scatter.transfers:
        return None
    return replace(scatter, unseen=bool(mostly_known))
