"""The report's figures, against counts that are made in other ways."""

import itertools
import json
import math
import shutil
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pytest
import shapely

from ecs_umans import (
    Agents,
    Clock,
    InputError,
    RunError,
    Simulation,
    SimulationWarning,
    System,
    ToricWorld,
    load_scenario,
)
from ecs_umans.navigation import Navigation, Place, Source
from ecs_umans.plugins import Seed
from ecs_umans.processors import Flow, Outputs
from ecs_umans.reports import report
from ecs_umans.reports.site import Site
from ecs_umans.results.tables import load_results
from ecs_umans.specs.system import SystemSpec

from support import ROOT, box, coasting, scene, walker

pytestmark = pytest.mark.filterwarnings("ignore::ecs_umans.SimulationWarning")

HOUSE = """<Simulation delta_time="0.1" end_time="90">
  <World>
    <Floor id="ground" elevation="0">
      <FloorPlan wkt="POLYGON ((0 0, 12 0, 12 4, 14 4, 14 5, 12 5, 12 8, 3 8, 3 10, 2 10, 2 8,
                                0 8, 0 0))"/>
    </Floor>
    <Floor id="first" elevation="3"><FloorPlan wkt="POLYGON ((0 0, 12 0, 12 8, 0 8, 0 0))"/></Floor>
    <Stair id="main" from="ground" to="first" bottom="9,1,9,2.5" top="4,1,4,2.5"/>
  </World>
  <Policies file="pedestrian"/>
  <Navigation>
    <Place id="east" area="13,4,14,5"/>
    <Place id="north" area="2,9,3,10"/>
    <Place id="desk" floor="first" area="9,5,12,8"/>
    <Door id="front" line="12,4,12,5" open="false" open_at="12" close_at="85"/>
    <Journey id="leave"><Go to="east north" shares="3 1"/></Journey>
    <Journey id="linger"><Go to="desk" wait="8"/><Go to="north"/></Journey>
  </Navigation>
  <Sources>
    <Source id="hall" area="0,3,12,8" count="32" journey="leave" population="laboratory"/>
    <Source id="office" floor="first" area="0,3,8,8" count="12" rate="2" journey="leave"/>
    <Source id="visitors" floor="first" area="8,3,12,5" count="3" rate="1" journey="linger"/>
  </Sources>
</Simulation>"""


def rows(table, by=None):
    listed = table.arrow.to_pylist()
    return {row[by]: row for row in listed} if by else listed


def store(scenario, folder, until=None, **options):
    with Simulation(scenario, seed=3, threads=1, output=folder, **options) as sim:
        sim.run(until)
    return folder


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    (file := tmp_path_factory.mktemp("house") / "house.xml").write_text(HOUSE)
    scenario = load_scenario(file)
    file.unlink()  # a report on a folder must do without it
    return scenario


@pytest.fixture(scope="module")
def folder(house, tmp_path_factory):
    lines = [
        Flow(id="front", line=(12, 4, 12, 5), floor="ground"),
        Flow(id="back", line=(2, 8, 3, 8), floor="ground"),
    ]
    return store(house, tmp_path_factory.mktemp("run"), processors=lines)


@pytest.fixture(scope="module")
def found(folder):
    with pytest.warns(SimulationWarning, match="this is one run"):
        return report(folder)


@pytest.fixture(scope="module")
def tracks(folder):
    """Each person's rows of the position table."""
    by_id = defaultdict(list)
    for row in rows(load_results(folder)["positions"]):
        by_id[row["pedestrianId"]].append(row)
    return by_id


def assert_same(one, other, names):
    for name in names:
        assert rows(one[name]) == rows(other[name]), name


def test_a_stored_run_gives_the_tables_of_its_seed(house, found):
    assert_same(report(house, seeds=1, seed=3, jobs=1), found, found)
    assert [name for name in found if not len(found[name])] == ["services"]


