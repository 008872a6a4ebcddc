"""There are no reference results for UMANS's later dialect, so these use sums and closed forms."""

import ast
import importlib
import math
from dataclasses import replace

import numpy as np
import pytest
import shapely

from ecs_umans import (
    FileError,
    PolicySpec,
    PolicyStep,
    Simulation,
    SimulationWarning,
    SteppedPolicy,
    load_policy,
    load_scenario,
    save_scenario,
    with_settings,
)
from ecs_umans.components import Kinematics, Particle
from ecs_umans.costs import SPH, ContactForces_Helbing, Generic, GoalReachingForce, force
from ecs_umans.inspection import explain

import surface
from support import EXAMPLES, ROOT, box, needs_shared, random_crowd, scene, tracks, walker

FINE = {"delta_time_fine": 0.02}


def step(*functions, **settings):
    return PolicyStep(optimisation_method="gradient", cost_functions=functions, **settings)


def always(*functions):
    return step(*functions, delta_time="fine", stop_at_goal=False)


def stepped(*steps):
    return SteppedPolicy(id=0, steps=steps)


@needs_shared
def test_the_example_runs_for_300_s_with_nobody_through_a_wall():
    with Simulation.from_file(EXAMPLES / "CrossingAndBottleneck-SPH.xml") as sim:
        walls = shapely.union_all([shapely.Polygon(each) for each in sim.obstacles])
        shapely.prepare(walls)
        for _ in range(15_000):
            ids, before = sim.agents.ids, sim.agents.positions
            sim.step()
            _, was, now = np.intersect1d(ids, sim.agents.ids, True, return_indices=True)
            moves = np.stack([before[was], sim.agents.positions[now]], axis=1)
            assert not shapely.intersects(walls, shapely.linestrings(moves)).any(), sim.time
        assert sim.time == pytest.approx(300)
        assert sim.agents.total == 14 * 16 + 8 * 98 + 4 * 200
        assert sim.arrived > 500


def weight(d, h):
    return 4 * np.maximum(h * h - d * d, 0) ** 3 / (np.pi * h**8)


def slope(d, h):
    return 30 * np.maximum(h - d, 0) ** 2 / (np.pi * h**5)


@pytest.mark.parametrize("h", [1.0, 1.6])
def test_density_and_force_equal_direct_sums(h):
    """The wall is a half plane, so what it hides is a segment of the disc."""
    rng = np.random.default_rng(0)
    limits = {"max_acceleration": 1e9, "max_speed": 1e9}
    crowd = [replace(a, mass=rng.uniform(0.5, 2), **limits) for a in random_crowd(1, 45, 4)]
    crowd = sorted((replace(each, remove_at_goal=False) for each in crowd), key=lambda a: a.id)
    model = SPH(range=h, gas_constant=30, rest_density_min=3, rest_density_max=4, viscosity=3)
    wall = box(2.05, -99, 99, 99)
    with Simulation(scene(*crowd, policy=stepped(always(model)), obstacles=[wall], **FINE)) as sim:
        points, v, m = sim.agents.positions, sim.agents.velocities, [a.mass for a in crowd]
        sim.step()
        found, bodies = sim.agents.component(Particle), sim.agents.component(Kinematics)

    away = points[:, None] - points
    d, gap = np.linalg.norm(away, axis=2), np.minimum(2.05 - points[:, 0], h)
    hidden = h * h * np.arccos(gap / h) - gap * np.sqrt(h * h - gap * gap)
    density = weight(d, h) @ m + hidden * 3 * weight((h + gap) / 2, h)
    pressure = 30 * (density - np.clip(0.2 * density, 3, 4))
    np.testing.assert_allclose(found["density"], density, rtol=1e-12)
    np.testing.assert_allclose(found["pressure"], pressure, atol=1e-9)
    assert 0 < (pressure > 0).mean() < 1

    push = m * (pressure[:, None] + pressure) / (2 * density) * slope(d, h) / np.where(d, d, 1)
    total = (push[..., None] * away).sum(axis=1)
    total[:, 0] -= hidden * pressure * slope((h + gap) / 2, h)
    drag = 3 * np.divide(m, density) * 360 * np.maximum(h - d, 0) / (29 * np.pi * h**5)
    total = total * (pressure > 0)[:, None] + (drag[..., None] * (v - v[:, None])).sum(axis=1)
    acceleration = np.column_stack([bodies["ax"], bodies["ay"]])
    np.testing.assert_allclose(acceleration, total / (density * m)[:, None], rtol=1e-3, atol=2e-3)


