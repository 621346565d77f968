"""The published data sets, each with a card that gives its credit, licence and caveats."""

from collections.abc import Callable
from dataclasses import dataclass

from alloyatlas.domain.errors import InputError
from alloyatlas.domain.text import did_you_mean, quoted
from alloyatlas.domain.vocabulary import Vocabulary
from alloyatlas.ingest.datasets import mpea
from alloyatlas.ingest.outcome import Outcome


@dataclass(frozen=True)
class Dataset:
    name: str
    title: str
    credit: str
    licence: str
    caveats: tuple[str, ...]
    read: Callable[[Vocabulary], Outcome]

    def as_dict(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "read"}


DATASETS = (
    Dataset(
        "mpea",
        "Hardness, strength and phases of multi-principal element alloys: 1,545 rows from 265 papers",
        "Borg et al., Sci. Data 7, 430 (2020)",
        "CC BY 4.0",
        (
            "20 rows repeat another exactly, and are kept as replicates.",
            "Strength and elongation depend on the test type and temperature, which are kept as conditions.",
            "A hardness copied unchanged beside strengths at several temperatures is stored with no temperature.",
            "Calculated densities and moduli are marked computed.",
        ),
        mpea.read,
    ),
)


def find_dataset(name: str) -> Dataset:
    for dataset in DATASETS:
        if dataset.name == name.lower().replace("_", "-"):
            return dataset
    names = [dataset.name for dataset in DATASETS]
    raise InputError(f"There is no data set {quoted(name)}.{did_you_mean(name, names)} They are: {', '.join(names)}.")
