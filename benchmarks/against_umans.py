"""Time a step of each shipped policy, and compare it with UMANS's.

    python benchmarks/against_umans.py [POLICY ...]

UMANS's step was timed beside RVO2's on the same scene, which makes RVO2 a yardstick: timing it
here, between our own runs, says how long UMANS would take on this machine at this moment.
"""

import argparse
import math
import statistics
import time

import pyrvo
from scenes import crossing_streams

from ecs_umans import Simulation

STEPS = 20

# UMANS's 2021 engine (g++ -O3, one thread, no output) on this scene, in RVO2 steps. AMD Zen 5.
UMANS_IN_YARDSTICKS = {
    "ORCA": 0.55,
    "SocialForces": 0.66,
    "PowerLaw": 0.46,
    "Dutra": 0.72,
    "FOEAvoidance": 0.51,
    "VanToll": 2.16,
    "Moussaid": 3.46,
    "Paris": 15.9,
    "RVO": 10.1,
    "PLEdestrians": 6.36,
    "Karamouzas": 13.0,
}


def seconds_per_step(step):
    start = time.perf_counter()
    for _ in range(STEPS):
        step()
    return (time.perf_counter() - start) / STEPS


def time_ours(scenario):
    with Simulation(scenario, threads=1) as sim:
        return seconds_per_step(sim.step)


def time_yardstick(scenario):
    """RVO2 with the settings of the ORCA policy, and no cap on neighbours."""
    rvo = pyrvo.RVOSimulator()
    rvo.set_time_step(scenario.delta_time)
    rvo.set_agent_defaults(5.0, 1000, 5.0, 2.0, 0.24, 1.8)
    for agent in scenario.agents:
        (x, y), (goal_x, goal_y) = agent.position, agent.goal
        scale = agent.preferred_speed / math.dist(agent.position, agent.goal)
        velocity = (goal_x - x) * scale, (goal_y - y) * scale
        rvo.set_agent_pref_velocity(rvo.add_agent(agent.position), velocity)
    return seconds_per_step(rvo.do_step)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("policies", nargs="*", default=list(UMANS_IN_YARDSTICKS))
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()

    print(f"{'policy':<14}{'ms a step':>10}{'UMANS':>8}{'ratio':>7}  least-most")
    for policy in options.policies:
        scenario = crossing_streams(policy)
        time_ours(scenario)  # compiles
        ours, theirs = [], []
        for _ in range(options.repeats):
            theirs.append(time_yardstick(scenario) * UMANS_IN_YARDSTICKS[policy])
            ours.append(time_ours(scenario))
        ratios = [slow / fast for slow, fast in zip(theirs, ours, strict=True)]
        print(
            f"{policy:<14}{1000 * statistics.median(ours):>10.2f}"
            f"{1000 * statistics.median(theirs):>8.1f}{statistics.median(ratios):>7.1f}"
            f"  {min(ratios):.1f}-{max(ratios):.1f}"
        )


if __name__ == "__main__":
    main()