def test_an_edge_hides_what_shapely_says():
    start, end = np.array([0.3, -0.2]), np.array([-0.1, 2.0])
    shadow = shapely.Polygon([start, end, 99 * end, 99 * start])
    hidden = shadow.intersection(shapely.Point(0, 0).buffer(1, quad_segs=512)).area
    gap = shapely.LineString([start, end]).distance(shapely.Point(0, 0))
    policy = stepped(step(SPH(rest_density_min=5)))
    with Simulation(scene(walker((0, 0)), policy=policy, obstacles=[[start, end, end]])) as sim:
        sim.step()
        (density,) = sim.agents.component(Particle)["density"]
    assert density == pytest.approx(weight(0, 1) + hidden * 5 * weight((1 + gap) / 2, 1), rel=1e-5)


@pytest.mark.parametrize("most", [3, 5, 7])
def test_a_packed_crowd_settles_near_the_rest_density(most):
    """All press toward one point. The heads in the middle are counted, not asked."""
    grid = [(0.6 * (x - 9.5), 0.6 * (y - 9.5)) for x in range(20) for y in range(20)]
    noise = np.random.default_rng(most).uniform(-0.05, 0.05, (400, 2))
    crowd = [walker(point, (0, 0), radius=0.1) for point in grid + noise]
    walking = step(GoalReachingForce(), relaxation_time=0.5, delta_time="fine")
    policy = stepped(walking, always(SPH(gas_constant=200, rest_density_max=most)))
    heads, felt = [], []
    with Simulation(scene(*crowd, policy=policy, **FINE)) as sim:
        sim.run(until=15)
        for _ in range(20):
            sim.step(10)
            is_inside = np.hypot(*sim.agents.positions.T) < 3
            heads.append(is_inside.sum() / (math.pi * 9))
            felt.append(sim.agents.component(Particle)["density"][is_inside].mean())
    assert most < np.mean(felt) < 1.2 * most
    assert most < np.mean(heads) < 1.2 * most


def test_boundary_particles_press_on_others_and_stay():
    fixed = SteppedPolicy(id=1, steps=[always(SPH(coeff=0, is_obstacle=True))])
    crowd = walker((0, 0)), walker((0.3, 0), policy=1)
    scenario = scene(crowd[0], policy=stepped(always(SPH(rest_density_max=1))), **FINE)
    with Simulation(replace(scenario, agents=crowd, policies=[*scenario.policies, fixed])) as sim:
        sim.step()
        assert sim.agents.component(Particle)["density"] == pytest.approx(
            [weight(0, 1) + weight(0.3, 1)] * 2
        )
        sim.step(20)
        assert (sim.agents.positions[0, 0] < -0.1, sim.agents.positions[1, 0]) == (True, 0.3)


def test_helbings_contact_is_the_built_in_one_as_a_cost_function():
    limits = {"max_acceleration": 1e9, "max_speed": 1e9, "goal": (99, 0)}
    crowd = [replace(each, **limits) for each in random_crowd(2, 30, 3)]
    built_in = PolicySpec(id=0, optimisation_method="gradient", cost_functions=[Generic()])
    own, usual = (
        tracks(scene(*crowd, policy=policy, obstacles=[box(1.55, -1, 3, 1)]), 1)
        for policy in (stepped(step(ContactForces_Helbing())), built_in)
    )
    np.testing.assert_allclose(own, usual, atol=1e-6)


def test_sph_is_built_from_public_names_alone():
    for file in "ecs_umans/sph.py", "systems/particle_density.py":
        tree = ast.parse((ROOT / file).read_text("utf-8"))
        imports = [each for each in ast.walk(tree) if isinstance(each, ast.ImportFrom)]
        ours = [each for each in imports if each.module.startswith("ecs_umans")]
        assert ours
        for each in (each for each in ours if not each.module.endswith("particle_density")):
            assert each.module in surface.MODULES
            assert {n.name for n in each.names} <= {*importlib.import_module(each.module).__all__}
        members = (each.attr for each in ast.walk(tree) if isinstance(each, ast.Attribute))
        assert not [name for name in members if name.startswith("_")]


