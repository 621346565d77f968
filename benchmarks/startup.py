"""How long a newcomer waits: `python -m benchmarks.startup`."""

import statistics
import subprocess
import sys
import tempfile
from functools import partial

from benchmarks.common import header, row, timed


def main() -> None:
    header("Command", "Seconds")
    for command, repeats in (("--help", 5), ("demo", 1)):
        with tempfile.TemporaryDirectory() as folder:
            arguments = [sys.executable, "-m", "alloyatlas", "-w", folder, command]
            run = partial(subprocess.run, arguments, check=True, capture_output=True)
            row([f"`{command}`", statistics.median(timed(run)[0] for _ in range(repeats))])


if __name__ == "__main__":
    main()
