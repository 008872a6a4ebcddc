"""Zones and one-way doors, against closed forms."""

import math

import esper
import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from ecs_umans import (
    AgentSpec,
    InputError,
    Simulation,
    SimulationWarning,
    load_scenario,
    with_settings,
)
from ecs_umans.components import Heading, Kinematics
from ecs_umans.navigation import (
    Door,
    Go,
    Journey,
    Journeys,
    Navigation,
    Place,
    Zone,
    load_floor_plan,
)
from ecs_umans.navigation.road_maps import RoadMaps
from ecs_umans.navigation.sight import Way
from ecs_umans.navigation.tolls import index_tolls, patches_of, toll_on

from support import box, scene, walker

SPEED = 1.25
CORRIDOR = load_floor_plan(shapely.box(0, 0, 40, 2))


def walk(start, goal, *zones, obstacles=(), doors=(), **options):
    agent = walker(start, goal, radius=0.2, preferred_speed=SPEED)
    navigation = Navigation(zones=zones, doors=doors)
    scenario = scene(agent, policy="pedestrian", obstacles=obstacles, navigation=navigation)
    return Simulation(scenario, threads=1, **options)


def trace(sim):
    """The time of arrival, and the path."""
    with sim:
        path = []
        while not sim.arrived and sim.time < 200:
            sim.step()
            path.append(sim.agents.positions[0])
        assert sim.arrived
        return sim.time, np.array(path)


def delay_in_the_corridor(*zones):
    with_them, without = (
        trace(walk((1, 1), (39, 1), *z, obstacles=CORRIDOR))[0] for z in (zones, ())
    )
    return with_them - without


@pytest.mark.parametrize("factor", [0.25, 0.5, 0.8])
def test_a_slow_stretch_takes_its_length_over_its_speed(factor):
    expected = 20 / SPEED * (1 / factor - 1)
    delay = delay_in_the_corridor(Zone(area=(10, 0, 30, 2), speed_factor=factor))
    assert delay == pytest.approx(expected, rel=0.03, abs=0.15)


def test_a_zone_acts_only_between_its_times():
    zone = Zone(area=(0, 0, 40, 2), speed_factor=0.25, start_time=4, end_time=12)
    assert delay_in_the_corridor(zone) == pytest.approx(8 * 0.75, abs=0.15)


def test_overlapping_zones_multiply():
    zones = (Zone(area=(x, 0, x + 15, 2), speed_factor=0.5) for x in (5, 15))
    assert delay_in_the_corridor(*zones) == pytest.approx((20 * 1 + 5 * 3) / SPEED, rel=0.03)


def test_an_avoided_zone_slows_nobody_who_has_to_cross_it():
    assert delay_in_the_corridor(Zone(area=(10, 0, 30, 2), avoid=100)) == pytest.approx(0, abs=0.3)


@pytest.mark.parametrize("by", ["speed_factor", "avoid"])
@pytest.mark.parametrize("share", [0.93, 1.07])
def test_the_detour_is_taken_beyond_the_break_even(by, share):
    """Straight on it is 16 m and 4 m of zone. The way round passes 0.3 m from its corners."""
    round_it = 2 * math.hypot(7.7, 6.3) + 4.6
    weight = share * (round_it - 16) / 4
    zone = Zone(area=(8, -6, 12, 6), **{by: weight if by == "avoid" else 1 / weight})
    sim = walk((0, 0), (20, 0), zone)
    (length,) = sim.world.resource(RoadMaps).distances(
        np.zeros((1, 2)), np.array([0.2]), (20.0, 0.0)
    )
    assert length == pytest.approx(min(round_it, 16 + 4 * weight), rel=0.02)
    widest = abs(trace(sim)[1][:, 1]).max()
    assert widest > 5.9 if share > 1 else widest < 0.5


def test_a_way_bends_at_a_slow_strip_as_light_does():
    zone, ys = Zone(area=(5, -25, 10, 25), speed_factor=0.4), np.linspace(0, 12, 600)
    least = (
        np.hypot(5, ys) + np.hypot(5, ys - ys[:, None]) / 0.4 + np.hypot(5, 12 - ys[:, None])
    ).min()
    with walk((0, 0), (15, 12), zone) as sim:
        sim.step()
        assert sim.agents.component(Heading)["way_left"][0] == pytest.approx(least, rel=0.01)
    assert least < 0.97 * math.hypot(15, 12) * (2 + 1 / 0.4) / 3


