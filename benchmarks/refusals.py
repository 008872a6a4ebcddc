"""How long, and how much memory, it takes to refuse input that is past a limit.

python benchmarks/refusals.py
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from oversized import REFUSALS

MOST_SECONDS, MOST_MEGABYTES = 2, 500


def refusal(arguments):
    """The seconds from launch to exit, and the peak memory in MB."""
    command, start = [sys.executable, "-m", "ecs_umans", *arguments], time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != 2:
        sys.exit(f"not refused: {arguments}")
    return time.perf_counter() - start, usage.ru_maxrss / 1000


def main():
    missed = False
    # A child's peak memory starts at its parent's, so another process makes the files.
    with multiprocessing.Pool(1) as maker:
        for make in REFUSALS:
            with tempfile.TemporaryDirectory() as folder:
                arguments = maker.apply(make, [Path(folder)])
                seconds, megabytes = sorted(refusal(arguments) for _ in range(3))[1]
            is_quick = seconds < MOST_SECONDS and megabytes < MOST_MEGABYTES
            print(
                f"{make.__name__:<26}{seconds:5.2f} s{megabytes:6.0f} MB", "" if is_quick else "!"
            )
            missed |= not is_quick
    return missed


if __name__ == "__main__":
    sys.exit(main())
