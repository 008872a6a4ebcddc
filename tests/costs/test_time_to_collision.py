"""The sweep, which leaves out most neighbours, against the quadratic formula on all of them."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ecs_umans import PolicySpec, Simulation
from ecs_umans.costs import CostFunction
from ecs_umans.costs.time_to_collision import collision_rates_ahead
from ecs_umans.declarations.attributes import attribute
from ecs_umans.systems import Decisions

from support import Probe, random_crowd, scene


class JustTheRate(CostFunction):
    horizon: float = attribute(1.0)

    def cost(self, agent, nearby, candidates):
        vx, vy, cost, spare, _ = candidates
        collision_rates_ahead(agent, nearby, vx, vy, spare[0], (agent.vx, agent.vy), self.horizon)
        for k in range(len(cost)):
            cost[k] = spare[0, k]


@given(st.integers(0, 10**6), st.sampled_from([0.5, 3, 1e6]), st.booleans())
def test_no_collision_within_the_horizon_is_missed(seed, horizon, is_narrow):
    policy = PolicySpec(
        id=0,
        optimisation_method="sampling",
        sampling_type="random",
        sampling_base="current velocity",
        sampling_radius="maximum acceleration" if is_narrow else "maximum speed",
        sampling_angle=360,
        cost_functions=[JustTheRate(horizon=horizon, range=100)],
    )
    agents = random_crowd(seed, 40, 10)  # few enough to keep their rows, which are by id
    agents.sort(key=lambda agent: agent.id)
    with Simulation(scene(*agents, policy=policy)) as sim:
        probe = Probe(lambda world: world.resource(Decisions).costs[0])
        sim.add_system(probe)
        sim.step()
    costs = probe.seen[0]
    for member, row in enumerate(costs.rows):
        me, tested = agents[row], np.stack([costs.vx[member], costs.vy[member]], axis=1)
        rates = np.zeros(len(tested))
        for other in agents:
            offset, closing = np.subtract(other.position, me.position), tested - other.velocity
            gap = offset @ offset - (me.radius + other.radius) ** 2
            discriminant = (closing @ offset) ** 2 - (closing**2).sum(axis=1) * gap
            if gap > 0:
                hit = (closing @ offset + np.sqrt(np.abs(discriminant))) / gap
                rates = np.maximum(rates, np.where(discriminant > 0, hit, 0))
        found, expected = (np.maximum(each, 1 / horizon) for each in (costs.cost[member], rates))
        assert (~np.isclose(found, expected, rtol=5e-3, atol=1e-4)).sum() <= 1  # a graze may flip
