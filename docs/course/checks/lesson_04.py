"""The checks of lesson 4's exercises."""

import warnings

import numpy as np

from ecs_umans import AgentSpec
from ecs_umans.components import Kinematics

from trials import require_no_loop, run_once, shown, simulation


def check_pond(answers):
    places = (0, 0), (2.5, 2.5), (0, -2.9), (-3, 0), (-2, 1)
    with simulation(*(AgentSpec(position=each, max_speed=3) for each in places)) as sim:
        run_once(sim, answers.Pond(radius=3))
        speeds = sim.agents.component(Kinematics)["max_speed"]
    for place, speed, expected in zip(places, speeds, (0.5, 1.8, 0.5, 1.8, 0.5), strict=True):
        assert np.isclose(speed, expected), (
            f"With a radius of 3, max_speed at {place} should be {expected}, not {speed:.2f}. "
            "Those nearer than the radius get 0.5, and all others must be set back to 1.8."
        )
    require_no_loop(answers.Pond)
    return "The pond is round, and its Python does not grow with the crowd."


def check_hurry(answers):
    cases = [(x, speed) for x in (-5, 5) for speed in (0.5, 1.2)]
    before = 1.1, 1.2, 1.3, 1.4
    people = [
        AgentSpec(position=(x, 9 * v), velocity=(0, v), preferred_speed=preferred)
        for (x, v), preferred in zip(cases, before, strict=True)
    ]
    with simulation(*people) as sim:
        run_once(sim, answers.Hurry())
        speeds = sim.agents.component(Kinematics)["preferred_speed"]
    assert not np.allclose(speeds, before), "Nobody hurries. Are you writing into a copy?"
    assert np.allclose(speeds, (1.7, 1.2, 1.3, 1.4)), (
        f"For the pairs of x and speed {cases}, the preferred speeds {before} should become "
        f"(1.7, 1.2, 1.3, 1.4), not {shown(speeds)}. Both conditions must hold, and everyone "
        "else keeps their own."
    )
    require_no_loop(answers.Hurry)
    return "Only the slow walker in the west hurries."


def check_measuring(answers):
    walkers = [
        AgentSpec(position=(0, 20 * v), goal=(99, 20 * v), velocity=(v, 0), preferred_speed=v)
        for v in (0.5, 1.0, 1.5)
    ]
    with warnings.catch_warnings(action="ignore"), simulation(*walkers, strict=True) as sim:
        sim.add_system(answers.Measuring())
        sim.step(20)
        metres = sim.agents.component(answers.Odometer)["metres"]
    assert np.allclose(metres, (1, 2, 3), atol=1e-3), (
        f"Three people walked (1, 2, 3) m while their rows moved, but their odometers show "
        f"{shown(metres)}. Add each stride to the component's own column."
    )
    require_no_loop(answers.Measuring)
    return "Each odometer stays with its owner."