def test_times_and_counts_by_exit_floor_and_source(folder, found, tracks):
    def origin(first):
        if first["floor"] == "ground":
            return "hall"
        return "visitors" if first["x"] > 8 and first["y"] < 5 else "office"

    groups = {
        "exit": lambda track: "east" if track[-1]["x"] > 12 else "north",
        "floor": lambda track: track[0]["floor"],
        "source": lambda track: origin(track[0]),
    }
    for column, group_of in groups.items():
        times = defaultdict(list)
        for track in tracks.values():
            times[group_of(track)].append((track[-1]["timeStep"] + 1) / 10)
        table = rows(found[f"{column}s"], column)
        assert {name: (row["people"], row["last_max"]) for name, row in table.items()} == {
            name: (len(own), max(own)) for name, own in times.items()
        }
        assert list(found["people"][column]) == [group_of(tracks[n]) for n in sorted(tracks)]
    assert list(found["sources"]["people"]) == [32, 12, 3]
    assert found["clearing"]["max"] == load_results(folder).run["cleared"]

    ends = [track[-1]["timeStep"] + 1 for track in tracks.values()]
    curve = [sum(end <= 10 * time for end in ends) for time in found["curve"]["time"]]
    assert (list(found["curve"]["median"]), curve[-1]) == (curve, 47)


def test_flows_at_doors_are_those_of_the_processor(folder, found):
    doors, summary = rows(found["doors"], "name"), load_results(folder).summary
    exits = rows(found["exits"], "exit")
    for name, line, place in ("front", "front", "east"), ("at (2.5, 8.0)", "back", "north"):
        assert doors[name]["flow"] == pytest.approx(summary[f"flow-PID{line}"], rel=1e-5)
        assert (doors[name]["people"], doors[name]["width"]) == (exits[place]["people"], 1)
    assert "at (12.0, 4.5)" not in doors


def test_flows_on_stairs_are_changes_of_floor(found, tracks):
    times = sorted(
        next(row["timeStep"] for row in track if row["floor"] == "ground")
        for track in tracks.values()
        if track[0]["floor"] == "first"
    )
    (row,) = rows(found["stairs"])
    assert (row["floor"], row["to"], row["people"], row["width"]) == ("first", "ground", 15, 1.5)
    assert row["specific_flow"] == pytest.approx(14 / (times[-1] - times[0]) * 10 / 1.5)
    assert row["peak_flow"] == max(sum(t <= u < t + 100 for u in times) for t in times) / 10


def test_the_queue_at_a_closed_door_is_those_who_stand_before_it(found, tracks):
    def place(track, step):
        return next(((r["x"], r["y"]) for r in track if r["timeStep"] == step), None)

    eastbound = [track for track in tracks.values() if track[-1]["x"] > 12]
    near = [t for t in eastbound if math.dist(place(t, 120), (12, 4.5)) < 4]
    standing = [t for t in near if math.dist(place(t, 110), place(t, 120)) < 0.2]
    (length,) = (
        row["max"]
        for row in rows(found["queue_lengths"])
        if (row["name"], row["time"]) == ("front", 12)
    )
    assert 15 < len(standing) <= length <= len(near)
    queues = rows(found["queues"])
    assert queues[0]["name"] == "front"
    lost = sum(row["people"] * row["wait_mean"] for row in queues)
    assert lost == pytest.approx(found["people"]["queued"].sum())
    assert lost == pytest.approx(found["queue_lengths"]["max"].sum())


def test_a_wait_that_is_meant_is_no_queue_and_has_the_queues_bands(found):
    assert found["people"]["queued"][found["people"]["source"] == "visitors"].max() < 4
    for cell in rows(found["cells"]):
        is_at_desk = cell["surface"] == "first" and cell["x"] >= 9 and cell["y"] >= 5
        usual = "stair" if cell["surface"] == "main" else "walkway"
        assert cell["bands"] == ("queue" if is_at_desk else usual)


