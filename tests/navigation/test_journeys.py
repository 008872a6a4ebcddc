from collections import Counter

import numpy as np
import pytest

from ecs_umans import AgentSpec, InputError, Scenario, Simulation, SimulationWarning, load_policy
from ecs_umans.navigation import (
    Door,
    Doors,
    Go,
    Journey,
    Journeys,
    Navigation,
    Place,
    Source,
    load_floor_plan,
)

from support import Probe, scene, walker

HALL = "POLYGON ((0 0, 20 0, 20 4, 23 4, 23 5, 20 5, 20 10, 0 10, 0 5, -3 5, -3 4, 0 4, 0 0))"
EXITS = [Place(id="west", area=(-3, 4, -2, 5)), Place(id="east", area=(22, 4, 23, 5))]


def hall(*legs, agents=(), sources=(), places=(), doors=()):
    navigation = Navigation(
        places=[*EXITS, *places], doors=doors, journeys=[Journey(id="trip", legs=legs)]
    )
    return scene(
        *agents,
        policy="pedestrian",
        obstacles=load_floor_plan(HALL),
        navigation=navigation,
        sources=sources,
    )


def traveller(position, **settings):
    return walker(position, journey="trip", radius=0.15, **{"remove_at_goal": True} | settings)


def crowd(count, area=(1, 0, 8, 10)):
    return [Source(area=area, count=count, journey="trip", radius=0.15)]


def exits_taken(sim, seconds=300):
    """How many left by each, and when the last did."""
    taken, times = Counter(), [0]

    def note(agent_id):
        taken[
            "west" if sim.agents.positions[sim.agents.ids == agent_id][0, 0] < 10 else "east"
        ] += 1
        times.append(sim.time)

    sim.on("removal", note)
    sim.run(until=seconds)
    assert len(sim.agents) == 0
    return taken, times[-1]


def test_reaction_time_waypoint_and_wait():
    legs = Go(to="desk", wait=4), Go(to="east")
    scenario = hall(
        *legs,
        agents=[traveller((3, 1), reaction_time=2)],
        places=[Place(id="desk", point=(3, 8), radius=0.1)],
    )
    with Simulation(scenario) as sim:
        sim.run(until=2)
        assert sim.agents.positions.tolist() == [[3, 1]]
        for time in 7.6, 10.8:
            sim.run(until=time)
            assert sim.agents.positions[0] == pytest.approx((3, 8), abs=0.2)
        assert sim.arrived == 0
        assert exits_taken(sim, 40) == (
            {"east": 1},
            pytest.approx(2 + 4 + (7 + 19.4) / 1.4, abs=0.7),
        )
        assert sim.arrived == 1


def test_the_nearest_exit_is_the_nearest_on_foot():
    with Simulation(
        hall(Go(to="west east"), agents=[traveller((9, 5)), traveller((11, 5))])
    ) as sim:
        assert exits_taken(sim, 20)[0] == {"west": 1, "east": 1}
    with Simulation(hall(Go(to="west east"), agents=[traveller((8, 4.5))])) as sim:
        sim.add_obstacle([(7, 0), (7, 9.4), (7, 9.4)])
        assert exits_taken(sim, 20)[0] == {"east": 1}


def test_shares_are_exact():
    with Simulation(hall(Go(to="west east", shares=(7, 3)), sources=crowd(50))) as sim:
        assert exits_taken(sim, 90)[0] == {"west": 35, "east": 15}


def test_weighing_the_queue_empties_the_hall_sooner():
    (nearest, slow), (queued, fast) = (
        exits_taken(Simulation(hall(Go(to="west east", choose=choose), sources=crowd(150))), 120)
        for choose in ("nearest", "queue")
    )
    assert nearest == {"west": 150}
    assert 30 < queued["east"] < queued["west"]
    assert fast < 0.8 * slow


def test_routes_follow_the_doors():
    west, east = (
        Door(id="w", line=(0, 4, 0, 5), close_at=2),
        Door(id="e", line=(20, 4, 20, 5), open=False, open_at=2),
    )
    with Simulation(
        hall(Go(to="west east"), agents=[traveller((6, 5))], doors=[west, east])
    ) as sim:
        sim.run(until=2)
        assert sim.agents.velocities[0, 0] < -1
        assert exits_taken(sim, 30)[0] == {"east": 1}


def test_people_wait_at_a_closed_door_until_a_system_opens_it():
    with Simulation(
        hall(Go(to="west"), sources=crowd(20), doors=[Door(id="w", line=(0, 4, 0, 5), open=False)])
    ) as sim:
        sim.run(until=30)
        assert (len(sim.agents), 0 < sim.agents.positions[:, 0].min() < 0.5) == (20, True)
        sim.add_system(Probe(lambda world: world.resource(Doors).open("w")))
        assert exits_taken(sim, 60)[0] == {"west": 20}
        with pytest.raises(InputError, match="there is no door 'x'"):
            sim.world.resource(Doors).close("x")


def test_those_who_stay_spread_over_the_area_and_can_be_sent_on():
    source = Source(area=(1, 1, 4, 9), count=15, journey="trip", radius=0.15, remove_at_goal=False)
    with Simulation(
        hall(Go(to="muster"), sources=[source], places=[Place(id="muster", area=(12, 2, 18, 8))])
    ) as sim:
        sim.run(until=40)
        x = sim.agents.positions[:, 0]
        assert (sim.arrived, x.min() > 11.8, np.ptp(x) > 3) == (15, True, True)
        sim.world.resource(Journeys).send(3, "west")
        sim.run(until=70)
        assert sim.agents.positions[3, 0] < -1.8


def test_a_crowd_gets_past_a_point():
    legs, desk = (Go(to="desk"), Go(to="east")), Place(id="desk", point=(10, 8))
    assert exits_taken(Simulation(hall(*legs, sources=crowd(30), places=[desk])), 120)[0] == {
        "east": 30
    }


def test_a_loose_door_and_a_lost_exit_get_warnings():
    with pytest.warns(SimulationWarning, match=r"door w touches no wall at \(0, 4.5\)"):
        Simulation(hall(Go(to="west"), sources=crowd(1), doors=[Door(id="w", line=(0, 4, 0, 4.5))]))
    with pytest.warns(SimulationWarning, match="nobody from source 0 can reach the place far"):
        Simulation(
            hall(Go(to="west far"), sources=crowd(1), places=[Place(id="far", point=(99, 0))])
        )


def test_an_unreachable_place_is_reported_with_the_agent():
    scenario = hall(Go(to="west"), agents=[walker((5, 5), journey="trip", radius=0.6, id=7)])
    with pytest.raises(InputError, match=r"agent 7 at \(5, 5\) cannot reach the place west"):
        Simulation(scenario)


@pytest.mark.parametrize("level", [0, 0.1, 3, -7.3])
@pytest.mark.parametrize("side", [-9, 9])
def test_one_who_is_level_with_a_corner_of_a_place_is_not_in_it(level, side):
    scenario = Scenario(
        delta_time=0.1,
        policies=[load_policy("ORCA")],
        navigation=Navigation(places=[Place(id="far", point=(side, level))]),
        agents=[AgentSpec(position=(0, level), journey="far", remove_at_goal=True)],
    )
    with Simulation(scenario) as sim:
        sim.run(until=5.5)
        assert len(sim.agents) == 1
        sim.run(until=7)
        assert len(sim.agents) == 0
