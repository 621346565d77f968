"""Measure, and write docs/benchmarks.md: `python -m benchmarks DATA [SECTION...]`, from the repository's root."""

import argparse
import os
import platform
import re
import tempfile
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from benchmarks.common import prose

SECTIONS = {
    "accuracy": "Accuracy",
    "families": "Alloy families",
    "metallurgy": "Questions of metallurgy",
    "labs": "Labs and intervals",
    "corrosion": "Corrosion",
    "printing": "Printing",
    "graphs": "What the graph is worth",
    "replay": "Choosing experiments",
    "dft": "DFT properties",
    "transfer": "Transfer learning",
    "crystals": "General crystals",
    "drafting": "Drafting records",
    "melting": "Melting range",
    "thermodynamics": "Thermodynamics",
    "speed": "Speed",
    "release": "Against 0.1.0",
    "gaussian": "Gaussian process",
    "commands": "Commands",
    "scale": "Scale",
    "faults": "Faults",
    "dashboard": "Dashboard",
}


def introduction() -> str:
    info = Path("/proc/cpuinfo")
    processor = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    libraries = ", ".join(f"{name} {version(name).partition('+')[0]}" for name in ("scikit-learn", "torch"))
    paragraphs = (
        """`python -m benchmarks DATA` measures all of this and writes this page; name sections after it, such as
        `speed`, to measure only those. `DATA` is the [folder of published data](developing.md#what-the-tests-need),
        which does not ship with the project.""",
        f"""The machine: {os.cpu_count()} cores of {processor[1] if processor else platform.processor()},
        {memory:.0f} GB, Python {platform.python_version()}, {libraries}. Timings vary by about a quarter between
        runs.""",
        """No model sees a test fold. The fixed settings of `nrkg` and `ecnet`, the make-up of `auto` and its rules for
        steels were, however, chosen while looking at held-out scores on these same data sets, so expect slightly
        worse on new ones.""",
    )
    return "\n\n".join(["# Benchmarks", *map(prose, paragraphs)])


def write(page: Path, title: str, body: str) -> None:
    """Put one section in its place, or a new one last, and keep the others."""
    with FileLock(Path(tempfile.gettempdir(), "alloyatlas-benchmarks.lock")):
        parts = re.split(r"^## (.*)\n", page.read_text("utf-8") if page.exists() else "", flags=re.MULTILINE)
        bodies = dict(zip(parts[1::2], parts[2::2], strict=True)) | {title: body}
        sections = [f"## {name}\n\n{bodies[name].strip()}" for name in bodies]
        page.write_text("\n\n".join([introduction(), *sections]) + "\n", "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--page", type=Path, default=Path("docs/benchmarks.md"))
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - SECTIONS.keys():
        parser.error(f"{min(unknown)} is not one of {', '.join(SECTIONS)}")
    os.environ["ALLOYATLAS_MIRROR"] = str(arguments.data.resolve() / "mirror")
    for name in arguments.sections or SECTIONS:
        body = "\n\n".join(import_module(f"benchmarks.{name}").report(arguments.data.resolve()))
        write(arguments.page, SECTIONS[name], body)
        print(f"## {SECTIONS[name]}\n\n{body}\n", flush=True)


if __name__ == "__main__":
    main()
