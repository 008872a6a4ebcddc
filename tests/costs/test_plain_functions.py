import math
import re
import shlex
from dataclasses import replace

import numpy as np
import pytest

from ecs_umans import (
    InputError,
    PolicySpec,
    RunError,
    Simulation,
    load_policy,
    load_scenario,
    save_scenario,
)
from ecs_umans.costs import GoalReachingForce, SamplingOptimiser, attribute, cost, force, gradient
from ecs_umans.costs.blocks import closest_approach, time_to_collision, time_to_touch
from ecs_umans.systems import Decisions

from support import Probe, box, random_crowd, scene, tracks, walker


@cost
def Bowl(agent, nearby, candidate, *, x=0.5, y: float = attribute(-0.25, "north", unit="m/s")):
    return halved((candidate.vx - x) ** 2 + (candidate.vy - y) ** 2)


def halved(value):
    return value / 2


@gradient
def BowlSlope(agent, nearby):
    return agent.vx - 0.5, agent.vy + 0.25


@force(range=0)
def BowlForce(agent, nearby):
    return 0.5 - agent.vx, -0.25 - agent.vy


@cost
def Disagreement(agent, nearby, candidate):
    """Between the engine's sweep and the blocks."""
    rate = 1 / time_to_collision(agent, nearby, candidate.vx, candidate.vy)
    misses = abs(rate - 1 / candidate.time_to_collision) > 1e-3 * (1 + rate)
    for other in nearby.agents:
        touch = time_to_touch(other, candidate.vx, candidate.vy)
        time, distance = closest_approach(other, candidate.vx, candidate.vy)
        misses |= (touch < math.inf) != (distance <= other.reach) or time < touch < math.inf
    return 1.0 * misses + 1e-6 * rate


def policy(*functions, method="sampling", **settings):
    return PolicySpec(id=0, optimisation_method=method, cost_functions=functions, **settings)


@pytest.mark.parametrize("method", ["gradient", "sampling", "global"])
@pytest.mark.parametrize("form", [Bowl, BowlSlope, BowlForce])
def test_each_form_finds_the_bottom_of_a_bowl_with_each_optimiser(form, method):
    fan = {"sampling_base": "current velocity", "sampling_radius": "maximum acceleration"}
    spec = policy(
        form(), method=method, sampling_angle=360, speed_samples=100, angle_samples=36, **fan
    )
    with Simulation(scene(walker((0, 0), (99, 0)), policy=spec)) as sim:
        sim.step(100)
        np.testing.assert_allclose(sim.agents.velocities, [[0.5, -0.25]], atol=0.05)


def test_it_mixes_with_built_in_ones_and_is_saved_by_name(tmp_path):
    spec = policy(Bowl(y=1, coeff=2), GoalReachingForce(), method="gradient", relaxation_time=0.5)
    save_scenario(scenario := scene(walker((0, 0), (1e9, 0)), policy=spec), tmp_path / "s.xml")
    assert load_scenario(tmp_path / "s.xml") == scenario
    last_move = np.diff(tracks(scenario, 100)[-2:, 0], axis=0)
    np.testing.assert_allclose(last_move / 0.1, [[(0.5 + 1.4) / 2, 0.5]], atol=1e-3)


@pytest.mark.parametrize("uncompiled", [False, True])
def test_the_blocks_agree_with_the_sweep(uncompiled):
    crowd, spec = random_crowd(3, 12, 5), policy(Disagreement())
    with Simulation(
        scene(*crowd, policy=spec, obstacles=[box(3, -3, 4, 3)]), uncompiled=uncompiled
    ) as sim:
        sim.add_system(probe := Probe(lambda world: world.resource(Decisions).costs[0].cost.copy()))
        sim.step(3)
    costs = np.concatenate(probe.seen)
    assert (costs >= 1).mean() < 0.002
    assert (costs > 0).mean() > 0.3


@pytest.mark.parametrize(
    ("body", "line", "message"),
    [
        ("return np.array([candidate.vx]).sum()", 6, "cannot make a list, an array or text"),
        ("return candidate.sped", 6, "did you mean 'speed'?"),
        (
            "for other in nearby.agents:\n        return other.x\n    return 0",
            7,
            "a neighbour has dx",
        ),
        ("x = 1\n    return sqrt(x)", 7, "sqrt is not defined"),
        ("return candidate.vx, candidate.vy", 4, "must return a number"),
    ],
)
def test_what_cannot_be_compiled_is_told_in_one_line(run_mine, body, line, message):
    status, _, errors = run_mine(body)
    assert status == 2
    assert re.match(
        rf"error: \S*mine.py:{line}: Mine cannot be compiled: .*{re.escape(message)}.*--uncompiled",
        errors,
    )
    assert len(errors) < 500


