"""Run one engine on one scene file, and print the seconds that its steps took.

    python benchmarks/engines.py ENGINE FILE STEPS

Each run has a process of its own, so that its start-up and peak memory can be told from outside.
"""

import functools
import math
import sys
import time

from lxml import etree
from scenes import DELTA_TIME, GOAL_DISTANCE

RADIUS, MAX_SPEED = 0.24, 1.8  # UMANS's defaults


def ecs_umans(file):
    from dataclasses import replace

    from ecs_umans import Simulation, load_scenario

    scenario = load_scenario(file)
    with Simulation(replace(scenario, agents=scenario.agents[:500]), threads=1) as counterfactual:
        counterfactual.step()  # loads the kernels, which is start-up and not stepping
    return Simulation(scenario, threads=1).step


def rvo2(file, most_neighbours=1000):
    """With the settings of the ORCA policy. Goals are far, so preferred velocities are set once."""
    import pyrvo

    rvo = pyrvo.RVOSimulator()
    rvo.set_time_step(DELTA_TIME)
    rvo.set_agent_defaults(5.0, most_neighbours, 5.0, 2.0, RADIUS, MAX_SPEED)
    tree = etree.parse(file)
    for (x, y), (goal_x, goal_y), speed in _agents(tree):
        scale = speed / math.hypot(goal_x - x, goal_y - y)
        velocity = (goal_x - x) * scale, (goal_y - y) * scale
        rvo.set_agent_pref_velocity(rvo.add_agent((x, y)), velocity)
    for polygon in _obstacles(tree):
        rvo.add_obstacle(polygon)
    rvo.process_obstacles()
    return rvo.do_step


def jupedsim(file):
    """Its own collision-free speed model, with the scene's time step."""
    import jupedsim as jps
    import shapely

    tree = etree.parse(file)
    agents = list(_agents(tree))
    side = GOAL_DISTANCE + 10 + max(abs(c) for position, _, _ in agents for c in position)
    floor = shapely.Polygon(shapely.box(-side, -side, side, side).exterior, _obstacles(tree))
    sim = jps.Simulation(model=jps.CollisionFreeSpeedModel(), geometry=floor, dt=DELTA_TIME)
    stage = sim.add_direct_steering_stage()
    journey = sim.add_journey(jps.JourneyDescription([stage]))
    for position, goal, speed in agents:
        parameters = jps.CollisionFreeSpeedModelAgentParameters(
            journey_id=journey,
            stage_id=stage,
            position=position,
            desired_speed=speed,
            radius=RADIUS,
        )
        sim.agent(sim.add_agent(parameters)).target = goal
    return sim.iterate


def bare_loader(file):
    """The least that a Python loader on lxml and esper can do. It has no step."""
    import gc
    from dataclasses import make_dataclass

    import esper

    fields = {"Position": "xy", "Goal": "xy", "Policy": ["id"], "Kinematics": ["speed"]}
    position, goal, policy, kinematics = (make_dataclass(*each) for each in fields.items())
    gc.disable()
    for _, agent in etree.iterparse(file, tag="Agent"):
        esper.create_entity(
            position(*_point(agent[0])),
            goal(*_point(agent[1])),
            policy(int(agent[2].get("id"))),
            kinematics(float(agent.get("pref_speed"))),
        )
        agent.clear()
        while agent.getprevious() is not None:
            del agent.getparent()[0]
    return lambda: None


def _point(element):
    return float(element.get("x")), float(element.get("y"))


def _agents(tree):
    for agent in tree.iter("Agent"):
        yield _point(agent.find("pos")), _point(agent.find("goal")), float(agent.get("pref_speed"))


def _obstacles(tree):
    return [list(map(_point, obstacle)) for obstacle in tree.iter("Obstacle")]


ENGINES = {
    "ecs_umans": ecs_umans,
    "RVO2": rvo2,
    "RVO2, 10 neighbours": functools.partial(rvo2, most_neighbours=10),
    "JuPedSim": jupedsim,
    "bare loader": bare_loader,
}

if __name__ == "__main__":
    import os

    name, file, steps = sys.argv[1:]
    step = ENGINES[name](file)
    start = time.perf_counter()
    for _ in range(int(steps)):
        step()
    print(f"Computation time used: {time.perf_counter() - start:.9f} seconds.", flush=True)
    os._exit(0)  # freeing a million objects is neither start-up nor stepping
