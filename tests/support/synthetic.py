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
