"""The forward sweep of a scan, and the potential at which its current changes direction."""

from __future__ import annotations

import numpy as np
from scipy.ndimage import median_filter
from scipy.signal import find_peaks

from alloyatlas.domain.errors import InputError
from alloyatlas.domain.polarisation import Series

MIN_POINTS = 15
_TURN = 20.0
"""A scan has turned once it has come back this many mV."""


def forward_sweep(potential: Series, current: Series) -> tuple[Series, Series]:
    """The first sweep, sorted by potential. A run down from open circuit to the starting potential is not one."""
    end = _turn(potential)
    rest = potential[end:]
    if potential[end] < potential[0] and rest.max() > potential[0] + _TURN:
        sweep = slice(end, end + _turn(rest) + 1)
    else:
        sweep = slice(0, end + 1)
    order = np.argsort(potential[sweep], kind="stable")
    if len(order) < MIN_POINTS:
        raise InputError(f"The first sweep has {len(order)} points, and a Tafel fit needs {MIN_POINTS}.")
    return potential[sweep][order], current[sweep][order]


def _turn(potential: Series) -> int:
    """The index at which the first sweep ends."""
    moved = potential[np.abs(potential - potential[0]).clip(max=_TURN).argmax()] - potential[0]
    onward = potential if moved >= 0 else -potential
    back = np.flatnonzero(np.maximum.accumulate(onward) - onward > _TURN)
    return int(onward[: back[0] if len(back) else None].argmax())


def corrosion_potential(potential: Series, current: Series) -> tuple[float, Series, list[str]]:
    """Ecorr, the current with cathodic values negative whatever the file's convention, and warnings."""
    step = np.ptp(potential) / len(potential)
    width = int(np.clip(15 / max(step, 1e-9), 3, 201)) | 1
    if (current >= 0).all() or (current <= 0).all():
        current = np.abs(current) * np.sign(potential - _dip(potential, np.abs(current)))
    elif np.median(current[:width]) > 0:
        current = -current
    anodic = median_filter(current, width, mode="nearest") > 0
    rises = np.flatnonzero(~anodic[:-1] & anodic[1:])
    if not len(rises):
        raise InputError("The current never changes direction, so the scan does not pass through Ecorr.")
    at = int(rises[0])
    ecorr = float(potential[at : at + 2].mean())
    near = np.abs(potential - ecorr) <= 8
    near[at : at + 2] = True
    if np.ptp(current[near]) and np.ptp(potential[near]):
        slope, offset = np.polyfit(potential[near] - ecorr, current[near], 1)
        if slope > 0 and abs(offset / slope) <= max(8, step):
            ecorr -= float(offset / slope)
    again = potential[rises[-1]] - ecorr > 30
    return ecorr, current, ["The current changes direction more than once; Ecorr is the lowest crossing."] * int(again)


def _dip(potential: Series, size: Series) -> float:
    """Where a current with no sign passes through zero: its lowest sharp minimum, since passivation makes others."""
    if size.any():
        depth = -np.log10(np.maximum(size, size[size > 0].min() / 10))
        for at in find_peaks(depth, prominence=0.5)[0]:
            near = np.abs(potential - potential[at]) <= 30
            flanks = np.interp(potential[at] + np.array([-40, 40]), potential, median_filter(size, 3))
            if size[at] == size[near].min() and (flanks > 3 * size[at]).all() and not _lone(size, at, flanks.min()):
                below, above = size[at - 1], size[at + 1]
                other = at - 1 if below < above else at + 1
                return float(potential[at] + (potential[other] - potential[at]) * size[at] / (size[at] + size[other]))
    raise InputError("The current has one sign and no sharp minimum, so the scan does not pass through Ecorr.")


def _lone(size: Series, at: int, flank: float) -> bool:
    """Whether a minimum is one dropped reading, such as a change of current range makes."""
    return bool(min(size[at - 1], size[at + 1]) > 0.8 * flank)
