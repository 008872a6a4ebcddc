"""What esper's own manual teaches works in a simulation."""

import gc

import esper
import pytest

from ecs_umans import InputError, RunError, Simulation, SimulationWarning
from ecs_umans.components import Position
from ecs_umans.systems import Movement, NeighbourSearch

HEARD = []


def hear():
    HEARD.append("function")


class Alarm(esper.Processor):
    def process(self):
        esper.dispatch_event("alarm")


class Listener(esper.Processor):
    def __init__(self):
        self.count = 0
        esper.set_handler("alarm", self.hear)

    def hear(self):
        self.count += 1

    def process(self):
        pass


class NamedListener(Listener):
    def __init__(self, name):
        super().__init__()
        self.name = name

    def hear(self):
        HEARD.append(self.name)


class Counter(esper.Processor):
    runs = 0

    def process(self):
        self.runs += 1
        HEARD.append(self.priority)


class Once(Counter):
    victim = None

    def process(self):
        self.runs += 1
        esper.remove_processor(self.victim or Once)


@pytest.fixture
def sim():
    HEARD.clear()
    with Simulation.from_file("circle", threads=1) as sim:
        yield sim


def test_a_handler_set_in_init_hears_its_own_simulation_only(sim):
    sim.add_system(listener := Listener())
    sim.add_system(Alarm())
    sim.step(3)
    with sim.fork() as twin:
        twin.step(2)
        assert (listener.count, twin.system("Listener").count) == (3, 5)


def test_handlers_keep_their_order_through_a_fork_and_a_checkpoint(sim, tmp_path):
    def setup(loaded):
        with loaded.entities():
            esper.set_handler("alarm", hear)

    order = ["c", "a", "function", "b"]
    for name in order:
        setup(sim) if name == "function" else sim.add_system(NamedListener(name), name=name)
    sim.add_system(Alarm())
    sim.save(tmp_path / "saved.zip")
    with sim.fork() as twin, Simulation.load(tmp_path / "saved.zip", setup=setup) as loaded:
        for each in sim, twin, loaded:
            each.step()
    assert order * 3 == HEARD
    with pytest.warns(SimulationWarning, match="had hear as a handler of the event 'alarm'"):
        Simulation.load(tmp_path / "saved.zip").close()


def test_a_handler_that_was_removed_stays_so(sim):
    sim.add_system(listener := Listener())
    sim.add_system(Alarm())
    with sim.entities():
        esper.remove_handler("alarm", listener.hear)
    with sim.fork() as twin:
        sim.step()
        twin.step()
        assert listener.count == twin.system("Listener").count == 0


def test_a_handler_may_die_while_another_world_is_current(sim):
    with sim.entities():
        passing = Listener()
    del passing
    gc.collect()
    sim.add_system(Alarm())
    sim.step()
    with sim.entities():
        assert len(esper.event_registry["alarm"]) == 0


def test_agents_events_are_espers_too(sim):
    def note(agent_id):
        HEARD.append(agent_id)

    with sim.entities():
        esper.set_handler("agent.spawn", note)
        esper.set_handler("agent.removal", note)
    sim.step()
    ids = sim.agents.ids.tolist()
    sim.agents.remove(3)
    assert [*ids, 3] == HEARD


@pytest.mark.parametrize("every", [1, 2])
def test_get_processor_gives_the_instance(sim, every):
    sim.add_system(alarm := Alarm(), every=every)
    sim.profile()
    sim.step()
    with sim.entities():
        assert esper.get_processor(Alarm) is alarm
        assert esper.get_processor(Movement) is sim.system("Movement")
        sim.remove_system("Alarm")
        assert esper.get_processor(Alarm) is None


def test_a_system_that_removes_itself_skips_no_other(sim):
    sim.add_system(once := Once())
    sim.add_system(counter := Counter(), after=Once)
    sim.step(3)
    assert (once.runs, counter.runs, "Once" in sim.systems) == (1, 3, False)


def test_a_removed_system_does_not_run_later_in_the_same_step(sim):
    sim.add_system(once := Once())
    sim.add_system(counter := Counter(), after=Once)
    once.victim = Counter
    sim.step(2)
    assert counter.runs == 0


def test_removing_what_others_need_is_refused_by_name(sim):
    sim.add_system(once := Once(), phase="spawn")
    once.victim = NeighbourSearch
    with pytest.raises((InputError, RunError), match="NeighbourSearch has to run before it"):
        sim.step(2)


def test_add_processor_joins_the_schedule_by_priority_but_only_inside(sim):
    esper.add_processor(outsider := Counter())
    try:
        with sim.entities():
            for priority in 1, 5, 3:
                esper.add_processor(Counter(), priority)
        sim.step()
    finally:
        esper.remove_processor(Counter)
    assert (HEARD, outsider.runs) == ([5, 3, 1], 0)
    assert [name for name in sim.systems if "Counter" in name] == [
        "Counter-2",
        "Counter-3",
        "Counter",
    ]


def test_espers_queries_are_kept_while_nothing_comes_or_goes(sim):
    """Plug-ins ask for their entities in every step, and count on this."""
    with sim.entities():
        found = esper.get_component(Position)
        sim.step(3)
        assert esper.get_component(Position) is found
        sim.agents.remove(0)
        assert len(esper.get_component(Position)) == len(found) - 1
