"""Synthetic alloys with a known answer, for tests and scale benchmarks. None of this is real data."""

import csv

import numpy as np

ELEMENTS = ("Al", "Co", "Cr", "Fe", "Ni")


def true_hardness(at_percent, annealed=False):
    return 150 + 12 * at_percent.get("Al", 0) + 2 * at_percent.get("Cr", 0) - 60 * annealed


def synthetic_rows(count, seed=0, noise=8.0):
    """Hardness rises with Al and Cr and falls on annealing; the current falls tenfold with each 10 at% of Cr."""
    generator = np.random.default_rng(seed)
    for i in range(count):
        shares = generator.uniform([0.1, 1, 1, 1, 1], [1.5, 2, 2, 2, 2]) * (np.arange(5) != generator.integers(1, 9))
        amounts = dict(zip(ELEMENTS, (100 * shares / shares.sum()).round(3).tolist(), strict=True))
        annealed = i % 2
        yield {
            "id": f"syn-{seed}-{i}",
            **{f"{symbol} (at%)": amount for symbol, amount in amounts.items()},
            "processing": "casting; annealing" if annealed else "casting",
            "phases": "FCC" if amounts["Al"] < 10 else "FCC+BCC" if amounts["Al"] < 17 else "BCC",
            "hardness (HV)": round(true_hardness(amounts, annealed) + generator.normal(0, noise), 2),
            "icorr (uA/cm2)": float(f"{10 ** (2 - amounts['Cr'] / 10 + generator.normal(0, 0.05)):.4g}"),
            "doi": f"10.1000/synthetic.{i % max(15, count // 20)}",
        }


def write_rows(path, rows):
    rows = list(rows)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
    return path


def synthetic_cell(at_percent, seed=0, lattice="fcc", rattle=0.03):
    """About 32 atoms of roughly this composition, shaken as if relaxed."""
    from ase.build import bulk

    atoms = bulk("Fe", lattice, a={"fcc": 3.6, "bcc": 2.87}[lattice], cubic=True).repeat(
        (2, 2, 2 if lattice == "fcc" else 4)
    )
    edges = np.cumsum(list(at_percent.values())) / sum(at_percent.values())
    symbols = np.array(list(at_percent))[np.searchsorted(edges, (np.arange(32) + 0.5) / 32)]
    atoms.symbols = np.random.default_rng(seed).permutation(symbols).tolist()
    atoms.rattle(rattle, seed=seed)
    return atoms


def as_structure(atoms):
    from alloyatlas.domain.structure import Structure

    return Structure(
        tuple(atoms.symbols), tuple(atoms.cell.array.ravel().tolist()), tuple(atoms.positions.ravel().tolist())
    )


def synthetic_crystals(count, seed=0, offset=0.0):
    """Fe-Ni-Cr cells whose energies follow the composition and lattice, and whose RMSD is how hard they were shaken."""
    generator = np.random.default_rng(seed)
    for i in range(count):
        lattice, rattle = ("fcc", "bcc")[i % 2], generator.uniform(0.01, 0.1)
        shares = dict(zip(("Cr", "Fe", "Ni"), generator.uniform(0.3, 1, 3), strict=True))
        atoms = synthetic_cell(shares, 1000 * seed + i, lattice, rattle)
        cr, fe, ni = (atoms.symbols.count(symbol) / 32 for symbol in shares)
        formation = 0.6 * cr * ni - 0.3 * fe * ni + 0.04 * (lattice == "bcc") + offset
        atoms.info = {
            "phase": lattice,
            "formation_energy_eV_atom": formation,
            "total_energy_eV_atom": formation - 9.5 * cr - 8.3 * fe - 5.5 * ni,
            "rmsd_Å": rattle * 3**0.5,
        }
        yield atoms
