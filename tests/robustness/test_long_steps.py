"""A step that is longer than the goal's radius still gets there."""

import numpy as np
import pytest

from ecs_umans import Simulation, with_settings

from support import each_policy, scene, walker


@pytest.mark.filterwarnings("ignore:a delta_time of")
@each_policy
@pytest.mark.parametrize("delta_time", [0.1, 0.5, 1])
@pytest.mark.parametrize(("speed", "radius"), [(1.4, 0.05), (1.4, 0.24), (5, 0.24), (20, 0.24)])
def test_everyone_arrives_whichever_way_they_start(policy, delta_time, speed, radius):
    rng = np.random.default_rng(0)
    agents = []
    for index in range(24):
        start, (bearing, heading) = np.array([1e4 * index, 0]), rng.uniform(0, 2 * np.pi, 2)
        agents.append(
            walker(
                start,
                start + rng.uniform(0.5, 30) * np.array([np.cos(bearing), np.sin(bearing)]),
                velocity=index % 2 * speed * np.array([np.cos(heading), np.sin(heading)]),
                preferred_speed=speed,
                max_speed=speed * 1.4,  # so that Karamouzas's fan has the preferred speed
                radius=radius,
                remove_at_goal=True,
            )
        )
    scenario = scene(*agents, policy=policy, delta_time=delta_time)
    if policy == "Dutra" and speed > 10:  # its pull toward a speed fades ten σ away, at rest
        scenario = with_settings(scenario, {"policy.TtcaDca.sigma_speed": speed / 2})
    with Simulation(scenario) as sim:
        sim.run(until=300)
        assert sim.agents.ids.tolist() == []
