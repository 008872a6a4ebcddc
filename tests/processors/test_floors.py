"""Measurements in a building, against what the positions table says."""

import json
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from ecs_umans import (
    AgentSpec,
    InputError,
    Simulation,
    SimulationWarning,
    load_scenario,
    measure,
)
from ecs_umans import processors as p
from ecs_umans.processors import Area, Key, OutputProcessor, attribute

BUILDING = Path(__file__).parents[1] / "views/two_storeys.xml"
WEST, BOTTOM, TOP = (0, 0, 4, 6), (10, 1, 10, 3), (5, 1, 5, 3)


def listed():
    return [
        *(p.AreaDensityCounting(id=f, area=WEST, floor=f) for f in ("ground", "first")),
        p.AreaDensityVoronoi(area=(5, 1, 10, 3), floor="west"),
        p.AreaSpeed(area=(5, 1, 10, 3), floor="west"),
        p.FundamentalDiagramA(line=(7, 1, 7, 3), floor="west", window=2),
        p.FundamentalDiagramB(area=(6, 1, 9, 3), floor="west"),
        p.PedestrianLineCross(id="below", line=BOTTOM, floor="ground"),
        p.PedestrianLineCross(id="bottom", line=BOTTOM, floor="west"),
        p.PedestrianLineCross(id="top", line=TOP, floor="west"),
        p.PedestrianLineCross(id="above", line=TOP, floor="first"),
        p.Flow(id="up", line=(4.5, 0, 4.5, 6), floor="first"),
        p.Flow(id="down", line=(4.5, 0, 4.5, 6), floor="ground"),
        p.TestPedestrianWaitingTime(area=WEST, floor="ground", maximum=10),
        p.PedestrianDensityCounting(),
        p.MaxOverlap(),
        p.FootStep(),
        p.PedestrianTrajectory(),
    ]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("building")
    with Simulation.from_file(BUILDING, output=folder, processors=listed(), threads=1) as sim:
        sim.run()
    return folder, {name: table.to_pandas() for name, table in sim.results.items()}


def standing(places, *processors):
    """One step, with someone at each (x, y, floor) who cannot move."""
    agents = [
        AgentSpec(position=(x, y), floor=floor, max_speed=1e-9, preferred_speed=1e-9)
        for x, y, floor in places
    ]
    scenario = replace(load_scenario(BUILDING), agents=agents, sources=())
    with Simulation(scenario, processors=processors, threads=1) as sim:
        sim.step()
        return sim.results


@pytest.mark.parametrize("floor", ["ground", "first"])
def test_an_area_counts_those_on_its_floor(run, floor):
    rows, steps = run[1]["positions"], run[1]["steps"]
    inside = rows.timeStep[(rows.floor == floor) & (rows.x < 4)]
    expected = np.bincount(inside, minlength=len(steps) + 1)[1:]
    assert expected[0] == {"ground": 8, "first": 12}[floor]
    np.testing.assert_array_equal(steps[f"areaDensityCounting-PID{floor}"], expected)


def test_a_line_at_the_end_of_a_flight_counts_everyone_from_either_side(run):
    people, rows = run[1]["pedestrians"].set_index("pedestrianId"), run[1]["positions"]
    on_the_stair = rows[rows.floor == "west"].groupby("pedestrianId").timeStep
    for names, steps in (
        (("top", "above"), on_the_stair.min() - 1),
        (("bottom", "below"), on_the_stair.max()),
    ):
        one, other = (people[f"crossTime-PID{name}"].dropna() for name in names)
        assert one.equals(other)
        assert list(one.index) == list(steps.index)
        assert len(one) == 12
        np.testing.assert_allclose(one, 0.1 * steps + 0.05, atol=0.0501)


@pytest.mark.parametrize(("name", "floor", "count"), [("up", "first", 12), ("down", "ground", 8)])
def test_a_dependency_measures_on_the_same_floor(run, name, floor, count):
    rows = run[1]["positions"]
    starters = rows.pedestrianId[(rows.timeStep == 1) & (rows.floor == floor)]
    before = rows[rows.pedestrianId.isin(starters) & (rows.x < 4.5)]
    times = 0.1 * before.groupby("pedestrianId").timeStep.max()
    assert (count - 1) / run[1]["summary"][f"flow-PID{name}"][0] == pytest.approx(
        np.ptp(times), abs=0.1
    )


def test_the_cells_on_a_flight_share_its_ground(run):
    rows, steps = run[1]["positions"], run[1]["steps"]
    people = np.bincount(rows.timeStep[rows.floor == "west"], minlength=len(steps) + 1)[1:]
    assert people.max() > 5
    np.testing.assert_allclose(steps.areaVoronoiDensity, people / 10, rtol=1e-4)


def test_a_cell_on_a_floor_has_its_walls_and_ends_at_the_stair():
    hall = (0, 0, 14, 6)
    cells = [p.AreaDensityVoronoi(id=f, area=hall, box=hall, floor=f) for f in ("ground", "first")]
    steps = standing([(3, 3, "ground"), (3, 2, "first")], *cells)["steps"]
    sizes = [1 / steps[f"areaVoronoiDensity-PID{floor}"][0] for floor in ("ground", "first")]
    assert sizes == pytest.approx([84 - 10, 84 - 10 - 1], abs=1e-3)