def test_ways_change_when_a_zone_starts_and_when_it_ends():
    zone = Zone(area=(20, -8, 24, 8), avoid=20, start_time=2, end_time=6)
    with walk((0, 0), (30, 0), zone) as sim:
        sideways = []
        for until in 2, 2.1, 6, 6.1:
            sim.run(until=until)
            sideways.append(sim.agents.component(Heading)["preferred_vy"][0])
        assert abs(sideways[0]) < 0.01
        assert min(abs(sideways[1]), abs(sideways[2])) > 0.4
        assert sideways[3] * sideways[2] < 0


@given(st.integers(0, 10**6))
def test_the_toll_is_the_weighted_length_within_the_zones(seed):
    rng = np.random.default_rng(seed)
    shapes = [shapely.multipoints(rng.uniform(0, 9, (4, 2))).convex_hull for _ in range(2)]
    shapes.append(shapely.box(1, 1, 8, 8) - shapely.box(3, 3, 5, 9))
    weights, (start, end) = rng.uniform(1.1, 4, 3), rng.uniform(-1, 10, (2, 2))
    zones = [(tuple(each.exterior.coords[:-1]), w) for each, w in zip(shapes, weights, strict=True)]
    points = np.linspace(start, end, 20000)
    inside = np.array([shapely.contains_xy(each, *points.T) for each in shapes])
    expected = (np.where(inside, weights[:, None], 1).prod(axis=0) - 1).mean() * math.dist(
        start, end
    )
    toll = toll_on(index_tolls(patches_of(zones)), Way(*start, *end - start), 0.2)
    assert toll == pytest.approx(expected, abs=0.05)


def test_a_zone_can_be_made_and_deleted_during_a_run_and_is_kept_by_a_checkpoint():
    with walk((1, 1), (39, 1), Zone(area=(38, 0, 40, 2), avoid=2), obstacles=CORRIDOR) as sim:
        with sim.entities():
            smoke = esper.create_entity(Zone(area=(0, 0, 30, 2), speed_factor=0.5))
        sim.step(40)
        assert sim.agents.velocities[0, 0] == pytest.approx(SPEED / 2, rel=0.02)
        assert sim.agents.component(Kinematics)["preferred_speed"][0] == SPEED
        with sim.fork() as other:
            for each in sim, other:
                each.step(10)
                with each.entities():
                    esper.delete_entity(smoke)
                each.step(40)
            np.testing.assert_array_equal(other.agents.positions, sim.agents.positions)
        assert sim.agents.velocities[0, 0] == pytest.approx(SPEED, rel=0.02)


FLOORS = """<Simulation delta_time="0.1" end_time="90"><World>
  <Floor id="ground" elevation="0"><FloorPlan wkt="POLYGON ((0 0,30 0,30 4,0 4,0 0))"/></Floor>
  <Floor id="first" elevation="3"><FloorPlan wkt="POLYGON ((0 0,30 0,30 4,0 4,0 0))"/></Floor>
  <Stair id="west" from="ground" to="first" bottom="9,0,9,2" top="4,0,4,2"/></World>
  <Policies file="pedestrian"/>
  <Navigation><Place id="out" area="28,0,30,4"/>
    <Zone id="smoke" floor="first" area="12,0,17,4" speed_factor="0.5"/></Navigation>
  <Sources><Source floor="first" area="25,2.5,26,3.5" count="1" journey="out"
                   pref_speed="1" rad="0.2"/></Sources>
</Simulation>"""


