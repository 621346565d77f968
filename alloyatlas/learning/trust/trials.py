"""The cross-validations inside a model's training rows from which its intervals are calibrated."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from alloyatlas.learning.data.examples import Examples
from alloyatlas.learning.data.related import is_same_alloy
from alloyatlas.learning.data.splits import FEW_GROUPS, FOLDS, PROTOCOLS, Split, group_splits, groups, scorable
from alloyatlas.learning.models.base import Config
from alloyatlas.learning.trust.calibration import (
    SKILL_R2,
    SKILL_R2_FEW_GROUPS,
    Calibration,
    Intervals,
    Width,
    conformal_quantile,
)
from alloyatlas.learning.trust.held_out import HeldOut, series_of
from alloyatlas.learning.trust.lab_scatter import missing_scatter
from alloyatlas.learning.trust.profile import LEAST_ROWS, Profile
from alloyatlas.learning.trust.sharing import shared_error
from alloyatlas.learning.trust.support import KNOWN_ALLOY, NEW_ALLOY, NEW_SYSTEM, Support, possible
from alloyatlas.physics.alloys import Array

_ENOUGH = 20
_PROFILED_GROUPS = 30
_AMPLE, _LARGE = 500, 5000
_MOST_ASKED = 5000
"""Of one fold's rows. More would take longer to predict, and set the widths no better."""
_KEPT = 2000
_CLEAR_SKILL = 2 * SKILL_R2
_NEW = (NEW_ALLOY, NEW_SYSTEM)
_EVERY = (KNOWN_ALLOY, *_NEW)