def test_neighbours_count_across_the_end_of_a_flight_but_not_through_a_ceiling():
    places = (10.2, 2, "ground"), (9.9, 2, "west"), (10.2, 2, "first"), (3, 1, "first")
    results = standing(places, p.PedestrianDensityCounting(), p.PedestrianOverlap())
    assert (math.pi * results["positions"]["countingDensity"]).round().tolist() == [2, 2, 1, 1]
    assert results["pairs"].arrow.to_pylist()[0]["overlapPedestrianId"] == 1
    assert results["pairs"]["distance"] == pytest.approx([0.3], abs=1e-3)


def test_the_gaussian_density_has_the_walls_of_each_floor():
    places = (2.3, 4.5, "ground"), (2.3, 4.5, "first")
    results = standing(places, p.PedestrianDensityGaussian(standard_deviation=0.3, scale=20))
    below, above = results["positions"]["gaussian20Density"]
    along_x = (math.erf(1.3 / 0.3 / 2**0.5) - math.erf(1 / 2**0.5)) / 2
    assert above - below == pytest.approx(along_x * math.erf(0.5 / 0.3 / 2**0.5), rel=0.01)


def test_moves_and_paths_name_their_floors(run):
    rows, moves = (run[1][name].query("pedestrianId == 0") for name in ("positions", "events"))
    assert list(moves.endFloor[:-1]) == list(moves.startFloor[1:]) == list(rows.floor)
    ends = [move["end"] for move in json.loads(run[1]["pedestrians"].trajectory[0])[:-1]]
    assert [end["floor"] for end in ends] == list(rows.floor)
    np.testing.assert_allclose([end["z"] for end in ends], rows.z, atol=1e-6)


def test_the_folder_measures_as_the_run_did(run):
    stored = measure(run[0], listed())
    for name in "positions", "steps", "pedestrians", "summary", "events":
        live, again = (
            each.select_dtypes("number") for each in (run[1][name], stored[name].to_pandas())
        )
        np.testing.assert_allclose(again, live, rtol=1e-3, atol=1e-4)


def test_measurements_go_on_from_a_checkpoint(run, tmp_path):
    options = {"output": tmp_path / "a", "processors": listed(), "threads": 1}
    with Simulation.from_file(BUILDING, **options) as sim:
        sim.step(70)
        with sim.fork(output=tmp_path / "b") as twin:
            twin.run()
    for file in run[0].glob("*.txt"):
        assert (tmp_path / "b" / file.name).read_bytes() == file.read_bytes()


def test_without_a_floor_it_is_the_first_listed_with_a_warning():
    places = (1, 1, "ground"), (1, 1, "first"), (2, 2, "first")
    with pytest.warns(SimulationWarning, match="is measured on ground, which is listed first"):
        results = standing(places, p.AreaDensityCounting(area=WEST))
    assert results["steps"]["areaDensityCounting"].tolist() == [1]


def test_a_line_on_a_flight_that_names_the_floor_is_warned_of():
    with pytest.warns(SimulationWarning, match="misses those on west.*say floor=west"):
        standing([(1, 1, "ground")], p.Flow(line=(7, 1, 7, 3), floor="ground"))


def test_a_users_processor_takes_a_floor_or_is_warned_of():
    class Everywhere(OutputProcessor):
        key, columns = Key.STEP, ("people",)
        area: Area = attribute()

        def update(self, state):
            self.write(len(state.agents_in(self.area)))

    class OnItsFloor(Everywhere):
        floor: str | None = attribute(None)

        def update(self, state):
            super().update(state.on_floor(self.floor))

    places = (1, 1, "ground"), (1, 1, "first"), (2, 2, "first")
    assert standing(places, OnItsFloor(area=WEST, floor="first"))["steps"]["people"][0] == 2
    with pytest.warns(SimulationWarning, match="Everywhere has an area or a line but no floor"):
        standing(places, Everywhere(area=WEST))


def test_an_unknown_floor_is_an_error_at_its_line(tmp_path):
    block = (
        '<Outputs>\n<Processor name="Flow" measurementLineId="1,1,1,2" floor="frist"/></Outputs>'
    )
    text = BUILDING.read_text().replace("</Simulation>", f"{block}</Simulation>")
    (file := tmp_path / "a.xml").write_text(text)
    with pytest.raises(InputError, match=r"a.xml:16: .*no floor 'frist'; did you mean 'first'"):
        load_scenario(file)
    file.write_text(text.replace("frist", "first").replace('from="ground"', 'from="cellar"'))
    with pytest.raises(InputError, match="cellar") as raised:
        load_scenario(file)
    assert "Flow" not in str(raised.value)
    with pytest.raises(InputError, match="Flow: there is no floor 'first'; put a <Floor>"):
        Simulation.from_file("circle", processors=[p.Flow(line=TOP, floor="first")])