def test_a_users_own_sph_goes_before_ours(tmp_path):
    @force
    def SPH(agent, nearby):
        return 0.0, 0.0

    save_scenario(scenario := scene(policy=stepped(step(SPH()))), tmp_path / "s.xml")
    assert load_scenario(tmp_path / "s.xml") == scenario


@pytest.mark.parametrize("pace", ["coarse", "fine"])
def test_steps_add_up_and_a_coarse_one_holds_its_acceleration(pace):
    pull = step(GoalReachingForce(coeff=0.5), relaxation_time=0.5, delta_time=pace)
    policy = stepped(pull, replace(pull, delta_time="fine"))
    speed, speeds = 0.0, []
    for number in range(20):
        if pace == "fine" or number % 5 == 0:
            held = 1.4 - speed
        speeds.append(speed := speed + 0.02 * (held + 1.4 - speed))
    path = tracks(scene(walker((0, 0), (99, 0)), policy=policy, **FINE), 20)
    np.testing.assert_allclose(np.diff(path[:, 0, 0]) / 0.02, speeds, rtol=1e-5)


@pytest.mark.parametrize("name", ["ORCA", "RVO", "SocialForces"])
def test_a_plain_policy_decides_as_it_would_without_the_fine_step(name):
    crowd = [replace(each, remove_at_goal=False, max_speed=9) for each in random_crowd(3, 8, 6)]
    policy = replace(load_policy(name), contact_force_scale=0)
    with (
        Simulation(scene(*crowd, policy=policy)) as coarse,
        Simulation(scene(*crowd, policy=policy, **FINE)) as fine,
    ):
        coarse.run(until=0.1)
        fine.run(until=0.1)
        assert (coarse.steps, fine.steps) == (1, 5)
        np.testing.assert_allclose(fine.agents.velocities, coarse.agents.velocities, atol=1e-9)


@pytest.mark.parametrize(
    ("stops", "speed"), [((True, True), 0), ((False, False), 0.4), ((True, False), 0.1)]
)
def test_stop_at_goal(stops, speed):
    @force(range=0)
    def East(agent, nearby):
        return 1.0, 0.0

    policy = stepped(*(step(East(), stop_at_goal=each) for each in stops))
    with Simulation(scene(walker((0, 0), velocity=(0.2, 0)), policy=policy)) as sim:
        sim.step()
        assert sim.agents.velocities[0, 0] == pytest.approx(speed)


XML = """<Simulation delta_time="0.1" delta_time_fine="0.02" end_time="1" integration="Euler"
    start_time_output="0.2" end_time_output="0.5" delta_time_output="0.12">
  <Policies><Policy id="0">
    <Step id="0" OptimizationMethod="gradient" RelaxationTime="0.5">
      <CostFunction name="GoalReachingForce"/></Step>
    <Step id="1" DeltaTime="fine" StopAtGoal="false" OptimizationMethod="gradient">
      <CostFunction name="SPH" restDensityMax="1"/></Step>
  </Policy></Policies>
  <Agents>
    <SpawnRectangle xmin="0" xmax="3" ymin="0" ymax="1" NrAgentsHorizontal="3" NrAgentsVertical="2"
        StartTime="0" EndTime="0.9" Interval="0.3" PositionNoise="0.1" AgentRadiusNoise="0.02">
      <Policy id="0"/><goal x="9" y="0"/>
    </SpawnRectangle>
    <Agent id="3"><pos x="-5" y="0"/><Policy id="0"/></Agent>
  </Agents>
</Simulation>"""


@pytest.fixture
def load(tmp_path):
    def loaded(old="", new=""):
        assert old in XML
        (tmp_path / "s.xml").write_text(XML.replace(old, new))
        return load_scenario(tmp_path / "s.xml")

    return loaded


