import inspect
import subprocess
import sys

import esper
import numpy as np
import pytest

from ecs_umans import Simulation

from support import ROOT, example, scene, walker

LESSONS = sorted((ROOT / "examples").glob("*.py"))


@pytest.mark.parametrize("file", LESSONS, ids=lambda file: file.stem)
def test_each_lesson_runs_and_has_its_page(file):
    assert subprocess.check_output([sys.executable, "-W", "error::UserWarning", file]).strip()
    (page,) = (ROOT / "docs" / "course").glob(f"{file.name[:2]}-*.md")
    assert file.name in (text := page.read_text("utf-8"))
    assert "## Exercise" in text


def test_the_plain_simulator_is_the_engine_in_small():
    plain = example("plain_esper")
    assert len(inspect.getsource(plain).splitlines()) < 150
    agents = [
        walker(
            (start.real, start.imag),
            (goal.real, goal.imag),
            start_time=step / 10,
            remove_at_goal=True,
        )
        for step, start, goal in plain.WALKERS
    ]
    esper.switch_world("lesson")
    try:
        with Simulation(scene(*agents, policy="SocialForces")) as sim:
            for positions in plain.simulate(plain.WALKERS, 80):
                sim.step()
                np.testing.assert_allclose(sim.agents.positions @ [1, 1j], positions, atol=1e-3)
            assert sim.arrived == len(agents)
            assert all(hasattr(plain, name) for name in sim.systems if name != "SpatialOrdering")
    finally:
        esper.switch_world("default")
        esper.delete_world("lesson")
