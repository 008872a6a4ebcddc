"""A 200-run sweep on one core, on two and on Dask; and a worker over 1,000 runs.

    python benchmarks/studies.py [ROUNDS]

It needs Linux, and the dask extra.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from timing import ratio, seconds

from ecs_umans.studies import load_study

SCENE = Path(__file__).parents[1] / "scenarios/validation/AO_300.xml"
SWEEP = [
    SCENE,
    "--vary=policy.Walking.time_gap=0.1..0.3",
    "--vary=agent.rad=0.2,0.22",
    "--seeds=20",
]
WITNESS = """
import os, psutil
from numba.core import event

def note(kind, what):
    with open(f"{kind}-{os.getpid()}.log", "a") as file:
        print(what, file=file)

class Listener(event.Listener):
    def on_start(self, happening):
        if (function := happening.data["dispatcher"].py_func).__module__.startswith("ecs_umans"):
            if not vars(function).get("is_helper"):
                note("compiled", f"{function.__module__}.{function.__qualname__}")

    def on_end(self, happening):
        pass

event.register("numba:compile", Listener())

def setup(sim):
    note("memory", psutil.Process().memory_info().rss)
"""


def sweep(*arguments, cores=None, **options):
    command = [sys.executable, "-m", "ecs_umans", "sweep", "-q", *arguments]
    pinned = ["taskset", "-c", cores] if cores else []
    return subprocess.Popen([*pinned, *command], **options)


def speed(rounds):
    one, two = [], []
    sweep(SCENE, "--vary=agent.rad=0.1", "-o", "warm").wait()
    for turn in range(rounds):
        one.append(seconds(sweep(*SWEEP, "-j1", "-o", f"one{turn}", cores="0").wait))
        two.append(seconds(sweep(*SWEEP, "-j2", "-o", f"two{turn}", cores="0,1").wait))
        print(f"one core {one[-1]:.1f} s, two {two[-1]:.1f} s", flush=True)
    print(f"two cores against one: {ratio(one, two)}")


def on_dask():
    dask, contact = [sys.executable, "-m", "dask"], Path("scheduler.json")
    common = ["--host=127.0.0.1", f"--scheduler-file={contact}", "--no-dashboard"]
    common += ["--dashboard-address=127.0.0.1:0"]
    worker = [*dask, "worker", *common, "--nthreads=1", "--no-nanny"]
    commands = [*dask, "scheduler", *common, "--port=0"], worker, worker
    cluster = [subprocess.Popen(each, stderr=subprocess.DEVNULL) for each in commands]
    try:
        time.sleep(10)
        study = sweep(
            *SWEEP, "-o", "dask", "--scheduler", json.loads(contact.read_text())["address"]
        )
        time.sleep(20)
        cluster[1].kill()
        done = Path("dask/journal.jsonl").read_text().count("\n")
        study.wait()
    finally:
        for process in cluster:
            process.kill()
    one, two, far = (
        load_study(f).runs.arrow.drop_columns("compute_time") for f in ("one0", "two0", "dask")
    )
    print(f"a Dask worker was killed after {done} of {len(far)} runs")
    print(f"the same measurements in all three: {one == two == far}")


def workers():
    Path("witness.py").write_text(WITNESS)
    cold = os.environ | {"NUMBA_CACHE_DIR": str(Path("cache").absolute())}
    design = "--vary=policy.Walking.time_gap=0.1..0.3", "--vary=agent.rad=0.2,0.22", "--seeds=210"
    measuring = "--end-time=5", "-p", "EvacuationTime", "-p", "PedestrianVelocity"
    sweep(SCENE, *design, *measuring, "-j2", "--plugin=witness.py", env=cold).wait()
    for log in Path().glob("memory-*.log"):
        megabytes = [int(line) / 2**20 for line in log.read_text().split()]
        kernels = Counter(Path(log.name.replace("memory", "compiled")).read_text().splitlines())
        print(
            f"a worker: {megabytes[50]:.0f} MB after 50 runs and {megabytes[-1]:.0f} MB after "
            f"{len(megabytes):,}; compiled {len(kernels)} kernels, "
            f"{sum(count > 1 for count in kernels.values())} of them twice"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        speed(int(sys.argv[1]) if sys.argv[1:] else 3)
        on_dask()
        workers()
