"""Stands in for the lab of the tutorial: `python examples/pretend_lab.py batch.xlsx` fills in a lab sheet.

The values are synthetic. They follow the same made-up formulas as those in copper-alloys.csv, with scatter.
"""

import math
import random
import re
import sys

import openpyxl


def measure(cr: float, zr: float, mg: float, ageing: float, scatter: random.Random) -> tuple[int, float]:
    """Hardness (HV) and conductivity (%IACS) of copper with these wt%, quenched and then aged for 3 h at that °C."""
    dissolved = 0.6 * math.tanh(cr / 0.5) + 0.15 * math.tanh(zr / 0.12)  # Only this much can precipitate.
    peak = math.exp(-(((ageing - 465) / 85) ** 2))
    hardness = 58 + 85 * math.sqrt(dissolved) * peak + 55 * mg
    still_dissolved = 0.12 + 0.6 / (1 + math.exp((ageing - 405) / 22))
    conductivity = 100 / (1.03 + 1.1 * dissolved * still_dissolved + 0.05 * cr + 0.15 * zr + 0.8 * mg)
    return round(scatter.gauss(hardness, 2.5)), round(scatter.gauss(conductivity, 0.6), 1)


def fill_in(sheet: str) -> None:
    book, scatter = openpyxl.load_workbook(sheet), random.Random(0)
    header, *rows = book.active.rows
    for row in rows:
        cells = {heading.value: cell for heading, cell in zip(header, row, strict=True)}
        # A sheet has no column for an element that none of its alloys has.
        cr, zr, mg = (cells[name].value if name in cells else 0 for name in ("Cr (wt%)", "Zr (wt%)", "Mg (wt%)"))
        ageing = float(re.search(r"ageing at ([\d.]+) °C", cells["processing"].value)[1])
        hardness, conductivity = measure(cr, zr, mg, ageing, scatter)
        cells["measurement: hardness (HV)"].value = hardness
        cells["measurement: conductivity (%IACS)"].value = conductivity
    book.save(sheet)
    print(f"Filled in {len(rows)} rows of {sheet} with synthetic results.")


if __name__ == "__main__":
    fill_in(sys.argv[1])
