"""Saving, loading and forking from Python, with users' own state."""

import collections
import enum
import io
import json
import math
import pickle
import random
import zipfile
from dataclasses import dataclass, field

import esper
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecs_umans import (
    Component,
    InputError,
    RunError,
    Simulation,
    System,
    attribute,
    load_policy,
    measure,
)
from ecs_umans.checkpoints.archive import packed, unpacked
from ecs_umans.compiled.collector import collector_paused
from ecs_umans.components import Identity, Kinematics
from ecs_umans.errors import SimulationWarning
from ecs_umans.processors import EvacuationTime, Key, OutputProcessor, PedestrianVelocity

from support import POLICIES, Probe, box, random_crowd, scene, tables_in, walker


class Mood(enum.Enum):
    CALM, CROSS = range(2)


@dataclass
class Diary:
    mood: Mood = Mood.CALM
    entries: list = field(default_factory=list)


@pytest.fixture(params=["load", "fork"])
def branch(request, tmp_path):
    def through_a_file(sim, **options):
        sim.save(tmp_path / "saved.zip")
        return Simulation.load(tmp_path / "saved.zip", **options)

    return through_a_file if request.param == "load" else Simulation.fork


def state(sim):
    arrays = sim.agents.ids, sim.agents.positions, sim.agents.velocities, sim.agents.colours
    return sim.steps, sim.arrived, sim.agents.total, sim.systems, [a.tobytes() for a in arrays]


@pytest.mark.parametrize("policy", POLICIES)
def test_a_branch_goes_the_same_way(policy, branch):
    late = walker((0, 9), (0, -9), start_time=7, id=2**40)
    with Simulation(scene(*random_crowd(1, 250, 25), late, policy=policy), seed=5) as sim:
        sim.step(20)
        sim.add_obstacle(box(-1, -1, 1, 1))
        sim.add_policy(load_policy("RVO", id=3))
        sim.agents.remove(int(sim.agents.ids[0]))
        sim.agents.add(walker((3, 3), (0, 0), policy=3, colour=(1, 2, 3)))
        sim.pause_system("ContactForces")
        with branch(sim) as other:
            sim.step(70)
            assert other.steps == 20
            other.step(70)
            assert state(other) == state(sim)
            assert other.agents.add(walker((0, 30))) == sim.agents.add(walker((0, 30)))


def test_users_components_systems_and_resources_are_kept(branch):
    class Energy(Component):
        level: float = 1.0

    class Tire(System):
        rate: float = attribute(0.1)
        transient = "log"

        def __post_init__(self):
            self.generator, self.dice = np.random.default_rng(1), random.Random(1)
            self.recent, self.log = collections.deque(maxlen=3), io.StringIO()

        def process(self):
            self.log.write("step")
            self.recent.append(self.generator.random() + self.dice.random())
            self.favourite.level -= self.rate * sum(self.recent)
            self.world.resource(Diary).entries.append(self.favourite.level)
            for _, (diary, body, _) in esper.get_components(Diary, Kinematics, Identity):
                body.preferred_speed = 1 + math.sin(sum(diary.entries)) / 2

    with Simulation.from_file("circle") as sim:
        sim.add_system(tire := Tire(rate=0.01), name="Tiring", before="CostEvaluation", every=2)
        with sim.entities() as world:
            world.attach(sim.agents.entity(3), Energy(level=5))
            world.set_resource(shared := Diary(Mood.CROSS))
            world.attach(sim.agents.entity(4), shared)
            tire.favourite = esper.component_for_entity(sim.agents.entity(3), Energy)
            sign = esper.create_entity(Diary(entries=["no agent"]))
        sim.step(15)
        with branch(sim) as other:
            for each in sim, other:
                each.step(30)
            assert state(other) == state(sim)
            assert other.system("Tiring").recent == tire.recent
            assert other.world.resource(Diary) == shared
            assert other.world.resource(Diary) is not shared
            with other.entities() as world:
                assert world.has(Energy).sum() == 1
                assert esper.component_for_entity(sign, Diary).entries == ["no agent"]


def test_a_branch_has_the_rows_so_far_and_its_own_from_then_on(branch, tmp_path):
    class Longest(OutputProcessor):
        key, columns = Key.STEP, ("metres",)

        def start(self, state):
            self.previous, self.total = state, 0.0

        def update(self, state):
            self.total += np.abs(self.previous.agents.positions).sum()
            self.previous = state
            self.write(self.total)

    processors = [Longest(), EvacuationTime(), PedestrianVelocity(back_steps=9)]
    with Simulation.from_file("bottleneck", processors=processors, output=tmp_path / "a") as sim:
        sim.run(until=10)
        same, shut, bare = (branch(sim, output=f and tmp_path / f) for f in ("b", "c", None))
        shut.add_obstacle(box(0.1, -1, 0.2, 1))
        for each in sim, same, shut, bare:
            each.run()
    assert tables_in(tmp_path / "b") == tables_in(tmp_path / "a")
    assert shut.results.summary == {"evacuationTime": -1}
    assert bare.results.summary == sim.results.summary != shut.results.summary
    assert bare.results["steps"].arrow == sim.results["steps"].arrow


