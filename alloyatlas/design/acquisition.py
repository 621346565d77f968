"""The order in which to run experiments, so that the best result of a batch is as good as can be expected.

The ways that all the experiments could turn out are drawn from the predictions' intervals, with like alloys erring
alike. Each pick is the one that most raises the mean, over the draws, of the best result so far. So a second pick is
what would be best should the first disappoint, and a near copy of the first adds little.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from alloyatlas.learning.data.cases import Cases
from alloyatlas.learning.data.features import DESCRIPTOR, Encoder
from alloyatlas.learning.models.kernel import similarity
from alloyatlas.learning.trust.lab_scatter import NORMAL_90
from alloyatlas.physics.alloys import Array

_DRAWS = 2000
_SHARED = 0.95
"""The share of error variance that two all but equal experiments have in common."""
_MARGIN = 0.25
"""Gains count from this share of an objective's range below its worst, so that the ends of a front have some worth."""
_TIE_BREAK = 0.05


@dataclass(frozen=True)
class Outlook:
    """One figure of every experiment, with its 90 % interval, and what is wanted of it."""

    value: Array
    lower: Array
    upper: Array
    log_scale: bool = False
    sign: int = 0
    """1 to raise it, −1 to lower it, and 0 if it only has limits."""
    least: float = -math.inf
    most: float = math.inf
    in_use: float | None = None
    """The incumbent's value, if an experiment is to beat it."""

    def scaled(self, values: Array) -> Array:
        return np.log(values) if self.log_scale else values

    def outcomes(self, errors: Array) -> Array:
        """(experiments, draws) in the figure's own unit, from standard normal errors of that shape."""
        value, lower, upper = self.scaled(np.array([self.value, self.lower, self.upper]))[..., None]
        drawn = value + errors * np.where(errors > 0, upper - value, value - lower) / NORMAL_90
        return np.exp(drawn) if self.log_scale else drawn

    def gains(self, outcomes: Array) -> Array:
        """Over the incumbent, or else from below the worst prediction, in units of the range that is on offer.

        Where the incumbent is better than most predictions, their median stands in, so that some still gain.
        """
        values, drawn = self.sign * self.scaled(self.value), self.sign * self.scaled(outcomes)
        base = values.min() - _MARGIN * np.ptp(values)
        if self.in_use is not None:
            base = np.clip(self.sign * self.scaled(np.array(self.in_use)), base, np.median(values))
        return np.asarray((drawn - base) / (drawn.max(0).mean() - base or 1.0))


def picking_order(cases: Cases, outlooks: Sequence[Outlook], taken: Sequence[int] = ()) -> Iterator[int]:
    """Row numbers, best first. The rows `taken` are measured or under way, and the picks are to improve on them."""
    worth, left = _worth(cases, outlooks), np.ones(len(cases), bool)
    left[list(taken)] = False
    best = worth[~left].max(0, initial=worth.min())
    while left.any():
        gain = np.maximum(worth - best, 0).mean(1)
        appeal = gain if gain[left].any() else worth.mean(1)
        row = int(np.where(left, appeal, -np.inf).argmax())
        best, left[row] = np.maximum(best, worth[row]), False
        yield row


def _worth(cases: Cases, outlooks: Sequence[Outlook]) -> Array:
    """(experiments, draws). An outcome that breaks a limit is worth as little as the worst.

    Each draw asks for the objectives in its own proportions, and an outcome is worth its gain on the one where it falls
    shortest. The picks then spread along the front, as they would to enlarge the volume under it.
    """
    generator, factor = np.random.default_rng(0), np.linalg.cholesky(_correlation(cases))
    gains, allowed = [], np.ones((len(cases), _DRAWS), bool)
    for outlook in outlooks:
        errors = factor @ generator.normal(size=(len(cases), _DRAWS // 2))
        outcomes = outlook.outcomes(np.hstack([errors, -errors]))
        allowed &= (outlook.least <= outcomes) & (outcomes <= outlook.most)
        if outlook.sign:
            gains.append(outlook.gains(outcomes))
    proportions = np.abs(generator.normal(size=(len(gains), 1, _DRAWS)))
    proportions /= np.linalg.norm(proportions, axis=0)
    worth = np.maximum((gains / proportions).min(0), 0) + _TIE_BREAK * np.maximum(gains, 0).mean(0)
    return np.where(allowed, worth, 0)


def _correlation(cases: Cases) -> Array:
    """Of the errors, by amounts, steps and settings, on a scale where two of these cases are typically 1 apart."""
    encoder = Encoder.fit(cases)
    points = encoder.encode(cases)[:, encoder.kinds != DESCRIPTOR]
    points /= np.sqrt(2 * points.var(0).sum()) or 1.0
    return np.asarray(_SHARED * similarity(points, points) + (1 - _SHARED) * np.eye(len(cases)))
