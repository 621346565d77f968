"""What the training routes cover: by what a step does, whatever it is called."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from alloyatlas.domain.notice import Notice
from alloyatlas.learning.data.cases import Cases
from alloyatlas.learning.data.flags import Flag
from alloyatlas.learning.data.states import step_numbers
from alloyatlas.physics.alloys import Array

_WORKED = 0.05
"""True strain."""


@dataclass(frozen=True)
class Treatments:
    ranges: dict[str, list[float]]
    """The least and greatest `temperature` and `time` of any hold, and `reduction` of any cold work."""
    conditions: list[str]
    """Those of `_conditions` that some row is in."""
    always: list[str] = field(default_factory=list)
    """Those that every row with a route is in, so that the data cannot show an alloy without them."""

    @classmethod
    def fit(cls, cases: Cases) -> Treatments:
        pooled: dict[str, list[Array]] = {}
        for name in step_numbers(cases) & cases.numbers.keys():
            if len(stated := cases.numbers[name][~np.isnan(cases.numbers[name])]):
                pooled.setdefault(name.rpartition("_")[2], []).append(stated)
        ranges = {kind: [float(min(map(min, v))), float(max(map(max, v)))] for kind, v in sorted(pooled.items())}
        seen = {name: rows for name, rows in _conditions(cases).items() if rows.any()}
        return cls(ranges, list(seen), [name for name, rows in seen.items() if rows[cases.routed].all()])

    def state_flags(self, cases: Cases) -> Iterator[Flag]:
        if not cases.routed.any():
            return
        for name, rows in _conditions(cases).items():
            if name not in self.conditions:
                text = f"The route leaves the alloy {name}, and no training row is."
                yield Flag.outside(rows, Notice("untrained_process", text, about="processing"))
            elif name in self.always:
                text = f"The route does not leave the alloy {name}, and every training row is."
                yield Flag.outside(cases.routed & ~rows, Notice("untrained_process", text, about="processing"))

    def number_flags(self, cases: Cases, units: Mapping[str, str]) -> Iterator[Flag]:
        """For a model that takes the state, and so learns alike from the numbers of every step."""
        for name in sorted(step_numbers(cases) & cases.numbers.keys()):
            kind, values = name.rpartition("_")[2], cases.numbers[name]
            if kind in self.ranges:
                low, high = self.ranges[kind]
                unit = units.get(name) or {"temperature": "°C", "time": "h", "reduction": "%"}[kind]
                yield Flag.out_of_range(name, values, low, high, unit, slack=5 if unit == "°C" else 1e-6 * high)
            else:
                text = f"No training data states {name} or any {kind} like it, so it cannot show what that does."
                yield Flag.outside(~np.isnan(values), Notice("ignored_input", text, about=name))


def _conditions(cases: Cases) -> dict[str, Array]:
    state = cases.state
    heated = (state["annealed"] == 1) | (state["aged"] == 1)
    return {"heat treated": heated, "aged": state["aged"] == 1, "cold worked": state["stored work"] > _WORKED}
