"""Time and peak memory with 10,000 and with 100,000 synthetic records, on both stores."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from benchmarks.common import USERS_NEO4J_URI, prose, python, table
from tests.support import neo4j_server
from tests.support.synthetic import synthetic_rows, write_rows

SIZES = (10_000, 100_000)
STORES = ("Embedded", "Neo4j")
STEPS = {
    "Import": "assert w.import_file(folder / 'synthetic.csv').added",
    "Import one more": "assert w.import_file(folder / 'one.csv').added",
    "Search": "assert w.search('Al0.5CoCrFeNi', quantity='hardness', least=300, phase='FCC')",
    "Training pull": "w.examples('hardness')",
    "Train `auto`": "w.train('hardness')",
    "Train `nrkg`": "w.train('hardness', model='nrkg')",
    "Predict as many, from a table": "w.predict('hardness', file=folder / 'synthetic.csv')",
    "Export as CSV": "w.export(folder / 'out.csv')",
    "Export the archive": "w.export(folder / 'out.zip')",
}
_MODELS = ("Train `auto`", "Train `nrkg`", "Predict as many, from a table")
"""Past the training pull, these are the same work on either store."""
_PRELUDE = (
    "import alloyatlas, pathlib, sys; folder = pathlib.Path(sys.argv[1]); w = alloyatlas.open(folder / 'atlas'); "
)
_STATUS = "; print(pathlib.Path('/proc/self/status').read_text())"
"""It has the process's own peak memory. The peak that `wait4` gives starts from its parent's."""


@contextmanager
def empty_store(store: str, size: int) -> Iterator[tuple[Path, Mapping[str, str]]]:
    """A folder with `synthetic.csv`, and the environment that points at a new store."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_rows(folder / "synthetic.csv", synthetic_rows(size))
        write_rows(folder / "one.csv", synthetic_rows(1, seed=1))
        if store == "Embedded":
            yield folder, {}
        else:
            with neo4j_server.running(folder / "server", protected_uri=USERS_NEO4J_URI, heap="6g") as server:
                yield folder, server.environment


def program(step: str, folder: Path) -> list[object]:
    """Python's arguments."""
    return ["-W", "ignore", "-c", _PRELUDE + STEPS[step] + _STATUS, folder]


def run(step: str, folder: Path, environment: Mapping[str, str]) -> tuple[float, float]:
    """Seconds, and peak MB."""
    seconds, status = python(*program(step, folder), environment=environment)
    return seconds, int(status.partition("VmHWM:")[2].split()[0]) / 1024


def report(data: Path) -> Iterator[str]:
    rows = []
    for store in STORES:
        found, steps = [], [step for step in STEPS if store == "Embedded" or step not in _MODELS]
        for size in SIZES:
            with empty_store(store, size) as (folder, environment):
                found.append([run(step, folder, environment) for step in steps])
        for step, small, large in zip(steps, *found, strict=True):
            rows.append((store, step, small[0], large[0], round(large[0] / small[0], 1), small[1], large[1]))
    yield prose(
        """Each step runs in a new process, whose start-up counts. The records are synthetic, each a distinct alloy with
        two measurements. Neo4j runs on the same machine with a 6 GB heap, which the memory columns leave out. Models
        are timed on one store, since past the training pull their work is the same."""
    )
    yield table(["Store", "Step", "10,000: s", "100,000: s", "Ratio", "10,000: peak MB", "100,000: peak MB"], rows)
