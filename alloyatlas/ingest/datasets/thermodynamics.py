"""Thermodynamic databases: E. Povoden-Karadeniz's open ones (TU Wien, ODbL 1.0), or the user's own."""

from pathlib import Path

from alloyatlas.ingest.datasets.files import from_github
from alloyatlas.ingest.tables.grids import read_text

_ROOT = "pycalphad/binder/ceb55a9382039611b992c9e1fec0166bf84b73ec/multicomponent-databases"
_OPEN = {
    "mc_ni": ("mc_ni_v2.034.pycalphad.tdb", "73e349f0bf946b0be4b57ef22bb0fd66ada9fe1a7ff5f6b7037de3ca03d7c8ec"),
    "mc_al": ("mc_al_v2.032.pycalphad.tdb", "54624a7b064106333d541d2a5e81d972d8a83a549f6ecee8ead2aa66900d6d20"),
}


def read_database(name: str) -> str:
    """The text of `mc_ni`, `mc_al` or a TDB file."""
    if name not in _OPEN:
        return read_text(Path(name))
    file, sha256 = _OPEN[name]
    return from_github(f"{_ROOT}/{file}", sha256).read().decode("latin-1")
