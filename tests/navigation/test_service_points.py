"""Gates and desks, against hand calculations and queueing theory."""

import heapq
import math
from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from ecs_umans import (
    AgentSpec,
    InputError,
    Scenario,
    Simulation,
    SimulationWarning,
    load_policy,
    load_scenario,
)
from ecs_umans.assembly.plugins import facts_of, summary_of
from ecs_umans.costs import ORCA
from ecs_umans.declarations.distributions import Distribution, mean_of
from ecs_umans.navigation import Door, Go, Journey, Navigation, Place, Source

from support import floor_of, saved

GATES = """<Simulation delta_time="0.1" end_time="150">
  <World>
  <FloorPlan wkt="POLYGON ((0 0,10 0,10 2,12 2,12 0,20 0,20 8,12 8,12 5.6,10 5.6,10 8,0 8,0 0),
    (10 2.6,12 2.6,12 3,10 3,10 2.6),(10 3.6,12 3.6,12 4,10 4,10 3.6),
    (10 4.6,12 4.6,12 5,10 5,10 4.6))"/></World>
  <Policies file="pedestrian"/>
  <Navigation>
    <Place id="g1" area="10.7,2,11.3,2.6" {place}/><Place id="g2" area="10.7,3,11.3,3.6" {place}/>
    <Place id="g3" area="10.7,4,11.3,4.6" {place}/><Place id="g4" area="10.7,5,11.3,5.6" {place}/>
    <Place id="out" area="19,0,20,8"/>
    <Journey id="j"><Go to="g1 g2 g3 g4" {leg}/><Go to="out"/></Journey>
  </Navigation>
  <Sources>
    <Source area="0,0,8,8" count="120" journey="j" rad="0.1" pref_speed="normal(1.44,0.2)"/>
  </Sources>
</Simulation>"""


def gates(folder, place='service_time="2.4"', leg="", **people):
    (file := folder / "gates.xml").write_text(GATES.format(place=place, leg=leg))
    scenario = load_scenario(file)
    return replace(scenario, sources=[replace(scenario.sources[0], **people)])


def hall(*desks, count=12, policy="pedestrian", legs=None, doors=(), **people):
    """20 by 10 m, with the way out in the north-east."""
    legs = legs or [Go(to=[desk.id for desk in desks]), Go(to="out")]
    places = [*desks, Place(id="out", area=(19, 8, 20, 10))]
    people = {"area": (0, 0, 4, 10), "radius": 0.2} | people
    return Scenario(
        delta_time=0.1,
        end_time=200,
        obstacles=floor_of((0, 0, 20, 10)),
        policies=[load_policy(policy)],
        navigation=Navigation(places=places, doors=doors, journeys=[Journey(id="j", legs=legs)]),
        sources=[Source(count=count, journey="j", **people)],
    )


def desk(**changes):
    return Place(**{"id": "desk", "area": (14, 4.5, 15, 5.5), "service_time": 3} | changes)


def visits(sim):
    """For each place, an array of id, joined, began, ended."""
    services = facts_of(sim.world)["Navigation"]["services"]
    return {name: np.array(each["visits"], float).reshape(-1, 4) for name, each in services.items()}


def steps_until_empty(sim):
    while sim.steps < sim.scenario.steps and (len(sim.world) or not sim.arrived):
        sim.step()
        yield sim.agents.ids, sim.agents.positions