@pytest.fixture
def run_mine(cli, tmp_path, monkeypatch):
    def run(body, options=""):
        head = "import numpy as np\nfrom ecs_umans.costs import cost\n\n@cost\n"
        (tmp_path / "mine.py").write_text(
            f"{head}def Mine(agent, nearby, candidate):\n    {body}\n"
        )
        (tmp_path / "p.xml").write_text(
            '<Policies><Policy id="0" OptimizationMethod="gradient"><costfunction name="mine"/>'
            "</Policy></Policies>"
        )
        monkeypatch.chdir(tmp_path)
        return cli(
            *shlex.split(f"run circle --plugin mine.py --policy p.xml --end-time 0.1 {options}")
        )

    return run


def test_uncompiled_runs_any_python(run_mine):
    status, out, _ = run_mine("print('seen', [agent.radius]); return 0", "--uncompiled")
    assert (status, "seen" in out) == (0, True)


def test_a_nan_names_the_function_the_agent_and_the_step(run_mine):
    status, _, errors = run_mine("return agent.vx / agent.vy")
    assert (status, "Mine gave no usable number for agent 0 in step 1" in errors) == (1, True)


def test_a_force_that_is_nan_is_caught_too():
    @force
    def Lost(agent, nearby):
        return agent.vx / agent.vy, 0

    with pytest.raises(RunError, match="Lost gave no usable number for agent 0 in step 1"):
        tracks(scene(walker((0, 0), (9, 0)), policy=policy(Lost(), method="gradient")), 1)


def test_mistakes_in_the_declaration():
    def rvo(agent, nearby, candidate):
        return 0

    for function, message in [
        (rvo, "RVO is a built-in"),
        (lambda agent, candidate: 0, r"must take \(agent, nearby, candidate\)"),
        (lambda agent, nearby, candidate, range=1: 0, "called range"),
        (lambda agent, nearby, candidate, side="left": 0, "must be a number"),
    ]:
        with pytest.raises(InputError, match=message):
            cost(function)


def test_an_own_optimiser():
    class Cheapest(SamplingOptimiser):
        def pick(self, costs):
            best = np.arange(len(costs.rows)), costs.cost.argmin(axis=1)
            return costs.vx[best], costs.vy[best]

    class Careless(SamplingOptimiser):
        def pick(self, costs):
            return costs.vx, costs.vy

    usual = load_scenario("circle", policy="VanToll")
    own, careless = (
        usual.with_policy(replace(load_policy("VanToll"), optimisation_method=name))
        for name in ("cheapest", "Careless")
    )
    np.testing.assert_allclose(tracks(own, 20), tracks(usual, 20), atol=1e-9)
    with pytest.raises(RunError, match=r"Careless.pick failed in step 1.*shape"):
        tracks(careless, 1)


def test_a_candidate_that_is_handed_on_has_its_time_to_collision():
    def danger(candidate, weight):
        return weight / candidate.time_to_collision

    @cost
    def HandsOn(agent, nearby, candidate):
        return danger(candidate, agent.vx)

    agents = walker((0, 0), (9, 0), velocity=(1, 0)), walker((2, 0))
    with Simulation(scene(*agents, policy=policy(HandsOn()))) as sim:
        sim.add_system(probe := Probe(lambda w: w.resource(Decisions).costs[0].cost.max()))
        sim.step()
    assert probe.seen[0] > 0


def test_a_function_sees_where_its_neighbours_want_to_go():
    @force
    def follow(agent, nearby):
        x = y = 0.0
        for other in nearby.agents:
            x, y = x + other.preferred_vx + other.way_left, y + other.preferred_vy
        return x, y

    policy = PolicySpec(id=0, optimisation_method="gradient", cost_functions=[follow()])
    agents = walker((0, 0), (9, 0)), walker((0, 1), (0, 3), preferred_speed=0.7), walker((1, 0))
    with Simulation(scene(*agents, policy=policy)) as sim:
        sim.step()
        assert sim.agents.velocities[0] == pytest.approx((0.2, 0.07))