@pytest.mark.parametrize("processors", [[], [EvacuationTime]])
def test_a_branch_may_be_the_first_to_write_a_folder(processors, branch, tmp_path):
    with Simulation.from_file("corridor", processors=[kind() for kind in processors]) as sim:
        sim.step(50)
        with branch(sim, output=tmp_path / "out") as other:
            other.run()
    assert other.results["positions"]["timeStep"][0] == 51
    with pytest.warns(SimulationWarning, match="only some of the steps"):
        assert measure(tmp_path / "out", [EvacuationTime()]).run["agents"] == 48


def test_what_cannot_be_saved_is_named_and_the_older_file_kept(tmp_path):
    with Simulation.from_file("circle") as sim:
        sim.save(file := tmp_path / "saved.zip")
        before = file.read_bytes()
        sim.add_system(Probe(len))
        with pytest.raises(InputError, match=r"Probe\.look holds a builtin_function"):
            sim.save(file)
        sim.remove_system("Probe")
        sim.add_system(Probe(None))
        sim.world.attach(sim.agents.entity(0), Diary(entries=[{"deep": iter(())}]))
        with pytest.raises(InputError, match=r"Diary\.entries holds a tuple_iterator"):
            sim.fork()
    assert (list(tmp_path.iterdir()), file.read_bytes()) == ([file], before)


def test_handlers_have_to_be_subscribed_again(branch):
    with Simulation.from_file("bottleneck") as sim:
        sim.on("arrival", print)
        with pytest.raises(InputError, match="the arrival handler print"):
            branch(sim)
        heard = []
        with branch(sim, setup=lambda other: other.on("arrival", heard.append)) as other:
            other.run()
        assert len(heard) == other.arrived > 0


def test_half_a_step_cannot_be_saved(tmp_path):
    with Simulation.from_file("circle") as sim:
        sim.add_system(Probe(lambda world: 1 / 0))
        with pytest.raises(RunError):
            sim.step()
        with pytest.raises(RunError, match="broke off"):
            sim.save(tmp_path / "saved.zip")


def rewritten(file, change):
    with zipfile.ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in change(members).items():
            archive.writestr(name, data)


@pytest.fixture
def saved(tmp_path):
    with Simulation.from_file("staggered") as sim:
        sim.step(30)
        sim.save(tmp_path / "saved.zip")
    return tmp_path / "saved.zip"


@pytest.mark.parametrize(
    "kind", [["Popen", "subprocess", ""], ["Zen", "this", ""], ["X", "ecs_umans.__main__", ""]]
)
def test_a_checkpoint_can_name_no_class_to_import_or_to_call(kind, saved, capsys):
    def name_it(members):
        recipe = json.loads(members["recipe.json"])
        recipe["classes"][0] = kind
        return members | {"recipe.json": json.dumps(recipe)}

    rewritten(saved, name_it)
    with pytest.raises(InputError, match=f"it needs the class {kind[0]}"):
        Simulation.load(saved)
    assert capsys.readouterr() == ("", "")


def test_a_pickle_in_place_of_an_array_is_not_opened(saved, monkeypatch):
    np.save(memory := io.BytesIO(), np.array([{}], object))
    rewritten(saved, lambda members: members | {"state.arrays": memory.getvalue()})
    monkeypatch.setattr(pickle, "load", pytest.fail)
    with pytest.raises(InputError, match="damaged"):
        Simulation.load(saved)


def test_a_component_whose_cell_was_run_again_unchanged_is_still_the_same(tmp_path):
    cell = "class Thirst(Component):\n    level: float = 0.0"
    notebook = {"Component": Component, "__name__": "notebook"}
    exec(cell, notebook)
    with Simulation.from_file("circle") as sim:
        sim.step()
        sim.world.columns(notebook["Thirst"])["level"] = 2
        sim.save(tmp_path / "saved.zip")
    with collector_paused():  # so that the class which the second run discards is still there
        exec(cell, notebook)
        with Simulation.load(tmp_path / "saved.zip") as sim:
            assert set(sim.agents.component(notebook["Thirst"])["level"]) == {2}


def test_a_later_format_and_a_torn_file_are_refused(saved):
    whole = saved.read_bytes()
    rewritten(saved, lambda members: members | {"checkpoint.json": '{"format_version": 99}'})
    with pytest.raises(InputError, match="later version"):
        Simulation.load(saved)
    for damaged in whole[: len(whole) // 2], whole[:900] + b"\0" + whole[901:], b"":
        saved.write_bytes(damaged)
        with pytest.raises(InputError, match="damaged"):
            Simulation.load(saved)


atoms = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary()
nested = st.recursive(
    atoms,
    lambda inner: (
        st.lists(inner)
        | st.tuples(inner, inner)
        | st.dictionaries(st.text() | st.integers(), inner)
        | st.builds(Diary, st.sampled_from(Mood), st.lists(inner))
    ),
    max_leaves=12,
)


@given(nested)
def test_values_come_back_as_they_were(value):
    ring = [value, value]
    ring.append(ring)
    first, second, again = back = unpacked(packed(ring)[0])
    assert repr(first) == repr(value)
    assert again is back
    assert first is second or not isinstance(value, list | dict | Diary)
