"""A building's results name the floor of each position, and read back as they were seen live."""

import json
from pathlib import Path

import numpy as np
import pytest

from ecs_umans import InputError, Simulation, SimulationWarning, load_results, measure
from ecs_umans.processors import Key, OutputProcessor, PedestrianStartTime
from ecs_umans.processors.state import Snapshot
from ecs_umans.results.stored import frames_in

BUILDING = Path(__file__).parents[1] / "views/two_storeys.xml"


class _Witness(OutputProcessor):
    key, columns = Key.RUN, ("nothing",)

    def start(self, state):
        self.seen, self.heights = [], []

    def update(self, state):
        groups = state.agents, state.entered, state.left, state.moves
        numbers = [each.ids for each in groups] + [each.layers for each in groups]
        self.seen.append(
            [each.tolist() for each in (*numbers, state.moves.start_layers, state.floors)]
        )
        self.heights += state.heights.tolist()


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder, witness = tmp_path_factory.mktemp("building"), _Witness()
    options = {"formats": ["table", "csv", "parquet"], "processors": [witness], "threads": 1}
    with Simulation.from_file(BUILDING, output=folder, **options) as sim:
        sim.run()
        assert sim.cleared
    return folder, witness


@pytest.mark.parametrize("name", ["positions.txt", "positions.csv", "positions.parquet"])
def test_positions_have_the_floor_and_the_height(run, name):
    rows = load_results(run[0])[name].to_pandas()
    assert list(rows) == ["timeStep", "pedestrianId", "x", "y", "floor", "z"]
    assert set(rows.floor) == {"ground", "west", "first"}
    heights = np.select([rows.floor == "first", rows.floor == "west"], [3, (10 - rows.x) * 3 / 5])
    np.testing.assert_allclose(rows.z, heights, atol=2e-6)


def test_stored_states_are_the_live_ones(run):
    folder, live = run
    measure(folder, [stored := _Witness()])
    assert stored.seen == live.seen
    assert stored.heights == live.heights


def test_the_roster_has_the_first_and_the_last_floor(run, tmp_path):
    roster = load_results(run[0])["roster"]
    assert sorted(roster["startFloor"]) == ["first"] * 12 + ["ground"] * 8
    assert set(roster["endFloor"]) == {"ground"}
    with Simulation.from_file(BUILDING, output=tmp_path, threads=1) as sim:
        sim.step(3)
    assert set(load_results(tmp_path)["roster"]["endFloor"]) == {None}


def test_a_run_that_is_resumed_writes_the_same_files(run, tmp_path):
    with Simulation.from_file(BUILDING, output=tmp_path / "a", threads=1) as sim:
        sim.step(60)
        assert "west" in sim.agents.floors
        sim.save(tmp_path / "saved.zip")
    with Simulation.load(tmp_path / "saved.zip", output=tmp_path / "b", threads=1) as sim:
        sim.run()
    for name in "positions.txt", "roster.txt":
        assert (tmp_path / "b" / name).read_text() == (run[0] / name).read_text()


def test_only_a_buildings_folder_has_the_later_version(run, tmp_path):
    with Simulation.from_file("circle", output=tmp_path, threads=1) as sim:
        sim.step()
    versions = [
        json.loads((f / "run.json").read_text())["format_version"] for f in (tmp_path, run[0])
    ]
    assert versions == [1, 2]
    assert load_results(tmp_path)["positions"].columns == ["timeStep", "pedestrianId", "x", "y"]


@pytest.mark.parametrize("format_", ["umans", "sqlite"])
def test_a_format_without_floors_is_refused(tmp_path, format_):
    with pytest.raises(InputError, match=f"the {format_} format cannot tell one floor from"):
        Simulation.from_file(BUILDING, output=tmp_path, formats=[format_], threads=1)


def test_pedpy_reads_the_file_with_its_heights(tmp_path):
    with pytest.warns(SimulationWarning, match="PedPy knows no floors"):
        sim = Simulation.from_file(BUILDING, output=tmp_path, formats=["pedpy"], threads=1)
    with sim:
        sim.step()
        expected = np.column_stack([sim.agents.positions, sim.agents.heights])
    np.testing.assert_array_equal(np.loadtxt(tmp_path / "pedpy.txt")[:, 2:], expected)
    for path, cause in (tmp_path, "do not name their floors"), (tmp_path / "pedpy.txt", "building"):
        with pytest.raises(InputError, match=cause):
            measure(path, [PedestrianStartTime()])
    read = pytest.importorskip("pedpy").load_trajectory(trajectory_file=tmp_path / "pedpy.txt")
    np.testing.assert_allclose(read.data[["x", "y"]], expected[:, :2])


def test_a_floor_that_the_run_did_not_have_is_an_error(tmp_path):
    with Simulation.from_file(BUILDING, output=tmp_path, threads=1) as sim:
        sim.step()
    (file := tmp_path / "positions.txt").write_text(file.read_text().replace("first", "attic"))
    with pytest.raises(InputError, match=r"positions\.txt names the floor 'attic'"):
        measure(tmp_path, [PedestrianStartTime()])


def test_a_snapshot_without_layers_is_on_layer_0():
    def one(agent_id, **layers):
        return Snapshot(np.array([agent_id]), *np.zeros((4, 1, 2)), np.ones(1), **layers)

    assert one(5).merged(one(2, layers=np.array([3]))).layers.tolist() == [3, 0]
    assert [len(row) for row in one(5)] == [6]


@pytest.mark.parametrize("size", [1, 2, 3, 7])
def test_frames_do_not_depend_on_the_batches(size):
    steps, ids = np.array([1, 1, 1, 2, 4, 4, 5]), np.arange(7)
    rows = {"timeStep": steps, "pedestrianId": ids, "x": ids, "y": ids, "layer": ids}
    batches = ({name: each[k : k + size] for name, each in rows.items()} for k in range(0, 7, size))
    frames = [(frame.step, frame.layers.tolist()) for frame in frames_in(batches)]
    assert frames == [(1, [0, 1, 2]), (2, [3]), (4, [4, 5]), (5, [6])]
