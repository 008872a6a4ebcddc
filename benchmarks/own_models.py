"""Time models that a user might write, on 20,000 agents and one thread."""

import argparse
import math
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np
from scenes import Scene
from timing import ratio, seconds

from ecs_umans import Component, Simulation, System, load_scenario, system, with_settings
from ecs_umans.components import Kinematics, Neighbourhood

RADIUS, REST_DENSITY = 1.0, 1.5


class Fluid(Component):
    density: float = 0.0


class Temper(Component):
    gap: float = 0.63


def weight(distance):
    return 4 / math.pi * (RADIUS**2 - distance**2) ** 3


@system(writes=[Fluid], radius=RADIUS)
def Density(agent, nearby):
    agent.fluid.density = weight(0.0)
    for other in nearby.agents:
        agent.fluid.density += weight(other.distance)


@system(reads=[Fluid], writes=[Kinematics], radius=RADIUS, after=[Density, "Optimisation"])
def Pressure(agent, nearby):
    own = max(agent.fluid.density - REST_DENSITY, 0.0)
    for other in nearby.agents:
        mean = (own + max(other.fluid.density - REST_DENSITY, 0.0)) / 2
        push = mean / other.fluid.density * (RADIUS - other.distance) ** 2 / other.distance
        agent.kinematics.force_x -= push * other.dx
        agent.kinematics.force_y -= push * other.dy


class WithPairs(System):
    after = "Optimisation"
    writes = (Fluid, Kinematics)

    def process(self):
        world, count = self.world, len(self.world)
        i, j, dx, dy, distance = world.resource(Neighbourhood).pairs(RADIUS)
        density = np.bincount(i, weight(distance), count) + weight(0.0)
        pressure = np.maximum(density - REST_DENSITY, 0)
        push = (pressure[i] + pressure[j]) / 2 / density[j] * (RADIUS - distance) ** 2 / distance
        world.columns(Fluid)["density"] = density
        world.columns(Kinematics)["force_x"] -= np.bincount(i, push * dx, count)
        world.columns(Kinematics)["force_y"] -= np.bincount(i, push * dy, count)


def crowd(policy, density):
    with tempfile.TemporaryDirectory() as folder:
        scene = Scene((policy,), agents=20_000, density=density)
        return load_scenario(scene.write(Path(folder) / "crowd.xml"))


def started(scenario, *systems):
    sim = Simulation(scenario, threads=1)
    for each in systems:
        sim.add_system(each)
    sim.step(2)  # which compiles
    return sim


def own_seconds(sim, profile, names):
    """What these systems take in one step, with the checks around them."""
    profile.clear()
    sim.step()
    return sum(profile[name] for name in names)


def two_passes(density, rounds):
    scenario = crowd("ORCA", density)
    plain, compiled = started(scenario), started(scenario, Density(), Pressure())
    in_numpy = started(scenario, WithPairs())
    np.testing.assert_allclose(compiled.agents.positions, in_numpy.agents.positions, atol=1e-3)
    rivals = [
        (compiled, compiled.profile(), ["Density", "Pressure"]),
        (in_numpy, in_numpy.profile(), ["WithPairs"]),
    ]
    times = [(seconds(plain.step), *(own_seconds(*each) for each in rivals)) for _ in range(rounds)]
    orca, systems, pairs = zip(*times, strict=True)
    print(f"{density:g}/m²: an ORCA step takes {1000 * median(orca):.1f} ms")
    print(f"  two @systems, in ORCA steps:    {ratio(systems, orca)}")
    print(f"  pairs and numpy, in ORCA steps: {ratio(pairs, orca)}")


def own_time_gaps(policy, path, rounds):
    """Everyone draws nearly the shared value, so that the two crowds stay alike."""
    shared = with_settings(crowd(policy, 1.0), {"agent.rad": 0.1})
    gap = shared.policies[0].cost_functions[0].time_gap
    tempers = [Temper(gap=f"normal({gap}, 0.01)")]
    own = replace(shared, agents=[replace(each, components=tempers) for each in shared.agents])
    sims = started(with_settings(own, {path: "Temper.gap"})), started(shared)
    times = [[seconds(sim.step) for sim in sims] for _ in range(rounds)]
    print(f"{policy}: a time gap each, against a shared one: {ratio(*zip(*times, strict=True))}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=21)
    rounds = parser.parse_args().rounds
    for people_per_square_metre in 1.0, 2.0:
        two_passes(people_per_square_metre, rounds)
    own_time_gaps("TimeGap", "policy.TimeGap.timeGap", rounds)
    own_time_gaps("pedestrian", "policy.Walking.timeGap", rounds)