class Trials(Intervals):
    """Each protocol is run when a width first needs it, so that an evaluation pays only for those that it uses.

    Every question may come from another lab, so where there are sources to hold out, every width covers that.
    """

    def __init__(self, config: Config, examples: Examples, seed: int) -> None:
        self._config, self._examples, self._seed = config, examples, seed
        self._groups = cache(lambda protocol: groups(examples, protocol))
        self._done: dict[bytes, HeldOut | None] = {}
        self._new_to_start = _novelty_to_start(examples)
        self._profile: Profile | None = None
        self._many_labs = len(set(examples.comparable_labs) - {""}) >= FEW_GROUPS
        self.lab_scatter = missing_scatter(examples)
        self.naive_half_width = conformal_quantile(np.abs(examples.target - examples.target.mean()))

    def finish(self, step: Callable[[], None]) -> Calibration:
        """Run every protocol, with a call to `step` after each."""
        held = {}
        for protocol in PROTOCOLS:
            if found := self._held(protocol):
                held[protocol] = found
            step()
        series = series_of(self._examples)
        return Calibration(
            [self.width(novelty) for novelty in _EVERY],
            self.naive_half_width,
            {name: self._scores(name, part) for name, part in held.items()},
            {name: part.where(np.s_[:: len(part.rows) // _KEPT + 1]) for name, part in held.items()},
            self.profile(),
            self.lab_scatter,
            {name: r2 for name, part in held.items() if (r2 := part.r2_within(series)) is not None},
        )

    def _scores(self, protocol: str, held: HeldOut) -> dict[str, float]:
        shared = shared_error(held, self._examples.labs, self._groups("alloy"))
        labs = len(set(self._examples.comparable_labs) - {""})
        return held.scores() | {"groups": self._count(protocol), "labs": labs, "shared": shared}

    def profile(self) -> Profile:
        """From held-out sources or else alloys, where there are many."""
        if self._profile is None:
            quantity, self._profile = self._examples.quantity, Profile()
            protocol = next((name for name in ("source", "alloy") if self._count(name) >= _PROFILED_GROUPS), None)
            if protocol and len(self._examples) >= LEAST_ROWS and (held := self._held(protocol)):
                self._profile = Profile.fit(held, positive=quantity.minimum == 0 and not quantity.log_scale)
        return self._profile

    def source_r2(self) -> float | None:
        return held.scores()["r2"] if (held := self._held("source")) else None

    def width(self, novelty: int) -> Width:
        """With many labs, one factor from all their held-out rows: one for each novelty would rest on a few labs."""
        own, pooled = self._by_novelty(novelty), self._fit("source", _EVERY) if self._many_labs else None
        if not (pooled and pooled.skilled and own.skilled):
            return own
        return replace(own, factor=pooled.factor, least=0.0)

    def _by_novelty(self, novelty: int) -> Width:
        if novelty == KNOWN_ALLOY:
            first = next(self._for_known_alloys())
            return replace(first, skilled=any(width.skilled for width in self._for_known_alloys()))
        if novelty == NEW_ALLOY:
            if decisive := self._decisive(_NEW):
                return decisive
            alloy = self._fit("alloy", _NEW) or self._unchecked()
            return alloy.at_least(self._fit("source", _NEW) or alloy)
        new_alloy = self._by_novelty(NEW_ALLOY)
        return (self._decisive([NEW_SYSTEM]) or self._fit("system", _NEW) or new_alloy).at_least(new_alloy)

    def _for_known_alloys(self) -> Iterator[Width]:
        for protocol in ("source", "random"):
            if width := self._fit(protocol, [KNOWN_ALLOY]):
                yield width
        yield self._by_novelty(NEW_ALLOY)

    def _decisive(self, novelties: Sequence[int]) -> Width | None:
        """Another lab's new alloys are the hardest test. A model that passes it well need not take the easier ones."""
        if not self._many_labs:
            return None
        width = self._fit("source", novelties)
        return width if width and (width.r2 or 0) >= _CLEAR_SKILL else None

    def _unchecked(self) -> Width:
        """With one or two alloys, their scatter says nothing of another: allow the whole value, or a hundredfold."""
        examples = self._examples
        ignorance = math.log(100) if examples.quantity.log_scale else float(np.abs(examples.target).max())
        return Width(0.0, max(self.naive_half_width, ignorance), False, None)

    def _fit(self, protocol: str, novelties: Sequence[int]) -> Width | None:
        """From the held-out rows that were that new to their model, if there are enough."""
        if not (held := self._held(protocol)):
            return None
        part = held.where(np.isin(held.novelty, novelties))
        enough = len(part.rows) >= min(_ENOUGH, len(self._examples) / 2)
        return Width.fit(part, self._count(protocol), self.profile()) if enough else None

    def _count(self, protocol: str) -> int:
        return int(self._groups(protocol).max()) + 1

    def _held(self, protocol: str) -> HeldOut | None:
        # Random rows ask the least of a model, so they matter only where held-out sources show no skill.
        if protocol == "random" and (self.source_r2() or 0) >= (SKILL_R2 if self._many_labs else SKILL_R2_FEW_GROUPS):
            return None
        # Where no lab is named, a handful of routes or test conditions is one lab's plan, not several sources.
        if protocol == "source" and self._count(protocol) < FEW_GROUPS and not any(self._examples.comparable_labs):
            return None
        group = self._groups(protocol)
        # An alloy that a fine-tuned model's starting model has learned cannot be held out.
        unseen = self._new_to_start >= {"alloy": NEW_ALLOY, "system": NEW_SYSTEM}.get(protocol, KNOWN_ALLOY)
        if (key := bytes(group) + bytes(unseen)) not in self._done:
            splits = [(train, test[unseen[test]]) for train, test in group_splits(group, self._seed) if len(train) >= 3]
            splits = scorable(self._examples, splits)
            # Where held-out labs set the width, the other protocols only tell the skill, and half the folds do that.
            aside = protocol != "source" and self._many_labs and (self.source_r2() or 0) >= SKILL_R2
            some = splits[: FOLDS // 2] if aside and len(group) >= _AMPLE else splits
            self._done[key] = self._run(self._affordable(group, some)) if len(splits) >= 3 else None
        return self._done[key]

    def _affordable(self, group: Array, splits: Sequence[Split]) -> Sequence[Split]:
        """Where fits are costly, the first few splits that hold out enough rows and groups to calibrate on."""
        least = 16 if self._config.slow else 200 if len(group) > _LARGE else math.inf
        for count in range(1, len(splits)):
            held = np.concatenate([test for _, test in splits[:count]])
            if len(held) >= 90 and len(set(group[held])) >= least:
                return splits[:count]
        return splits

    def _run(self, splits: Sequence[Split]) -> HeldOut:
        """Held-out rows are asked as questions are, with what they leave out filled in."""
        examples, parts = self._examples, []
        splits = [(train, test[:: len(test) // _MOST_ASKED + 1]) for train, test in splits]
        sets = [examples.take(train) for train, _ in splits]
        for number, predictor in enumerate(self._config.fit_many(sets, self._seed)):
            support = Support.fit(sets[number].cases)
            cases = support.complete(predictor.complete(examples.cases.take(splits[number][1]))[0])[0]
            estimate = possible(predictor.predict(cases), examples.quantity)
            novelty = np.minimum(support.locate(cases)[1], self._new_to_start[splits[number][1]])
            parts.append(HeldOut.of_split(examples, number, splits[number], estimate, novelty))
        return HeldOut.joined(parts)


def _novelty_to_start(examples: Examples) -> Array:
    """How new each row is to the model that is being fine-tuned. With none, all are wholly new."""
    if not (examples.start and (learned := examples.start.alloys)):
        return np.full(len(examples), NEW_SYSTEM)
    elements = sorted({*learned.elements, *examples.cases.elements})
    systems = set(map(bytes, learned.fractions_of(elements) > 0))
    of_system = np.array([bytes(row) in systems for row in examples.cases.fractions_of(elements) > 0])
    return np.select([is_same_alloy(examples.cases, learned), of_system], [KNOWN_ALLOY, NEW_ALLOY], NEW_SYSTEM)
