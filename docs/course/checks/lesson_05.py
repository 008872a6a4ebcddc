"""The checks of lesson 5's exercises."""

import math

import numpy as np

from ecs_umans import AgentSpec
from ecs_umans.components import Kinematics

from trials import shown, simulation


def check_relax(answers):
    for case, expected in ((0, 1.4, 0.5, 1.1), 1.2449), ((2, 1, 0.2, 0.1), 1.6065):
        found = answers.relax(*case)
        assert abs(found - expected) < 1e-4, (
            f"relax{case} should be {expected}, not {found:.4f}. "
            "The gap, wanted - speed, is multiplied by exp(-dt / tau)."
        )
    return "A step of any length lands on the exact curve."


def check_tiring(answers):
    before = 1.4, 1.0
    people = [AgentSpec(position=(0, 9 * speed), preferred_speed=speed) for speed in before]
    for dt, rate, expected in (
        (0.1, 0.1, (1.2, 0.8)),
        (0.05, 0.1, (1.2, 0.8)),
        (0.2, 0.3, (0.8, 0.5)),
    ):
        with simulation(*people, delta_time=dt) as sim:
            sim.add_system(answers.Tiring(rate=rate))
            sim.step(round(2 / dt))
            speeds = sim.agents.component(Kinematics)["preferred_speed"]
        assert np.allclose(speeds, expected, atol=1e-4), (
            f"With the rate {rate} and steps of {dt} s, the speeds {before} should fall to "
            f"{expected} in 2 s, not to {shown(speeds)}. Multiply the rate by delta_time, and "
            "stop each person at 0.5 m/s."
        )
    return "People tire alike with every step."


def search(answers, limit):
    trials = []

    def is_stable(dt):
        trials.append(dt)
        assert len(trials) <= 20, "That is more than 20 trials. Halve the range with each one."
        return dt < limit

    return answers.longest_stable_step(is_stable, 0.01, 2.0)


def check_limit(answers):
    for stiffness in 62.5, 2, 10, 500, 6250:
        limit = 2 / math.sqrt(stiffness)
        found = search(answers, limit)
        assert found < limit, f"{found:.4f} s is unstable. Return the stable end of your range."
        assert limit - found <= 0.001, (
            f"A spring is stable up to {limit:.4f} s, but you found only {found:.4f} s. "
            "Go on until low and high are within 0.001 s."
        )
    return "You found the limits of five springs."