@pytest.mark.parametrize(("seed", "groups"), [(0, ""), (5, ""), (1, "0.2 0.4 0.2 0.2")])
def test_a_gate_passes_25_a_minute_in_single_file(tmp_path, seed, groups):
    passed = {}
    with Simulation(gates(tmp_path, group_sizes=groups), seed=seed, threads=1) as sim:
        for ids, points in steps_until_empty(sim):
            x, y = points[abs(points[:, 0] - 11) < 1].T
            is_abreast = (abs(x[:, None] - x) < 0.2) & (y[:, None] // 1 == y // 1)
            assert is_abreast.sum() == len(x)
            passed = dict.fromkeys(ids[points[:, 0] > 11.4].tolist(), sim.time) | passed
        assert sim.arrived == 120
        served = visits(sim)
    for _, _, began, ended in (each.T for each in served.values()):
        assert 60 * (len(began) - 1) / np.ptp(ended) == pytest.approx(25, abs=0.5)
        assert (ended - began).min() > 2.4 - 1e-6
        assert (np.sort(began)[1:] >= np.sort(ended)[:-1]).all()
        assert abs(len(began) - 30) <= 3
    ends = {int(who): end for each in served.values() for who, *_, end in each}
    assert sorted(ends) == list(range(120))
    assert all(passed[who] > end for who, end in ends.items())


def test_a_wait_in_a_gate_is_pointed_to_service_points(tmp_path):
    with pytest.warns(SimulationWarning, match="narrow place g1.*service point"):
        Simulation(gates(tmp_path, 'capacity="0.417"', 'choose="queue" wait="2.4"')).close()


def erlang_wait(servers, load):
    """The mean wait in an M/M/c queue, in mean service times."""
    offered = servers * load
    busy = offered**servers / math.factorial(servers) / (1 - load)
    idle = sum(offered**k / math.factorial(k) for k in range(servers))
    return busy / (busy + idle) / (servers - offered)


def post_offices(servers, load, offices, customers, mean):
    """Far apart, each with a Poisson inflow of its own. At so long a step, nobody avoids anyone."""
    blind = replace(load_policy("ORCA"), cost_functions=[ORCA(range=0)], contact_force_scale=0)
    places, journeys, sources = [], [], []
    for k in range(offices):
        y = 100 * k
        places += [
            desk(
                id=f"desk{k}",
                area=(10, y - servers, 11, y + servers),
                servers=servers,
                service_time=f"exponential({mean})",
                queue=(9, y, 0, y),
            ),
            Place(id=f"out{k}", area=(12, y - 5, 14, y + 5)),
        ]
        journeys.append(Journey(id=f"j{k}", legs=[Go(to=f"desk{k}"), Go(to=f"out{k}")]))
        inflow = {"rate": load * servers / mean, "arrivals": "poisson"}
        sources.append(Source(area=(5, y + 1, 7, y + 4), journey=f"j{k}", radius=0.2, **inflow))
    return Scenario(
        delta_time=1,
        end_time=round(customers * mean / load / servers),
        policies=[blind],
        navigation=Navigation(places=places, journeys=journeys),
        sources=sources,
    )


def lindley_waits(joined, durations, servers):
    free = [0.0] * servers
    for time, duration in zip(joined, durations, strict=True):
        start = max(time, free[0])
        heapq.heapreplace(free, start + duration)
        yield start - time


def customers_of(scenario, seed):
    """For each office: when they joined, began and ended, up to the first who has not."""
    with Simulation(scenario, seed=seed, threads=1) as sim:
        sim.step(scenario.steps)
        return [each[np.isfinite(each[:, 3]).cumprod() > 0, 1:].T for each in visits(sim).values()]


each_office = pytest.mark.parametrize(
    ("servers", "load", "mean"), [(1, 0.5, 50), (3, 0.7, 100)], ids=["M/M/1", "M/M/3"]
)


@each_office
def test_arrivals_services_and_waits_are_those_of_queueing_theory(servers, load, mean):
    """A mean wait needs a great many customers; but not if it is compared on the same draws."""
    offices = customers_of(post_offices(servers, load, 30, 15 * servers, mean), seed=0)
    waits = [w for joined, began, _ in offices for w in began - joined]
    recursed = [w for j, b, e in offices for w in lindley_waits(j, e - b, servers)]
    assert np.mean(waits) == pytest.approx(np.mean(recursed), rel=0.08)
    gaps = [gap for joined, _, _ in offices for gap in np.diff(joined[:8])]
    durations = [each for _, began, ended in offices for each in (ended - began)[:8]]
    assert stats.kstest(gaps, stats.expon(scale=mean / load / servers).cdf).pvalue > 0.01
    assert stats.kstest(durations, stats.expon(scale=mean).cdf).pvalue > 0.01


@pytest.mark.skipif(settings().max_examples < 1000, reason="pass --hypothesis-profile=long")
@each_office
def test_the_mean_wait_is_within_15_percent_of_the_closed_form(servers, load, mean):
    """With 30,000 customers, chance has a deviation of 4% for one server, and 7% for three."""
    scenario = post_offices(servers, load, count := 80 if servers == 1 else 40, 5000 / count, mean)
    offices = [office for seed in range(6) for office in customers_of(scenario, seed)]
    waits = [w for joined, began, _ in offices for w in (began - joined)[8 * servers :]]
    assert np.mean(waits) == pytest.approx(mean * erlang_wait(servers, load), rel=0.15)


@pytest.mark.parametrize("backwards", [False, True])
def test_people_stand_in_order_along_the_drawn_line_and_beyond_its_end(backwards):
    line = [(13.5, 5), (11, 5), (11, 2), (10, 2)]
    scenario = hall(desk(service_time=100, queue=line[:: -1 if backwards else 1]), count=20, rate=1)
    with Simulation(scenario, threads=1) as sim:
        sim.step(400)
        points = shapely.points(sim.agents.positions[visits(sim)["desk"][1:, 0].astype(int)])
    longer = shapely.LineString([*line, (0, 2)])
    assert longer.distance(points).max() < 0.2
    assert shapely.line_locate_point(longer, points) == pytest.approx(0.55 * np.arange(19), abs=0.2)


@pytest.mark.parametrize("policy", ["pedestrian", "ORCA", "SocialForces"])
def test_any_policy_is_served_in_the_order_of_coming(policy):
    with Simulation(hall(desk(), count=8, policy=policy, rate=0.7), threads=1) as sim:
        list(steps_until_empty(sim))
        _, joined, began, ended = visits(sim)["desk"].T
        assert sim.arrived == 8
        assert any("At desk, 8 were served" in str(line) for line in summary_of(sim.world))
    assert (np.diff(joined) >= 0).all()
    assert began[1:] == pytest.approx(ended[:-1])


def test_those_who_get_into_a_narrow_passage_out_of_turn_do_not_lock_it():
    passage = floor_of((0, 0, 6, 10), (6, 4.6, 16, 5.4), (16, 0, 20, 10))
    scenario = hall(desk(area=(14, 4.6, 14.6, 5.4), service_time=2), count=30)
    with Simulation(replace(scenario, obstacles=passage), seed=4, threads=1) as sim:
        list(steps_until_empty(sim))
        assert sim.arrived == 30
        assert np.ptp(visits(sim)["desk"][:, 3]) < 1.4 * 29 * 2


def test_a_quicker_desk_takes_more_people():
    slow = desk(id="slow", area=(14, 2, 15, 3), service_time=6)
    with Simulation(hall(slow, desk(service_time=2), count=24), threads=1) as sim:
        list(steps_until_empty(sim))
        assert len(visits(sim)["slow"]) == pytest.approx(24 / 4, abs=1)


def test_those_who_stay_get_out_of_the_way():
    scenario = hall(desk(), legs=[Go(to="desk")], remove_at_goal=False)
    with Simulation(scenario, threads=1) as sim:
        sim.step(600)
        assert sim.arrived == 12
        assert desk().area.polygon.distance(shapely.points(sim.agents.positions)).min() > 0.8


def test_nobody_takes_a_turn_from_behind_a_closed_door():
    door = Door(id="shutter", line=(13.8, 0, 13.8, 10), open=False, open_at="20")
    scenario = hall(desk(), count=3, doors=[door])
    inside = AgentSpec(position=(18, 2), journey="j", radius=0.2, start_time=12, id=50)
    with Simulation(replace(scenario, agents=[inside]), threads=1) as sim:
        sim.step(450)
        who, joined, _, ended = visits(sim)["desk"].T
    assert (who[0], ended[0] < 20, joined[1:].min() >= 20) == (50, True, True)
    assert np.isfinite(ended).sum() == 4


def test_one_who_is_removed_frees_the_server():
    with Simulation(hall(desk(service_time=50), count=2), threads=1) as sim:
        sim.step(150)
        sim.agents.remove(int(visits(sim)["desk"][0, 0]))
        sim.step(30)
        assert 15 < visits(sim)["desk"][1, 2] < 18


def test_a_desk_upstairs_serves_only_those_who_have_come_up(tmp_path):
    plan = '<FloorPlan wkt="POLYGON ((0 0,20 0,20 10,0 10,0 0))"/>'
    (file := tmp_path / "shop.xml").write_text(f"""<Simulation delta_time="0.1" end_time="120">
      <World><Floor id="ground" elevation="0">{plan}</Floor>
        <Floor id="up" elevation="3">{plan}</Floor>
        <Stair id="s" from="ground" to="up" bottom="5,1,5,3" top="10,1,10,3"/></World>
      <Policies file="pedestrian"/>
      <Navigation><Place id="out" area="0,8,1,10"/>
        <Place id="desk" floor="up" point="3,7" service_time="4" queue="4,7,9,7"/>
        <Journey id="j"><Go to="desk"/><Go to="out"/></Journey></Navigation>
      <Sources><Source floor="ground" area="1,5,5,9" count="8" journey="j" population="adults"/>
      </Sources>
    </Simulation>""")
    with Simulation.from_file(file, threads=1) as sim:
        list(steps_until_empty(sim))
        _, joined, _, ended = visits(sim)["desk"].T
        assert sim.arrived == 8
    assert joined.min() > 10
    assert np.diff(ended) == pytest.approx(4)


def test_threads_row_order_and_a_checkpoint_change_no_bit(tmp_path):
    inflow = {"count": 40, "rate": 4, "arrivals": "poisson", "group_sizes": "0.4 0.4 0.2"}
    scenario = gates(tmp_path, 'service_time="exponential(3)"', **inflow)
    assert load_scenario(saved(scenario, tmp_path)) == scenario

    def outcome(sim):
        sim.step(200 - sim.steps)
        return sim.agents.positions.tobytes(), facts_of(sim.world)

    with Simulation(scenario, threads=1) as sim:
        sim.step(80)
        sim.save(tmp_path / "half.zip")
        expected = outcome(sim)
    with Simulation.load(tmp_path / "half.zip", threads=2) as sim:
        assert outcome(sim) == expected
    with Simulation(scenario, threads=1, strict=True) as sim:
        assert outcome(sim) == expected


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Place(id="a", point=(0, 0), servers=2), "add service_time"),
        (lambda: desk(queue="1,2,3"), "x1,y1,x2,y2"),
        (lambda: desk(queue="1,2,1,2"), "different points"),
        (lambda: desk(service_time="exponential(0)"), "mean > 0"),
        (lambda: desk(service_time="exponential(1, 2)"), "no distribution"),
        (lambda: Simulation(hall(desk(queue="13,5,13,12"))), r"meets a wall .* \(13, 10"),
        (lambda: hall(desk(), arrivals="poisson"), "needs a rate"),
    ],
)
def test_mistakes_are_refused(make, message):
    with pytest.raises(InputError, match=message):
        make()


