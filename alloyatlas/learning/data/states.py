"""Cases with each route replaced by the state that it leaves, so that routes that end alike look alike."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

import numpy as np

from alloyatlas.domain.quantity import Quantity
from alloyatlas.domain.text import shipped
from alloyatlas.learning.data.cases import Cases
from alloyatlas.physics.alloys import Array
from alloyatlas.physics.melting import mean_melting_point
from alloyatlas.physics.state import Lineages, numbers_in_state
from alloyatlas.physics.treatments import Kind, treatment_of

GRAIN_SIZE = "grain_size"
STRENGTHS = ("yield_strength", "ultimate_strength", "hardness", "hardness_hb")
"""The quantities that take the grain size as an input."""

TENSILE = ("yield_strength", "ultimate_strength", "elongation", "plastic_elongation", "uniform_elongation")
"""The quantities that mean a test in tension, unless another is named."""

_TEMPERATURES = {"annealed": ("peak temperature", "hottest"), "aged": ("ageing", "last ageing temperature")}
_IN_STATE = (Kind.ANNEALING, Kind.AGEING, Kind.COLD_WORK, Kind.COOLING)
_SHIPPED = frozenset(shipped("processes.toml")) - {"hot isostatic pressing"}


def is_input(quantity: Quantity) -> bool:
    return quantity.role != "measurement" or quantity.name == GRAIN_SIZE


def is_in_state(lineage: tuple[str, ...]) -> bool:
    """Whether the state tells all that a model learns of this step."""
    return treatment_of(lineage).kind in _IN_STATE and lineage[0] in _SHIPPED


def as_states(cases: Cases) -> Cases:
    """The state's columns are numbers. The routes keep what it does not tell: the making, and a user's own steps."""
    kept, index, read = _kept_steps(cases.routes)
    numbers = {name: values for name, values in cases.numbers.items() if name not in read}
    state, melting = dict(cases.state), mean_melting_point(cases)
    # In kelvin, one route gives one number whatever the alloy.
    for flag, names in _TEMPERATURES.items():
        state |= {name: np.where(state[flag] == 1, state[name] * melting, np.nan) for name in names}
    return replace(cases, routes=kept, route_of=index[cases.route_of], numbers=numbers | state)


def step_numbers(cases: Cases) -> set[str]:
    """The numbers that reach a model through the state."""
    return _kept_steps(cases.routes)[2]


@lru_cache(maxsize=64)
def _kept_steps(routes: tuple[Lineages, ...]) -> tuple[tuple[Lineages, ...], Array, set[str]]:
    numbers: dict[Lineages, int] = {}
    index = [numbers.setdefault(_without_state(route), len(numbers)) for route in routes]
    return tuple(numbers), np.array(index), {name for route in routes for name in numbers_in_state(route)}


def _without_state(route: Lineages) -> Lineages:
    kept = (lineage for lineage in route if not is_in_state(lineage))
    return tuple(lineage[:1] if treatment_of(lineage).kind in _IN_STATE else lineage for lineage in kept)
