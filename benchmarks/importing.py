"""Time and peak memory of importing synthetic records: `python -m benchmarks.importing [embedded|neo4j]`."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.common import USERS_NEO4J_URI, header, row
from tests.support import neo4j_server
from tests.support.synthetic import synthetic_rows, write_rows

SIZES = (10_000, 100_000)


def measure(store: str, file: Path, size: int, environment: dict[str, str]) -> None:
    command = [sys.executable, "-m", "alloyatlas", "import", str(file), "-w", str(file.with_suffix(f".{store}"))]
    start = time.perf_counter()
    process = subprocess.Popen(command, env=os.environ | environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"The import of {size} records failed.")
    row([store, f"{size:,}", time.perf_counter() - start, usage.ru_maxrss / 1024])


def main(stores: list[str]) -> None:
    header("Store", "Records", "Seconds", "Peak MB")
    with tempfile.TemporaryDirectory() as name:
        files = {size: write_rows(Path(name, f"synthetic-{size}.csv"), synthetic_rows(size)) for size in SIZES}
        for size, file in files.items() if "embedded" in stores else ():
            measure("embedded", file, size, {})
        if "neo4j" in stores:
            with neo4j_server.running(Path(name, "server"), protected_uri=USERS_NEO4J_URI, heap="6g") as server:
                for size, file in files.items():
                    server.wipe()
                    measure("neo4j", file, size, server.environment)


if __name__ == "__main__":
    main(sys.argv[1:] or ["embedded", "neo4j"])
