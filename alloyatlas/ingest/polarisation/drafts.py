"""From a potentiostat file to a fit on the wanted scale, and from a fit to a draft record."""

from __future__ import annotations

import math
from dataclasses import replace

from alloyatlas.domain.cells import Cell
from alloyatlas.domain.electrodes import electrode_shift, find_electrode
from alloyatlas.domain.errors import InputError
from alloyatlas.domain.polarisation import TafelFit
from alloyatlas.domain.text import three_figures, tidy
from alloyatlas.domain.vocabulary import Vocabulary
from alloyatlas.ingest.polarisation.curves import Curve
from alloyatlas.ingest.polarisation.tafel import extrapolate

AREAS = (1e-8, 1e5)


def fit_curve(
    curve: Curve,
    source: str,
    *,
    area: float | None = None,
    region: tuple[float, float] | None = None,
    reference: str | None = None,
    to: str | None = None,
) -> TafelFit:
    """`region` is in mV on the scale of the result: against `to` if that is given, else as the file has it."""
    area, warnings = _area(curve, area)
    measured = _reference(curve, reference)
    wanted = _electrode(to) or measured
    if wanted and not measured:
        raise InputError(f"The file does not name its reference electrode. Give --reference to convert to {wanted}.")
    if not measured:
        warnings.append("The reference electrode is not stated, so Ecorr cannot be compared. Give --reference.")
    if region and not (len(region) == 2 and all(map(math.isfinite, region))):
        raise InputError("A region is two potentials in mV.")
    shift = electrode_shift(measured, wanted) if measured and wanted else 0.0
    fit = extrapolate(curve.potential + shift, curve.current / (area or 1), region)
    low, high = Vocabulary.from_entries().quantities["icorr"].usual
    if not low <= fit.icorr <= high:
        warnings.append(f"icorr is outside {low:g} to {high:g} µA/cm². Check the current's unit and the area.")
    return replace(
        fit, warnings=(*warnings, *fit.warnings), source=source, area=area, reference=wanted, scan_rate=curve.scan_rate
    )


def _area(curve: Curve, given: float | None) -> tuple[float | None, list[str]]:
    if curve.per_area:
        return None, ["The file gives a current density already, so the area is not used."] * (given is not None)
    area = curve.area if given is None else given
    if area is None:
        raise InputError("The file gives a current but no electrode area. Give --area in cm².")
    if not AREAS[0] <= area <= AREAS[1]:
        raise InputError(f"The area is {area:g} cm², and must be between {AREAS[0]:g} and {AREAS[1]:g}. Give --area.")
    if given is None and curve.default_area:
        return area, ["The file's area is 1 cm², which Gamry also writes when none is entered. Confirm it with --area."]
    if curve.area and not curve.default_area and not math.isclose(area, curve.area, rel_tol=0.01):
        return area, [f"The file says {curve.area:g} cm²; the given {area:g} cm² is used."]
    return area, []


def _electrode(written: str | None) -> str | None:
    return (find_electrode(written) or tidy(written) or None) if written else None


def _reference(curve: Curve, written: str | None) -> str | None:
    stated, given = curve.reference, _electrode(written)
    if stated and stated.casefold() in ("ocp", "eoc", "ocv", "ecorr"):
        raise InputError(f"The potentials are against {stated}, so Ecorr is lost. Export them against the reference.")
    if stated and given and not given.startswith(stated):
        raise InputError(f"The file's potentials are against {stated}, not {given}. To convert them, give --to.")
    return given or stated


def draft_table(
    fit: TafelFit, formula: str | None, processing: str | None, electrolyte: str | None
) -> list[list[Cell]]:
    """A header and a row for `import`. A potential with no reference electrode stays in the evidence alone."""
    area = f", area {fit.area:g} cm²" if fit.area else ""
    evidence = (
        f"{fit.source}: cathodic Tafel line from {fit.region[0]:.0f} to {fit.region[1]:.0f} mV, "
        f"{fit.slope:.0f} mV a decade, to Ecorr at {fit.ecorr:.0f} mV{area}."
    )
    cells: dict[str, Cell] = {
        "formula": formula,
        "processing": processing,
        "icorr (µA/cm²)": f"~{three_figures(fit.icorr)}" if fit.approximate else float(f"{fit.icorr:.3g}"),
        "ecorr (mV)": round(fit.ecorr) if fit.reference else None,
        "reference electrode": fit.reference,
        "electrolyte": electrolyte,
        "scan rate (mV/s)": fit.scan_rate,
        "evidence": " ".join([evidence, *fit.warnings]),
    }
    return [list(cells), list(cells.values())]