def test_densities_are_people_over_walkable_area(found, tracks):
    """By brute force, around the jam at the front door."""
    floor = shapely.box(0, 0, 12, 8) | shapely.box(12, 4, 14, 5)
    looks = defaultdict(list)
    for row in itertools.chain(*tracks.values()):
        if row["floor"] == "ground" and row["timeStep"] % 10 == 0:
            looks[(row["timeStep"] - 1) // 100].append((row["x"], row["y"]))
    cells = [c for c in rows(found["cells"]) if c["surface"] == "ground" and c["y"] > 3.6]
    jammed = [cell for cell in cells if cell["x"] > 10 and cell["density"] > 1.5]
    assert len(jammed) > 10
    for cell in jammed:
        window = shapely.box(cell["x"] - 1, cell["y"] - 1, cell["x"] + 1, cell["y"] + 1)
        worst = max(shapely.contains_xy(window, points).sum() for points in looks.values())
        assert cell["density"] == pytest.approx(worst / 10 / (window & floor).area, rel=0.005)
        assert cell["level"] == ("F" if cell["density"] > 2.15 else "E")
    level_f = rows(found["levels"])[-2]
    count = sum(cell["level"] == "F" for cell in cells)
    assert (level_f["bands"], level_f["F"]) == ("walkway", pytest.approx(0.16 * count))


def test_a_jam_does_not_show_behind_a_wall():
    lattice = itertools.product(np.arange(-3.8, 0, 0.4), np.arange(-3.8, 4, 0.4))
    crowd = [walker(each, radius=0.1) for each in lattice]
    wall = [(0, -9), (0, 9), (0, 9)]
    alone = walker((0.3, 0.1), radius=0.1)
    found = report(coasting(*crowd, alone, obstacles=[wall], end_time=5), seeds=1, jobs=1)
    cells = {(round(c["x"], 1), round(c["y"], 1)): c for c in rows(found["cells"])}
    for spot in (-2.2, 0.2), (-0.2, 0.2):
        assert cells[spot]["density"] == pytest.approx(1 / 0.4**2, abs=0.01)
        assert cells[spot]["congested"] == 5
    assert cells[0.2, 0.2]["density"] == pytest.approx(1 / (1.2 * 2), abs=0.01)
    assert cells[0.2, 0.2]["congested"] == 0
    assert list(found["people"]["congested"]) == [5] * 200 + [0]
    assert found["congestion"]["on_floor"] == 1000


def test_a_toric_world_is_as_dense_at_its_edge_as_anywhere():
    lattice = itertools.product(np.arange(-5.8, 6, 0.4), repeat=2)
    crowd = [walker(each, radius=0.1) for each in lattice]
    scenario = coasting(*crowd, world=ToricWorld(width=12, height=12), end_time=2)
    assert list(report(scenario, seeds=1, jobs=1)["cells"]["density"]) == [6.25] * 900


def corridor(seconds, **source):
    return replace(
        scene(policy="pedestrian", end_time=seconds),
        obstacles=[box(0, 2, 8, 3)],
        navigation=Navigation(places=[Place(id="out", area=(7, 0, 8, 2))]),
        sources=[Source(area=(0, 0, 3, 2), journey="out", population="adults", **source)],
    )


def test_the_spread_is_that_of_separate_runs_and_no_run_drops_out_of_it():
    def cleared(seed):
        with Simulation(corridor(15, count=2), seed=seed, threads=1) as sim:
            while sim.cleared is None:
                sim.step()
            return sim.cleared

    times = [cleared(seed) for seed in range(20)]
    found = report(corridor(15, count=2), jobs=1)
    (row,) = rows(found["clearing"])
    assert list(found["runs"]["cleared"]) == times
    expected = np.mean(times), np.std(times, ddof=1), np.median(times), max(times)
    assert (row["mean"], row["sd"], row["median"], row["p95"]) == pytest.approx(expected)
    assert not any("seeds" in each for each in found["warnings"]["warning"])

    too_soon = sorted(times[:9])[-3]
    with pytest.warns(SimulationWarning, match="2 of the 9 runs had not cleared"):
        found = report(corridor(too_soon, count=2), seeds=9, jobs=1)
    (row,) = rows(found["clearing"])
    assert (row["cleared"], row["median"]) == (7, np.median(times[:9]))
    assert [row[name] for name in ("mean", "sd", "p95", "max")] == [None] * 4
    for name in "exits", "sources", "floors":
        assert [rows(found[name])[0][each] for each in ("last_mean", "last_p95")] == [None, None]
    assert any("9 seeds are too few" in each for each in found["warnings"]["warning"])


@pytest.mark.parametrize(
    ("source", "people", "clears"),
    [
        ({"rate": 0.1, "count": 3}, 3, True),
        ({"rate": 0.1, "end_time": 15}, 2, True),
        ({"rate": 0.1, "count": 5}, 5, False),
        ({"rate": 0.1}, 3, False),
    ],
)
def test_an_empty_spell_between_two_arrivals_is_not_the_end(source, people, clears):
    found = report(corridor(29.5, **source), seeds=1, jobs=1)
    (run,) = rows(found["runs"])
    assert (run["people"], run["cleared"] is not None) == (people, clears)
    assert run["left"] == min(people, 3) == run["people"] - found["sources"]["remaining"]
    assert np.isnan(found["sources"]["last_max"][0]) != clears


def test_a_seed_stops_when_everyone_has_left_unless_a_system_may_bring_more(monkeypatch):
    class Latecomer(System):
        phase = "spawn"
        before = "Spawning"

        def process(self):
            if self.world.resource(Clock).step == 100:
                self.world.resource(Agents).add(walker((0, 0), (2, 0), remove_at_goal=True))

    steps, step = Counter(), Simulation.step
    monkeypatch.setattr(Simulation, "step", lambda sim: (steps.update("n"), step(sim)))
    plain = scene(walker((0, 0), (2, 0), remove_at_goal=True), end_time=30)
    assert report(plain, seeds=1, jobs=1)["clearing"]["max"] == pytest.approx(steps["n"] / 10)
    late = report(replace(plain, systems=[SystemSpec("Latecomer")]), seeds=1, jobs=1)
    assert (late["runs"]["left"], late["clearing"]["max"] > 10) == (2, True)


def test_a_failed_run_counts_as_not_cleared():
    class Fragile(System):
        def process(self):
            if self.world.resource(Seed).value == 1:
                raise ValueError("no luck")

    scenario = replace(corridor(12, count=1), systems=[SystemSpec("Fragile")])
    found = report(scenario, seeds=3, jobs=1)
    (row,) = rows(found["clearing"])
    assert (row["runs"], row["cleared"], row["p95"], row["mean"]) == (3, 2, None, None)
    assert "no luck" in found["runs"]["error"][1]
    with pytest.raises(RunError, match="no luck"):
        report(scenario, seeds=1, seed=1, jobs=1)


TIMES = "clearing", "runs", "curve", "exits", "floors", "sources"
MAPS = "cells", "levels", "congestion"


@pytest.mark.parametrize(
    ("thinning", "has_maps"),
    [({"every": 5}, True), ({"every": 30}, False), ({"start_time": 20}, False)],
)
def test_a_thinned_folder_gives_exact_figures_or_none(house, found, tmp_path, thinning, has_maps):
    thinned = report(store(replace(house, outputs=Outputs(**thinning)), tmp_path, until=60))
    assert_same(thinned, found, TIMES + MAPS * has_maps)
    for name in "doors", "stairs", "queues", *MAPS * (not has_maps):
        assert not len(thinned[name])
    assert any("lacks the positions" in each for each in thinned["warnings"]["warning"])


def test_a_table_that_was_cut_off_gives_no_maps(folder, found, tmp_path):
    file = shutil.copytree(folder, tmp_path / "cut") / "positions.txt"
    file.write_text("".join(file.read_text().splitlines(keepends=True)[:3000]))
    cut = report(file.parent)
    assert_same(cut, found, TIMES)
    assert (len(cut["cells"]), len(cut["queues"])) == (0, 0)


def test_a_run_that_was_stopped_has_not_cleared_and_goes_on_to_the_same(house, found, tmp_path):
    with Simulation(house, seed=3, threads=1, output=tmp_path) as sim:
        sim.run(until=16)
        sim.save(tmp_path)
        inside = len(sim.agents)
        with pytest.raises(InputError, match="still going"):
            report(tmp_path)
    stopped = report(tmp_path)
    (run,) = rows(stopped["runs"])
    assert (run["cleared"], run["stopped"], run["remaining"]) == (None, 16, inside)
    assert np.isnan(stopped["exits"]["last_max"]).all()
    assert stopped["queues"]["is_cut_short"].all()

    with Simulation.load(tmp_path, output=tmp_path, threads=1) as sim:
        sim.run()
    assert_same(report(tmp_path), found, found)


def test_a_service_points_waits_and_queue(folder, tmp_path):
    manifest = shutil.copytree(folder, tmp_path / "gate") / "run.json"
    run = json.loads(manifest.read_text())
    visits = [[0, 1.0, 1.0, 4.0], [1, 1.5, 4.0, 7.0], [2, 2.5, 7.0, None], [3, 3.2, None, None]]
    run["plugins"]["Navigation"]["services"] = {"north": {"servers": 1, "visits": visits}}
    run["plugins"]["Navigation"]["places"]["north"]["queue"] = [[2.5, 9], [2.5, 6]]
    manifest.write_text(json.dumps(run))
    found = report(manifest.parent)
    (queue,) = (row for row in rows(found["queues"]) if row["kind"] == "service")
    waits = 0, 2.5, 4.5, run["cleared"] - 3.2
    assert (queue["people"], queue["longest_max"]) == (4, 3)
    assert (queue["wait_mean"], queue["wait_max"]) == pytest.approx((np.mean(waits), waits[-1]))
    lengths = [row["max"] for row in rows(found["queue_lengths"]) if row["kind"] == "service"]
    assert lengths[:7] == [1, 2, 2, 2, 2, 1, 1]  # from 2 s on
    assert found["services"]["flow"] == pytest.approx(1 / 3)
    ground = [cell for cell in rows(found["cells"]) if cell["surface"] == "ground"]
    beside = {cell["x"] for cell in ground if cell["bands"] == "queue" and 6 < cell["y"] < 8}
    assert {2.2, 2.6, 3.0} <= beside <= {1.8, 2.2, 2.6, 3.0}


def test_an_older_folder_gives_what_it_can(folder, found, tmp_path):
    manifest = shutil.copytree(folder, tmp_path / "old") / "run.json"
    run = json.loads(manifest.read_text())
    del run["plugins"], run["cleared"]
    manifest.write_text(json.dumps(run))
    with pytest.warns(SimulationWarning, match="an earlier release wrote this folder"):
        old = report(manifest.parent)
    assert_same(old, found, ["clearing", "curve", "floors", "stairs"])
    assert list(old["exits"]["exit"]) == list(old["sources"]["source"]) == ["(not recorded)"]


def test_a_folder_of_the_first_release():
    sample = ROOT / "tests/compatibility/version-1/results"
    found = report(sample)
    assert found["runs"]["people"] == load_results(sample).run["agents"]


def test_the_openings_of_the_office_are_its_doors_and_mouths_and_not_its_corridors():
    widths = Counter(d.gateway.width for d in Site(load_scenario("office").space, {}).doorways)
    assert widths == {1: 24, 2: 4, 3: 14}  # rooms, exits, and where corridors meet