@given(st.floats(0.001, 0.99999), st.floats(0.1, 500))
def test_the_exponential_law_keeps_its_tail_and_its_mean(share, mean):
    law = Distribution.coerce(f"exponential({mean})")
    assert law.quantile(share) == pytest.approx(stats.expon(scale=mean).ppf(share))
    assert mean_of(law) == pytest.approx(mean, rel=1e-3)


def test_a_poisson_inflow_has_exponential_gaps():
    source = Source(area=(0, 0, 50, 50), rate=0.5, arrivals="poisson", goal=(0, 0))
    scenario = Scenario(delta_time=0.1, policies=[load_policy("ORCA")], sources=[source])
    times = []
    with Simulation(scenario, threads=1) as sim:
        while len(times) < 200:
            sim.step()
            times += [sim.time] * (sim.agents.total - len(times))
    assert stats.kstest(np.diff(times), stats.expon(scale=2).cdf).pvalue > 0.01


def test_a_shut_door_across_a_gate_gets_a_warning(tmp_path):
    scenario = gates(tmp_path)
    gate = scenario.navigation.places[0]
    left, low, right, high = gate.area.bounds
    door = Door(id="bar", line=((left + right) / 2, low, (left + right) / 2, high), open=False)
    with pytest.warns(SimulationWarning, match=f"bar lies across the service point {gate.id}"):
        Simulation(replace(scenario, navigation=replace(scenario.navigation, doors=[door]))).close()


def test_the_summary_counts_those_whose_turn_has_not_come():
    with Simulation(hall(desk(service_time=100), count=6), threads=1) as sim:
        sim.step(400)
        (line,) = (each for each in map(str, summary_of(sim.world)) if each.startswith("At desk"))
    assert line.endswith("longest queue 6. That leaves out 5 whose turn had not come.")
