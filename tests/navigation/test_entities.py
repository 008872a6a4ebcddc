"""Doors, places and sources are esper's entities, which may come and go during a run."""

from dataclasses import replace

import esper
import numpy as np
import pytest

from ecs_umans import InputError, RunError, Simulation, SimulationWarning, with_settings
from ecs_umans.navigation import Door, Doors, Journeys, Navigation, Place, Source, Sources

from support import box, scene, walker

WALLS = [box(4, -9, 4.2, -1), box(4, 1, 4.2, 3), box(4, 5, 4.2, 9)]
GATE = Door(id="gate", line="4.1,-1,4.1,1", open=False, open_at=[30])
EXIT = Place(id="exit", area="8,-1,9,1")
INFLOW = Source(area="0,-1,1,1", rate=2, journey="exit", radius=0.1)


def station(**settings):
    navigation = Navigation(places=[EXIT], doors=[GATE])
    return Simulation(
        scene(policy="pedestrian", obstacles=WALLS, navigation=navigation, **settings)
    )


def entity_of(kind):
    return esper.get_component(kind)[0][0]


def test_esper_finds_them_and_they_have_no_rows():
    with station(sources=[INFLOW]) as sim, sim.entities() as world:
        found = [spec for kind in (Door, Place, Source) for _, spec in esper.get_component(kind)]
        assert (found, len(world)) == ([GATE, EXIT, INFLOW], 0)


def test_a_door_is_a_wall_for_as_long_as_its_entity_lives():
    with station(sources=[replace(INFLOW, count=1)]) as sim:
        with sim.entities():
            upper = esper.create_entity(Door(id="upper", line="4.1,3,4.1,5", open=False))
        sim.run(until=1)
        assert len(sim.obstacles) == len(WALLS) + 2
        with sim.entities():
            esper.delete_entity(upper)
            esper.delete_entity(entity_of(Door))
        sim.run(until=12)
        assert (len(sim.obstacles), sim.arrived) == (len(WALLS), 1)


def test_a_door_tells_of_each_change():
    heard = []

    def note(door_id):
        heard.append((door_id, sim.steps))

    with station(sources=[replace(INFLOW, count=0)]) as sim:
        with sim.entities():
            esper.set_handler("door.open", note)
            esper.set_handler("door.close", note)
        sim.run(until=31)
        sim.world.resource(Doors).open("gate")
        sim.world.resource(Doors).close("gate")
    assert heard == [("gate", 301), ("gate", 310)]
    assert not sim.world.resource(Doors).is_open("gate")  # a closed world can still be read


def test_a_new_place_can_be_gone_to():
    with station(sources=[replace(INFLOW, count=1)]) as sim:
        sim.step(5)
        with sim.entities():
            esper.create_entity(Place(id="kiosk", point="-3,0"))
        sim.world.resource(Journeys).send(0, "kiosk")
        sim.step(60)
        assert sim.world.resource(Journeys).reached == {"exit": 0, "kiosk": 1}


@pytest.mark.parametrize(
    ("meddle", "message"),
    [
        (lambda: esper.delete_entity(entity_of(Place)), "the place exit cannot be removed"),
        (lambda: esper.add_component(entity_of(Place), replace(EXIT, capacity=9)), "or changed"),
        (lambda: esper.create_entity(EXIT), "2 places with the id exit"),
    ],
)
def test_a_place_that_journeys_know_stays_as_it_is(meddle, message):
    with station(sources=[INFLOW]) as sim:
        with sim.entities():
            meddle()
        with pytest.raises(RunError, match=message):
            sim.step()


def test_a_source_flows_for_as_long_as_its_entity_lives():
    with station(sources=[INFLOW]) as sim:
        sim.run(until=2)
        with sim.entities():
            esper.delete_entity(entity_of(Source))
        sim.run(until=4)
        assert (sim.agents.total, sim.world.resource(Sources).backlog) == (4, {})
        with sim.entities():
            late = esper.create_entity(replace(INFLOW, rate=1))
        sim.run(until=7)
        assert (sim.agents.total, sim.world.resource(Sources).backlog) == (7, {"1": 0})
        sim.world.attach(late, replace(INFLOW, rate=5))
        sim.run(until=9)
        assert sim.agents.total == 17


def test_a_checkpoint_keeps_those_that_came_later():
    with station(sources=[INFLOW]) as sim:
        sim.step(10)
        with sim.entities():
            esper.create_entity(Door(id="upper", line="4.1,3,4.1,5", close_at=[4]))
            esper.create_entity(Place(id="kiosk", point="7,4"))
            esper.create_entity(replace(INFLOW, area="0,3,1,4", radius="uniform(0.1, 0.15)"))
        sim.world.resource(Journeys).send(0, "kiosk")
        sim.step(10)
        with sim.fork() as other:
            for each in sim, other:
                each.step(60)
            np.testing.assert_array_equal(other.agents.positions, sim.agents.positions)
            assert other.world.resource(Journeys).reached == sim.world.resource(Journeys).reached


def test_one_that_no_system_acts_on_gets_a_warning():
    with Simulation(scene(walker((0, 0)))) as sim, sim.entities():
        with pytest.warns(SimulationWarning, match="no effect without the system Doors"):
            esper.create_entity(GATE)
        sim.add_system(Sources())
        esper.create_entity(replace(INFLOW, journey=None, goal="9,0"))
        sim.step(10)
        assert sim.agents.total == 3


def test_a_new_source_can_send_people_to_a_new_place():
    with station(sources=[replace(INFLOW, count=0)]) as sim:
        with sim.entities():
            esper.create_entity(Place(id="kiosk", point="-3,0"))
            esper.create_entity(replace(INFLOW, count=2, journey="kiosk"))
        sim.run(until=8)
        assert sim.world.resource(Journeys).reached == {"exit": 0, "kiosk": 2}


@pytest.mark.parametrize(
    ("newcomer", "message"),
    [
        (replace(INFLOW, journey="exti"), "no journey or place 'exti'; did you mean"),
        (replace(GATE, line="4.1,3,4.1,5"), "there is a door gate already"),
    ],
)
def test_a_newcomer_that_makes_no_sense_is_named(newcomer, message):
    with station(sources=[INFLOW]) as sim:
        with sim.entities():
            esper.create_entity(newcomer)
        with pytest.raises(InputError, match=message):
            sim.step()


def test_a_new_source_needs_navigation_for_a_journey():
    with Simulation(scene(walker((0, 0)))) as sim, sim.entities():
        sim.add_system(Sources())
        esper.create_entity(INFLOW)
        with pytest.raises(InputError, match="no <Navigation> with a <Place>"):
            sim.step()


def test_a_goal_that_a_journey_overrules_gets_a_warning():
    with station(sources=[INFLOW]) as sim:
        sim.step(2)
        with pytest.warns(SimulationWarning, match="use Journeys.send"):
            sim.agents.set_goal(0, (-5, 0))


def test_ids_that_differ_only_in_case_have_paths_of_their_own():
    doors = [GATE, Door(id="Gate", line="4.1,3,4.1,5", open=False, open_at=[5])]
    scenario = scene(walker((0, 0)), obstacles=WALLS, navigation=Navigation(doors=doors))
    changed = with_settings(scenario, {"door.Gate.open_at": "7", "door.gate.open_at": "9"})
    assert [door.open_at for door in changed.navigation.doors] == [(9,), (7,)]
    with pytest.raises(InputError, match=r"door\.Gate\. or door\.gate\."):
        with_settings(scenario, {"door.GATE.open_at": "7"})