def test_a_rectangle_makes_its_waves_from_the_seed(load):
    with Simulation(load()) as sim, Simulation(load(), seed=1) as other:
        centres = [(x + 0.5, y / 2 + 0.25) for y in range(2) for x in range(3)]
        assert 0.05 < abs(sim.agents.positions[1:] - centres).max() <= 0.1
        assert 0.005 < abs(sim.agents.radii - 0.24).max() <= 0.02
        assert (other.agents.positions[1:] != sim.agents.positions[1:]).all()
        counts = [sim.step() or len(sim.agents) for _ in range(50)]
        assert counts == [7] * 15 + [13] * 15 + [19] * 20
        assert sim.agents.ids.tolist() == list(range(3, 22))


def test_it_is_saved_swept_and_written_at_its_output_times(load, tmp_path):
    save_scenario(load(), tmp_path / "saved.xml")
    assert load_scenario(tmp_path / "saved.xml") == load()
    paths = {"policy.SPH.restDensityMax": 2, "policy.step.1.RelaxationTime": 1, "agent.rad": 0.3}
    changed = with_settings(load(), paths)
    assert [each.relaxation_time for each in changed.policies[0].steps] == [0.5, 1]
    assert changed.policies[0].cost_functions[1].rest_density_max == 2
    assert changed.plugins[0].rectangles[0].radius == 0.3
    with Simulation(load(), output=tmp_path / "out") as sim:
        sim.run()
        assert set(sim.results["positions"]["timeStep"].tolist()) == {12, 18, 24}
    with pytest.warns(SimulationWarning) as warned:
        Simulation(replace(load(), end_time=0.1), output=tmp_path / "none").close()
    assert "no step will be written" in str(warned[0].message)


def test_neither_a_checkpoint_nor_explain_nor_strict_changes_the_run(load, tmp_path):
    with Simulation(load()) as plain, Simulation(load(), strict=True) as sim:
        plain.step(40)
        sim.step(5)
        why = explain(sim, 5)
        assert [share.name for share in why.shares] == ["GoalReachingForce", "SPH"]
        pulls = np.sum([share.acceleration for share in why.shares], axis=0)
        np.testing.assert_allclose(why.chosen, why.current + 0.02 * pulls, atol=1e-6)
        sim.step(11)
        sim.save(tmp_path / "c.zip")
        with Simulation.load(tmp_path / "c.zip") as twin:
            twin.step(23)
            np.testing.assert_array_equal(twin.agents.positions, plain.agents.positions)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('fine="0.02"', 'fine="0.03"', r"2: delta_time=0.1 must be a whole multiple"),
        ('fine="0.02"', 'fine="0.5"', "whole multiple"),
        ('output="0.12"', 'output="0.05"', "2: delta_time_output=0.05 must be a whole multiple"),
        ('"Euler"', '"RK4"', "2: .*expected one of: Euler"),
        ('"fine"', '"0.02"', "6: .*coarse, fine"),
        ('<Policy id="0">', '<Policy id="0" RelaxationTime="1">', "3: .*cannot take.*Relaxation"),
        ("</Policy>", '<CostFunction name="ORCA"/></Policy>', "3: .*each cost function into"),
        ('<CostFunction name="GoalReachingForce"/>', "", "4: <Step> has no cost"),
        ('<Policy id="0"/><goal', "<goal", "11: <SpawnRectangle> has no policy"),
        ('<Policy id="0"/><goal', '<Policy id="4"/><goal', "11: .*no policy 4"),
        ('goal x="9"', 'goal x="9,5"', "12: .*has a comma"),
        ("Interval=", "Intervall=", "11: .*did you mean 'Interval'"),
        ('EndTime="0.9"', "", "11: .*needs an EndTime"),
        ('EndTime="0.9"', 'EndTime="1e9"', "the limit is 2,000,000"),
        ("<Agents>", '<SPH max_density="4"/><Agents>', '9: .*<costfunction name="SPH"/>'),
    ],
)
def test_errors_have_their_line(load, old, new, message):
    with pytest.raises(FileError, match=message):
        load(old, new)


def test_a_fine_step_without_a_fine_time_gets_a_warning():
    (warning,) = scene(walker((0, 0)), policy=stepped(always(SPH()))).warnings
    assert "give <Simulation> a delta_time_fine" in warning
