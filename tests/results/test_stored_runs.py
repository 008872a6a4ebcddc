"""Result folders: measuring them again, and what a failing disk leaves of them."""

import json
import subprocess
import sys

import numpy as np
import pytest

from ecs_umans import InputError, Simulation, SimulationWarning, load_results, measure
from ecs_umans import processors as p
from ecs_umans.files.names import FORMATS

RUN = [sys.executable, "-m", "ecs_umans", "run", "toric-flow", "-o", "out"]


def processors():
    area = (-2, -2, 2, 2)
    return [
        p.PedestrianVelocity(back_steps=3),
        p.PedestrianTargetId(),
        p.FootStep(),
        p.PedestrianEndTime(),
        p.PedestrianEvacuationTime(),
        p.PedestrianWaitingTime(area=area),
        p.PedestrianDensityGaussian(),
        p.FundamentalDiagramD(area=area, box=(-4, -4, 4, 4)),
        p.Flow(line=(0, -4, 0, 4)),
        p.MaxOverlap(),
    ]


@pytest.mark.parametrize("format_", FORMATS)
@pytest.mark.parametrize("name", ["staggered", "toric-flow", "bottleneck"])
def test_measuring_a_stored_run_equals_measuring_it_live(tmp_path, name, format_):
    options = {"end_time": 17, "output": tmp_path, "formats": [format_]}
    with Simulation.from_file(name, processors=processors(), **options) as sim:
        sim.run()
    live = measure(tmp_path, processors())
    assert not list(tmp_path.glob("*.part"))
    tolerance = {"table": 1e-3, "csv": 1e-3, "umans": 1e-3}.get(format_, 1e-9)
    for table in "steps", "pedestrians", "summary", "events":
        np.testing.assert_allclose(
            live[table].to_pandas(), sim.results[table].to_pandas(), atol=tolerance
        )
    with Simulation.from_file(name, end_time=17, processors=processors()) as sim:
        sim.run()
    np.testing.assert_allclose(
        live["positions"].to_pandas(), sim.results["positions"].to_pandas(), atol=tolerance
    )


@pytest.mark.parametrize("format_", ["table", "sqlite"])
def test_a_thinned_run_is_measured_at_its_own_resolution(cli, tmp_path, format_):
    cli("run", "toric-flow", "-o", tmp_path, "--every", 5, "--end-time", 10, "--format", format_)
    with pytest.warns(SimulationWarning, match="only some of the steps"):
        thinned = measure(tmp_path, [p.PedestrianVelocity(), p.EvacuationTime()])
    with Simulation.from_file(
        "toric-flow", end_time=10, processors=[p.PedestrianVelocity(back_steps=5)]
    ) as sim:
        sim.run()
    np.testing.assert_allclose(
        thinned["positions"]["velocity"][-60:],
        sim.results["positions"]["velocity"][-60:],
        atol=1e-5,
    )
    assert thinned.summary == {"evacuationTime": -1}


def test_measuring_never_replaces_its_source(cli, tmp_path):
    cli("run", "circle", "-o", tmp_path, "--end-time", 1, "--format", "pedpy")
    for source in tmp_path, tmp_path / "pedpy.txt":
        with pytest.raises(InputError, match="would replace the run"):
            measure(source, [p.MaxOverlap()], output=tmp_path)
    assert load_results(tmp_path).run["complete"]


def test_files_take_their_names_at_the_end_and_can_be_read_before(tmp_path):
    with Simulation.from_file("circle", output=tmp_path, formats=FORMATS) as sim:
        sim.step(3)
        assert {len(sim.results[name]) for name in sim.results} == {72, 24}
        assert {file.suffix for file in tmp_path.iterdir()} == {".part", ".json"}
    assert {len(table) for table in load_results(tmp_path).values()} == {72, 24}
    assert load_results(tmp_path).run["complete"] is False


def test_a_folder_from_a_later_version_is_refused(tmp_path):
    Simulation.from_file("circle", output=tmp_path).close()
    manifest = json.loads((tmp_path / "run.json").read_text())
    (tmp_path / "run.json").write_text(json.dumps(manifest | {"format_version": 3}))
    with pytest.raises(InputError, match="later version"):
        load_results(tmp_path)


@pytest.mark.skipif(sys.platform == "win32", reason="there is no limit on a file's size to set")
@pytest.mark.parametrize("format_", FORMATS)
def test_when_the_disk_takes_no_more_the_cause_is_named_and_whole_steps_stay(tmp_path, format_):
    import resource

    with Simulation.from_file("toric-flow") as sim:  # fills the compile cache
        sim.step()
    limit = 50_000 if format_ == "umans" else 5_000_000
    failed = subprocess.run(
        [*RUN, "--format", format_, "--end-time", "400" if format_ == "umans" else "1e5"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert failed.returncode == 1
    assert failed.stderr.startswith("error: cannot write out")
    assert ("disk" if format_ == "sqlite" else "File too large") in failed.stderr

    results = load_results(tmp_path / "out")
    steps = results["pedpy" if format_ == "pedpy" else "positions"]["timeStep"]
    assert (results.run["complete"], results.run["error"] in failed.stderr) == (False, True)
    assert steps.tolist() == np.repeat(np.arange(1, results.run["steps"] + 1), 60).tolist()
    assert len(steps) > 10_000


@pytest.mark.parametrize("format_", ["table", "parquet"])
def test_a_killed_run_is_readable_and_can_be_replaced(cli, tmp_path, format_):
    with subprocess.Popen(
        [*RUN, "--format", format_, "--end-time", "1e7"],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        readings = (line for line in process.stdout if "real time" in line)
        next(readings)
        process.kill()
    (part,) = (tmp_path / "out").glob("positions.*.part")
    part.write_bytes(part.read_bytes()[:-7])
    assert len(load_results(tmp_path / "out")["positions"]) > 1000
    assert cli("run", "circle", "-o", tmp_path / "out", "--end-time", 1)[0] == 0
    assert not list((tmp_path / "out").glob("*.part"))


def test_a_table_that_was_sorted_anew_is_refused(cli, tmp_path):
    cli("run", "circle", "--end-time", 1, "-o", tmp_path)
    header, *rows = (tmp_path / "positions.txt").read_text().splitlines(keepends=True)
    by_agent = sorted(rows, key=lambda row: int(row.split()[1]))
    (tmp_path / "positions.txt").write_text("".join([header, *by_agent]))
    status, _, errors = cli("measure", tmp_path, "-p", "EvacuationTime")
    assert (status, "not sorted by timeStep" in errors) == (2, True)
