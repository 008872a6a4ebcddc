"""What a run says of itself is true, and names the cause."""

import json
from dataclasses import replace

import pytest

from ecs_umans import Simulation, SimulationWarning
from ecs_umans.inspection import Diagnosis
from ecs_umans.navigation import Door, Navigation, Place
from ecs_umans.validation.layouts import crowd, opening

from support import box, floor_of, saved, scene, walker

ROOM = -4, -5, 4, 0


def findings_of(scenario, until):
    with Simulation(scenario) as sim:
        sim.add_system(diagnosis := Diagnosis())
        sim.run(until=until)
        return diagnosis.findings()


def test_a_finding_names_the_door_that_holds_people():
    room = opening(1, 0.2, (8, 5), crowd(20, ROOM))
    gate = Door(id="gate", line=(-0.5, 0, 0.5, 0), open=False)
    (finding,) = findings_of(replace(room, navigation=replace(room.navigation, doors=[gate])), 30)
    assert len(finding.ids) == 20
    assert "got stuck at the closed door gate" in str(finding)


def test_a_model_that_stalls_is_not_told_to_add_routing():
    scenario = scene(
        walker((-3, 3), (3, 3)),
        policy="SocialForces",
        obstacles=floor_of((-8, -4, 0, 4), (0, -0.4, 0.2, 0.4), (0.2, -4, 8, 4)),
        navigation=Navigation(),
    )
    (finding,) = findings_of(scenario, 30)
    assert (finding.kind, "--route" in str(finding)) == ("stall", False)


def test_a_start_inside_a_wall_gets_a_warning_before_the_run(cli, tmp_path):
    scenario = scene(walker((5, 5), (9, 5)), obstacles=[box(4, 4, 6, 6)], end_time=1)
    _, out, errors = cli("check", saved(scenario, tmp_path))
    assert ("agent 0 starts inside an obstacle" in errors, "1 warning" in out) == (True, True)
    with Simulation(replace(scenario, agents=[walker((0, 0))])) as sim:
        sim.agents.add(walker((4, 5)))
        with pytest.warns(
            SimulationWarning, match=r"agent 2 starts inside an obstacle, at \(5, 4.5"
        ):
            sim.agents.add(walker((5, 4.5)))


@pytest.mark.parametrize(
    ("floor", "least", "most"),
    [
        ([(0, 0, 20, 10), (0, 10.2, 20, 15)], 20, 45),  # a third of it is sealed
        ([(0, 0, 18, 15), (18, 4.875, 18.2, 5.125), (18.2, 0, 20, 15)], 75, 100),
    ],
)
def test_people_who_are_put_elsewhere_are_counted(floor, least, most, cli, tmp_path):
    scenario = scene(
        policy="pedestrian",
        end_time=60,
        obstacles=floor_of(*floor),
        navigation=Navigation(places=[Place(id="out", area=(19, 0, 20, 10))]),
        sources=[crowd(100, (0, 0, 20, 15), "out", radius=0.1)],
    )
    _, out, errors = cli("run", saved(scenario, tmp_path), "-o", tmp_path / "out")
    run = json.loads((tmp_path / "out/run.json").read_text("utf-8"))
    moved = run["plugins"]["Sources"]["moved"]["0"]
    assert least <= moved <= most
    said = f"{moved} of the 100 people of source 0 would have started where there is no way out"
    assert said in " ".join(out.split())
    assert any(said in each for each in run["warnings"])
    assert "people will be put elsewhere" in errors


@pytest.mark.filterwarnings("ignore:.*put elsewhere")
def test_a_checkpoint_keeps_the_count_of_those_put_elsewhere(tmp_path):
    scenario = scene(
        policy="pedestrian",
        obstacles=floor_of((0, 0, 20, 10), (0, 10.2, 20, 15)),
        navigation=Navigation(places=[Place(id="out", area=(19, 0, 20, 10))]),
        sources=[crowd(60, (0, 0, 20, 15), "out", rate=10)],
    )
    with Simulation(scenario) as sim:
        sim.run(until=4)
        sim.save(tmp_path / "saved.zip")
        sim.run(until=8)
        with Simulation.load(tmp_path / "saved.zip") as resumed:
            resumed.run(until=8)
            assert "of the 60 people" in sim.warnings[-1]
            assert resumed.warnings[-1] == sim.warnings[-1]


def test_cleared_is_when_the_last_one_left(cli, tmp_path):
    trickle = replace(crowd(10, ROOM), rate=1, start_time=30)
    file = saved(replace(opening(1, 0.2, (8, 5), trickle), end_time=60), tmp_path)
    out = cli("run", file, "-o", tmp_path / "out", "-p", "EvacuationTime")[1]
    cleared = json.loads((tmp_path / "out/run.json").read_text("utf-8"))["cleared"]
    assert 42 < cleared < 50
    assert f"The last one left at {cleared:g} s" in " ".join(out.split())


def test_a_place_is_not_cleared_while_anyone_is_there_or_to_come():
    with Simulation(opening(1, 0.2, (8, 5), replace(crowd(2, ROOM), rate=0.04))) as sim:
        for until, present in (1, 1), (24, 0):
            sim.run(until=until)
            assert (len(sim.agents), sim.cleared) == (present, None)
        while len(sim.agents) or sim.agents.total < 2:
            sim.step()
        left_at = sim.time
        sim.step(10)
        with sim.fork() as other:
            assert sim.cleared == other.cleared == pytest.approx(left_at)