def test_a_zone_lies_on_one_floor_and_has_a_parameter_path(tmp_path):
    (file := tmp_path / "floors.xml").write_text(FLOORS)
    times = []
    for factor in "0.5", "0.25":
        scenario = with_settings(load_scenario(file), {"zone.smoke.speed_factor": factor})
        with Simulation(scenario, threads=1, seed=1, strict=True) as sim:
            while not sim.arrived and sim.time < 90:
                sim.step()
            times.append(sim.time)
            with sim.entities():
                mark = next(scenario.navigation.shapes(sim.world))
    assert times[1] - times[0] == pytest.approx(5 * (4 - 2), rel=0.1)
    assert (mark.kind, mark.name, mark.floor) == ("zone", "smoke", "first")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"speed_factor": 0}, "speed_factor"),
        ({"speed_factor": 1.5}, "speed_factor"),
        ({"avoid": 0.5}, "avoid"),
        ({"avoid": 2, "start_time": 5, "end_time": 5}, "needs an end_time after its start_time"),
        ({"avoid": 2, "floor": "attic"}, "there is no floor 'attic'"),
    ],
)
def test_a_zone_that_makes_no_sense_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        walk((0, 0), (1, 1), Zone(area=(0, 0, 1, 1), **settings))


def test_a_zone_that_does_nothing_gets_a_warning():
    with pytest.warns(SimulationWarning, match="zone mist has no effect"):
        walk((0, 0), (1, 1), Zone(id="mist", area=(0, 0, 1, 1))).close()


WALL = [*load_floor_plan(shapely.box(-5, -3, 5, 9)), box(0, -3, 0.2, -0.5), box(0, 0.5, 0.2, 6)]


@pytest.mark.parametrize("line", [(0.1, -0.5, 0.1, 0.5), (0.1, 0.5, 0.1, -0.5), (0, -0.5, 0, 0.5)])
@pytest.mark.parametrize("x", [-3, 3])
def test_a_one_way_door_is_passed_from_its_side_and_walked_around_from_the_other(line, x):
    door = Door(id="gate", line=line, only_from=(-1, 0))
    _, path = trace(walk((x, 0), (-x, 0), obstacles=WALL, doors=[door]))
    assert path[:, 1].max() < 0.3 if x < 0 else path[:, 1].max() > 6


def test_a_scenario_whose_only_way_is_against_a_door_is_refused():
    door = Door(id="gate", line=(20, 0, 20, 2), only_from=(30, 1))
    trace(walk((39, 1), (1, 1), obstacles=CORRIDOR, doors=[door]))
    with pytest.raises(InputError, match=r"cannot reach its goal.*one-way door"):
        walk((1, 1), (39, 1), obstacles=CORRIDOR, doors=[door])


def test_no_way_crosses_a_one_way_door_in_two_halves():
    """The zone's corners have waypoints 0.3 m from it, which is on the door's line."""
    door, zone = (
        Door(id="g", line=(20, 0, 20, 2), only_from=(30, 1)),
        Zone(area=(20.3, 0.8, 21, 1.2), avoid=2),
    )
    with pytest.raises(InputError, match="cannot reach its goal"):
        walk((1, 1), (39, 1), zone, obstacles=CORRIDOR, doors=[door])


def test_the_nearest_exit_is_the_quickest():
    places = [Place(id="west", area=(0, 0, 1, 2)), Place(id="east", area=(39, 0, 40, 2))]
    navigation = Navigation(
        places=places,
        journeys=[Journey(id="out", legs=[Go(to="west east")])],
        zones=[Zone(area=(2, 0, 8, 2), speed_factor=0.1, start_time=1)],
    )
    agent = AgentSpec(position=(12, 1), journey="out", remove_at_goal=True)
    with Simulation(
        scene(agent, policy="pedestrian", obstacles=CORRIDOR, navigation=navigation)
    ) as sim:
        sim.run(until=30)
        assert sim.world.resource(Journeys).reached == {"west": 0, "east": 1}


def test_a_checkpoint_keeps_a_one_way_door_that_came_later():
    with walk(
        (3, 0), (-3, 0), obstacles=WALL, doors=[Door(id="far", line=(0.1, 6, 0.1, 9))]
    ) as sim:
        with sim.entities():
            esper.create_entity(Door(id="gate", line=(0.1, -0.5, 0.1, 0.5), only_from=(-1, 0)))
        with pytest.warns(SimulationWarning, match="gate holds nobody back"):
            sim.step(5)
        with sim.fork() as other:
            for each in sim, other:
                each.step(40)
            np.testing.assert_array_equal(other.agents.positions, sim.agents.positions)
            assert other.world.resource(RoadMaps).version == sim.world.resource(RoadMaps).version
        assert sim.agents.positions[0, 1] > 3
