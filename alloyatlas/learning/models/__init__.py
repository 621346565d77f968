"""The models, by name. Each is imported when first used, so that plain ones do not load torch."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from alloyatlas.domain.errors import ModelError
from alloyatlas.domain.extras import require
from alloyatlas.domain.text import did_you_mean

if TYPE_CHECKING:
    from alloyatlas.learning.models.base import Config


class Preset(NamedTuple):
    config: str
    """The module in this package, and the `Config` in it."""
    fields: Mapping[str, Any] = {}
    """Those that differ from its defaults."""
    offered: bool = False
    """Whether a user would choose it. The others are ablations and baselines, for comparisons."""


DEFAULT = "auto"

_ON_TORCH = ("kgat.", "ecnet.")
"""The packages whose models need torch to answer. `nrkg` needs it only to train."""

_PAPERS_NRKG: dict[str, Any] = {
    "other_quantities": False,
    "relations": False,
    "neighbours": False,
    "wary": False,
    "number_clip": 2.0,
    "width": 128,
    "batch": 512,
    "steps": 200,
    "rate": 5e-3,
}

PRESETS = {
    "auto": Preset("auto.model.AutoConfig", offered=True),
    "gp": Preset("gp.GpConfig", offered=True),
    "forest": Preset("forest.ForestConfig", offered=True),
    "nrkg": Preset("nrkg.model.NrkgConfig", offered=True),
    "nrkg-single": Preset("nrkg.model.NrkgConfig", {"other_quantities": False}),
    "nrkg-paper": Preset("nrkg.model.NrkgConfig", _PAPERS_NRKG),
    "nrkg-cpp": Preset("nrkg.model.NrkgConfig", _PAPERS_NRKG | {"with_structure": False}),
    "kgat": Preset("kgat.model.KgatConfig", offered=True),
    "kgat-no-edges": Preset("kgat.model.KgatConfig", {"wiring": "none"}),
    "kgat-shuffled": Preset("kgat.model.KgatConfig", {"wiring": "shuffled"}),
    "kgat-no-physics": Preset("kgat.model.KgatConfig", {"physics": False}),
    "uq-mlp": Preset("kgat.model.KgatConfig", {"layer": "none", "wiring": "none"}),
    "uq-cnn": Preset("kgat.model.KgatConfig", {"layer": "convolution", "wiring": "none"}),
    "ecnet": Preset("ecnet.model.EcnetConfig", offered=True),
    "ecnet-lattice": Preset("ecnet.model.EcnetConfig", {"relaxed": False, "pace": 0.15}, offered=True),
    "ecnet-network": Preset("ecnet.model.EcnetConfig", {"whole_cell": False}),
    "ecnet-single": Preset("ecnet.model.EcnetConfig", {"whole_cell": False, "multi_task": False}),
    "ecnet-coulomb": Preset("ecnet.model.EcnetConfig", {"whole_cell": False, "envelope": "coulomb"}),
    "cp-rf": Preset("frameworks.FrameworkConfig", {"stages": "cp", "learner": "rf"}),
    "cpp-rf": Preset("frameworks.FrameworkConfig", {"stages": "cpp", "learner": "rf"}),
    "cpsp-rf": Preset("frameworks.FrameworkConfig", {"stages": "cpsp", "learner": "rf"}),
    "cp-mlp": Preset("frameworks.FrameworkConfig", {"stages": "cp", "learner": "mlp"}),
    "cpp-mlp": Preset("frameworks.FrameworkConfig", {"stages": "cpp", "learner": "mlp"}),
    "cpsp-mlp": Preset("frameworks.FrameworkConfig", {"stages": "cpsp", "learner": "mlp"}),
}


def offered() -> tuple[str, ...]:
    return tuple(name for name, each in PRESETS.items() if each.offered)


def preset(name: str) -> Config:
    if name not in PRESETS:
        raise ModelError(
            f"The model {name!r} is not one of {', '.join(offered())}, or an ablation.{did_you_mean(name, PRESETS)}"
        )
    module, config = PRESETS[name].config.rsplit(".", 1)
    if module.startswith(_ON_TORCH):
        require("torch", f"The model {name}")
    found: Config = getattr(import_module(f"{__name__}.{module}"), config)(name=name, **PRESETS[name].fields)
    return found


def kind_for(kind: str, *, structures: bool) -> str:
    """The kind that answers a question with or without crystal structures, so that each sees what it learned from."""
    other = preset(kind).without_structure
    if not structures:
        return other or kind
    if kind != "auto" and not other:
        raise ModelError(f"{kind} does not look at structures. Use ecnet, or give it a formula.")
    return "ecnet" if kind == "auto" else kind
