"""The demos: each loads published data, trains, and runs a design that ships beside this file."""

from dataclasses import dataclass
from pathlib import Path

from alloyatlas.domain.errors import InputError


@dataclass(frozen=True)
class Demo:
    title: str
    models: dict[str, str]
    """The quantity to learn from each data set."""
    specification: Path
    compared: tuple[str, ...] = ()
    """Models to compare on the first data set, on unseen alloys and sources."""
    sweep: tuple[str, ...] = ()
    """Alloys to predict with the last model."""


DEMOS = {
    "hardness": Demo(
        "A hard, light, cobalt-free alloy of at most five elements",
        {"mpea": "hardness"},
        Path(__file__).with_name("hard-light.toml"),
    ),
    "corrosion": Demo(
        "Hard, and slow to corrode in seawater",
        {"hea-corrosion": "icorr", "hea-hardness": "hardness"},
        Path(__file__).with_name("marine.toml"),
        ("cp-rf", "cpp-rf", "cpsp-rf", "cp-mlp", "cpp-mlp", "cpsp-mlp", "nrkg-cpp", "nrkg", "gp", "auto"),
        tuple(f"Al{x}CoCrFeNi" for x in (0, 0.25, 0.5, 0.75, 1, 1.5, 2)),
    ),
}


def find_demo(name: str) -> Demo:
    if name not in DEMOS:
        raise InputError(f"There is no demo {name!r}. The demos are: {', '.join(DEMOS)}.")
    return DEMOS[name]
