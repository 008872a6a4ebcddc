import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from ecs_umans import (
    InputError,
    Simulation,
    SimulationWarning,
    ToricWorld,
    load_results,
    save_scenario,
)
from ecs_umans.components import Kinematics
from ecs_umans.navigation import Navigation, Source, Sources

from support import box, coasting, scene, walker


def source(**settings):
    return Source(**{"area": (0, 0, 4, 4), "goal": (1e6, 0)} | settings)


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.booleans())
def test_nobody_is_put_on_another_or_in_a_wall(seed, is_toric):
    world = {"world": ToricWorld(width=6, height=6)} if is_toric else {}
    sources = [
        source(area=(-3, -3, 3, 3), count=150, radius="uniform(0.15, 0.35)"),
        source(area=(-1, -3, 3, 0), rate=20),
    ]
    agents = [walker((2, 2), radius=0.6), walker((-2, -2), start_time=0.2, radius=0.01)]
    with Simulation(
        coasting(*agents, sources=sources, obstacles=[box(0, 0, 1, 1)], **world), seed=seed
    ) as sim:
        sim.step(5)
        kept = sim.agents.radii > 0.1
        points, radii = sim.agents.positions[kept], sim.agents.radii[kept]
        offsets = points[:, None] - points
        gaps = (
            np.linalg.norm((offsets + 3) % 6 - 3 if is_toric else offsets, axis=2)
            - radii
            - radii[:, None]
        )
        assert gaps[np.triu_indices(len(points), 1)].min() >= 0
        assert (shapely.distance(shapely.box(0, 0, 1, 1), shapely.points(points)) >= radii).all()
        backlog = sim.world.resource(Sources).backlog
        assert backlog["0"] > 0
        assert len(sim.agents) + sum(backlog.values()) == 2 + 150 + 9


def test_a_density_counts_only_the_floor():
    with Simulation(coasting(sources=[source(density=2)], obstacles=[box(0, 0, 2, 2)])) as sim:
        sim.step()
        assert len(sim.agents) == 24


def test_an_inflow_is_even_and_has_its_velocity():
    with Simulation(
        coasting(sources=[source(rate=2, start_time=1, end_time=4, velocity=(1, 0))])
    ) as sim:
        times = []
        sim.on("spawn", lambda _: times.append(sim.time - 0.1))
        sim.run(until=9)
        assert times == pytest.approx([1, 1.5, 2, 2.5, 3, 3.5])
        assert (sim.agents.velocities == (1, 0)).all()


def test_a_backlog_is_worked_off_and_reported(cli, tmp_path):
    save_scenario(
        scene(sources=[source(id="gate", area=(0, 0, 1, 1), count=30)], end_time=1),
        tmp_path / "s.xml",
    )
    assert "At source gate, up to" in cli("run", tmp_path / "s.xml", "-o", tmp_path)[1]
    assert load_results(tmp_path).run["backlog"]["gate"] > 10
    assert "and 0 still do" in cli("run", tmp_path / "s.xml", "--end-time", 40)[1]


def test_draws_follow_their_distribution_and_the_seed():
    def bodies(seed):
        crowd = source(
            area=(0, 0, 99, 99),
            count=2000,
            radius="uniform(0.1, 0.2)",
            preferred_speed="Normal(1.3, 0.2, 1.3, 9)",
        )
        with Simulation(coasting(sources=[crowd]), seed=seed) as sim:
            sim.step()
            return sim.agents.component(Kinematics)

    drawn = bodies(0)
    assert np.quantile(drawn["radius"], [0, 0.3, 1]) == pytest.approx([0.1, 0.13, 0.2], abs=0.004)
    assert drawn["preferred_speed"].mean() == pytest.approx(
        1.3 + 0.2 * (2 / np.pi) ** 0.5, abs=0.01
    )
    assert (drawn["max_speed"] >= drawn["preferred_speed"]).all()
    assert (bodies(0)["radius"] == drawn["radius"]).all()
    assert (bodies(1)["radius"] != drawn["radius"]).all()


def test_a_closed_room_stays_empty_with_a_warning():
    closet = [(2, -1), (2, 5), (6, 5), (6, -1), (2, -1), (6, -1), (6, 5), (2, 5)]
    scenario = scene(
        sources=[source(count=9, goal=(-9, 0))], obstacles=[closet], navigation=Navigation()
    )
    with pytest.warns(SimulationWarning, match=r"leaves out [45]\d% of its area"):
        sim = Simulation(scenario)
    with pytest.warns(SimulationWarning, match="of the 9 people of source 0 would have started"):
        sim.step()
    assert (len(sim.agents), sim.agents.positions[:, 0].max() < 2) == (9, True)
    with pytest.raises(InputError, match="source 0 has no room"):
        Simulation(scene(sources=[source(count=1)], obstacles=[box(-1, -1, 5, 5)]))


def test_a_lull_of_an_endless_inflow_is_no_clearing():
    source = Source(area=(0, 0, 1, 1), rate=0.1, goal=(2, 0))
    with Simulation(scene(sources=[source])) as sim:
        sim.run(until=8)
        assert (sim.arrived, len(sim.agents), sim.cleared) == (1, 0, None)
