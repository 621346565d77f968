"""The published data sets, each with a card that gives its credit, licence and caveats."""

from collections.abc import Callable
from dataclasses import dataclass

from alloyatlas.domain.errors import InputError
from alloyatlas.domain.text import did_you_mean, quoted
from alloyatlas.domain.vocabulary import Vocabulary
from alloyatlas.ingest.datasets import dft, literature, mpea, nrkg, printing
from alloyatlas.ingest.outcome import Outcome

_FU = "Fu et al. (2026), doi:10.1038/s41467-026-77119-6"
_NR_KG = "There are no DOIs. Processing terms are Chinese, kept as written, and model-translated in the vocabulary."
_Z_SCORES = "Columns of unknown scale keep the unit z, and are not physical values. Simulated ones are marked computed."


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
    Dataset(
        "hea-corrosion",
        "Corrosion current and potential of Al-Co-Cr-Cu-Fe-Mn-Ni alloys: 151 rows",
        "The NR-KG authors (HEA-CRD), github.com/MatrixBrain/NR-KG",
        "MIT",
        (
            "All in 3.5 wt% NaCl at room temperature, and of about 80 distinct alloys.",
            "lin_2 and lin_212, and lin_3 and lin_211, are each one measurement entered twice. Another compilation "
            "gives currents 10 to 1000 times different for those, and for lin_46, lin_207 to lin_209 and lin_227.",
            _NR_KG,
        ),
        nrkg.read_corrosion,
    ),
    Dataset(
        "hea-hardness",
        "Hardness of Al-Co-Cr-Cu-Fe-Mn-Ni alloys: 397 rows",
        "The NR-KG authors (HEA-HD), github.com/MatrixBrain/NR-KG",
        "MIT",
        ("Many rows repeat each other or rows of mpea; `alloyatlas audit` lists them.", _NR_KG),
        nrkg.read_hardness,
    ),
    Dataset(
        "hea-dft",
        "DFT energies, moments and displacements of FCC and BCC Fe-Ni-Co-Cr-Mn/Pd alloys: 364 structures",
        "Wang et al. (2022), doi:10.1038/s41524-022-00945-x",
        "MIT",
        (
            "The structures are relaxed, so they give away the RMSD and much of the energy.",
            "NiCoPd_sqsfcc, FeCrMn_sqsbcc and Fe24Ni24Co24Cr24Mn64_sqsfcc disagree with their names. Their labels "
            "are kept, and their structures are left out.",
            "Five moments per atom are 1.5 times what their cells' moments give. They are kept as published, and "
            "`alloyatlas audit` lists them.",
        ),
        dft.read,
    ),
    Dataset(
        "ni-ded",
        "Defects in Ni superalloys made by directed energy deposition: 142 rows, 5 alloys",
        _FU,
        "Apache-2.0",
        (printing.INFERRED_SCALE, "Compositions, laser power and scan speed are recovered from z-scores.", _Z_SCORES),
        printing.read_ni,
    ),
    Dataset(
        "al-lpbf",
        "Density of Al alloys made by laser powder bed fusion: 163 rows, 11 alloys",
        _FU,
        "Apache-2.0",
        ("Only the compositions are recovered from z-scores.", _Z_SCORES),
        printing.read_al,
    ),
    Dataset(
        "lpbf-density",
        "Relative density of six alloys made by laser powder bed fusion: 1,579 rows from 86 papers",
        "Barrionuevo et al., Sci. Data 12, 375 (2025)",
        "None in the repository; reported as CC0",
        ("The alloys are named without compositions, so each has its grade's nominal one.",),
        printing.read_density,
    ),
    Dataset(
        "hea-literature",
        "Routes and phases of high-entropy alloys, extracted by a language model: 12,427 rows",
        "Chizhevskiy et al., Sci. Data 13, 612 (2026)",
        "CC BY 4.0",
        (
            "Noisy. Its records are marked extracted, and stay out of training unless asked for.",
            "Rows whose formula has variables, is ambiguous or is an oxide are left out, and listed.",
            "Only the first-named method becomes the route; the full text is in each record's notes.",
        ),
        literature.read,
    ),
)


def find_dataset(name: str) -> Dataset:
    for dataset in DATASETS:
        if dataset.name == name.lower().replace("_", "-"):
            return dataset
    names = [dataset.name for dataset in DATASETS]
    raise InputError(f"There is no data set {quoted(name)}.{did_you_mean(name, names)} They are: {', '.join(names)}.")
