import warnings
from dataclasses import replace

import esper
import numpy as np
import pytest

from ecs_umans import Component, Simulation, SimulationWarning, System, load_scenario, system
from ecs_umans.components import Goal, Heading, Identity, Kinematics, Neighbourhood, Position
from ecs_umans.inspection import Diagnosis
from ecs_umans.processors import Outputs, PedestrianVelocity
from ecs_umans.resources.agents import Agents

import pinned
from support import Probe, random_crowd, scene, walker


class Tired(Component):
    level: float = 0.0


def findings(process, **declared):
    kind = type("Mine", (System,), {"process": process, **declared})
    with Simulation.from_file("circle", strict=True) as sim, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        sim.add_system(kind())
        sim.step(5)
        with sim.fork():  # so what it keeps can still be saved
            return "\n".join(sim.warnings)


def turn(self):
    self.world.columns(Heading)["preferred_vy"] += 1


def accelerate(self):
    self.world.columns(Kinematics)["ay"] += 5


def mask_first(self):
    bodies = self.world.columns(Kinematics)
    bodies[bodies["vx"] > 0]["max_speed"] = 0.1


def rows_first(self):
    self.world.columns(Kinematics)["max_speed"][[0, 1]][0] = 0.1


def look(self):
    self.seen = self.world.columns(Position)["x"].sum()


def look_through_esper(self):
    self.seen = sum(position.x for _, position in esper.get_component(Position))


def keep_columns(self):
    self.kept = getattr(self, "kept", self.world.columns(Kinematics)["vx"])


def keep_by_row(self):
    self.tired = getattr(self, "tired", np.zeros(len(self.world)))
    self.tired += self.world.columns(Kinematics)["vx"]


def remember(self):
    now = self.world.columns(Kinematics)["vx"].copy()
    self.change, self.last = abs(now - self.last).sum(), now


def keep_pairs(self):
    self.last = self.last if self.last is not None else self.world.resource(Neighbourhood).pairs(2)


def detach(self):
    self.world.detach_from([0], Goal)


@pytest.mark.parametrize(
    ("process", "declared", "finding"),
    [
        (turn, {}, "changes Heading"),
        (turn, {"before": "CostEvaluation", "reads": [Heading]}, "not in its writes"),
        (turn, {}, "Heading.preferred_vy after CostEvaluation has used it, which has no effect"),
        (turn, {"phase": "sense", "writes": [Heading]}, "before PreferredVelocity sets it"),
        (accelerate, {"before": "Optimisation", "writes": [Kinematics]}, "before Optimisation"),
        (accelerate, {"after": "Movement", "writes": [Kinematics]}, "after Movement has used"),
        (mask_first, {"writes": [Kinematics]}, "a copy of the columns"),
        (rows_first, {"writes": [Kinematics]}, "a copy of the columns"),
        (look, {}, f"uses Position ({__file__}:"),
        (look_through_esper, {}, "uses Position"),
        (keep_columns, {"reads": [Kinematics]}, "keeps the columns of Kinematics in self.kept"),
        (keep_by_row, {"reads": [Kinematics]}, "keeps self.tired, with an item for each row"),
        (remember, {"reads": [Kinematics], "last": 0}, "keeps self.last, with an item for each"),
        (keep_pairs, {"last": None}, "keeps self.last, which goes by rows"),
        (detach, {}, "changes Goal"),
    ],
)
def test_a_mistake_is_named(process, declared, finding):
    assert finding in findings(process, **declared)


def careful(self):
    bodies, around = self.world.columns(Kinematics), self.world.resource(Neighbourhood)
    is_east = bodies["vx"] > 0
    bodies["max_speed"][is_east] = 1.0
    bodies[0]["mass"] = 2.0
    chosen = bodies[is_east]
    chosen["preferred_speed"] = 0.9
    bodies[is_east] = chosen
    self.speeds = bodies["vx"][is_east]
    self.speeds[:] = 0
    self.latest = np.bincount(around.pairs(2).i, minlength=len(self.world))
    self.middle = self.world.resource(Agents).positions.mean(axis=0)
    accelerate(self)


def test_a_sound_system_gets_no_warning():
    assert findings(careful, writes=[Kinematics], after="Optimisation") == ""


def test_a_compiled_system_is_checked_too():
    @system(writes=[Kinematics, Tired], before="CostEvaluation")
    def Early(agent):
        agent.kinematics.ax += 1.0
        agent.tired.level += agent.vx

    with Simulation.from_file("circle", strict=True) as sim:
        sim.add_system(Early())
        with pytest.warns(SimulationWarning, match="Early writes Kinematics.ax before"):
            sim.step(3)
        assert len(sim.warnings) == 1


@pytest.mark.parametrize("count", [2, 3, 24, 300])
def test_rows_move_in_every_step_at_any_size(count):
    crowd = [walker((k, k % 7)) for k in range(count)]
    with Simulation(scene(*crowd), strict=True) as sim:
        probe = Probe(lambda world: world.columns(Identity)["id"].tolist())
        probe.reads = (Identity,)
        sim.add_system(probe)
        sim.step(10)
    assert (np.diff(probe.seen, axis=0) != 0).all()


@pytest.mark.filterwarnings("ignore::ecs_umans.SimulationWarning")  # the runs are cut short
@pytest.mark.parametrize("name", ["station", "crowd"])
def test_it_changes_no_result_of_the_built_in_systems(name):
    pinned.own_state()
    scenario = scene(*random_crowd(0, 250, 20), policy="RVO")
    if name == "station":
        scenario = replace(
            load_scenario(pinned.AMID / "station.xml"), systems=[], outputs=Outputs()
        )
        scenario = replace(scenario, navigation=replace(scenario.navigation, limits="sfpe"))

    def outcome(strict):
        with Simulation(scenario, strict=strict, processors=[PedestrianVelocity()]) as sim:
            sim.add_system(diagnosis := Diagnosis())
            sim.step(200 if name == "station" else 20)
            assert not [each for each in sim.warnings if each.startswith("strict")]
            return sim.agents.positions.tobytes(), sim.arrived, str(diagnosis.findings())

    assert outcome(True) == outcome(False)


def test_two_passes_in_no_declared_order_are_named():
    @system(writes=[Tired])
    def First(agent):
        agent.tired.level += 1.0

    second = Probe(lambda world: None)
    second.reads = (Tired,)
    with Simulation.from_file("circle", strict=True) as sim:
        sim.add_system(second)
        sim.add_system(First())
        with pytest.warns(SimulationWarning, match="reads Tired before First writes it"):
            sim.step()


def test_the_command_fails_on_a_finding(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from ecs_umans import System\nfrom ecs_umans.components import Goal\n"
        "class Mine(System):\n    def process(self): self.world.columns(Goal)['x'] += 1\n"
    )
    command = "run", "circle", "--end-time", "0.3", "--plugin", tmp_path / "mine.py", "--system"
    status, _, errors = cli(*command, "Mine", "--strict")
    assert (status, "mine.py:4" in errors, "found 1 mistake" in errors) == (1, True, True)
    assert cli(*command, "Mine")[::2] == (0, "")


def test_a_misspelt_every_gets_a_warning_without_strict():
    with pytest.warns(SimulationWarning, match="evry has no effect; did you mean 'every'"):
        type("Mine", (System,), {"evry": 50})
