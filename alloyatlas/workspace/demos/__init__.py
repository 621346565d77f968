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


DEMOS = {
    "hardness": Demo(
        "A hard, light, cobalt-free alloy of at most five elements",
        {"mpea": "hardness"},
        Path(__file__).with_name("hard-light.toml"),
    ),
}


def find_demo(name: str) -> Demo:
    if name not in DEMOS:
        raise InputError(f"There is no demo {name!r}. The demos are: {', '.join(DEMOS)}.")
    return DEMOS[name]
