"""How the benchmarks time things. A shared machine's speed drifts, so rivals always take turns."""

import multiprocessing
import os
import re
import statistics
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple


class Run(NamedTuple):
    step: float
    start_up: float
    """Everything but the steps, in seconds."""
    megabytes: float


def run_engine(engine, file, steps):
    """`engine` is a name from engines.py, or the path of UMANS's console program."""
    if isinstance(engine, Path):
        command = [engine, "-i", file, "-t", "1"]
    else:
        command = [sys.executable, Path(__file__).with_name("engines.py"), engine, file, str(steps)]
    start = time.perf_counter()
    one_thread = os.environ | {"OMP_NUM_THREADS": "1"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=one_thread) as process:
        said = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    whole = time.perf_counter() - start
    if not (used := re.search(r"Computation time used: (\S+) seconds", said)):
        sys.exit(f"{engine} did not finish {file}:\n{said}")
    return Run(float(used[1]) / steps, whole - float(used[1]), usage.ru_maxrss / 1024)


def apart(function, *arguments):
    """Call it in another process. A child's peak memory includes its parent's, so we stay small."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def seconds(action, *arguments, **options):
    start = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - start


def ratio(slow, fast):
    """The median of the rounds' ratios, with the least and the most."""
    ratios = [a / b for a, b in zip(slow, fast, strict=True)]
    return f"{statistics.median(ratios):.3g} ({min(ratios):.3g}-{max(ratios):.3g})"
