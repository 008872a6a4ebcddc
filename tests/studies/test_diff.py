"""diff, on differences that were put there on purpose."""

import shutil

import pytest

from ecs_umans import Simulation
from ecs_umans.errors import SimulationWarning
from ecs_umans.files.names import FORMATS
from ecs_umans.studies import diff

from support import coasting, cruiser


def run(folder, change=None, *, formats=("table",), delta_time=0.1, end_time=5):
    crowd = [cruiser((0, y), (1 / 3, 0), id=y) for y in (3, 7, 2000)]
    scenario = coasting(*crowd, delta_time=delta_time, end_time=end_time)
    with Simulation(scenario, output=folder, formats=formats) as sim:
        sim.run(until=2)
        if change:
            change(sim.agents)
        sim.run()
    return folder


def test_it_finds_the_step_the_agent_and_the_growth(tmp_path, cli):
    a = run(tmp_path / "a")
    b = run(tmp_path / "b", lambda agents: agents.set_velocities([(1 / 3, 0.01)], [7]))
    found = diff(a, b)
    assert found.first[:3] == (21, 2.1, 7)
    assert [gap.largest for gap in found.growth] == pytest.approx([k / 1000 for k in range(1, 31)])
    assert diff(a, b, tolerance=0.0105).first.step == 31
    status, said, _ = cli("diff", a, b)
    assert (status, "They part in step 21 (2.1 s): agent 7" in said) == (1, True)
    assert cli("diff", a, b, "--tolerance", 1)[0] == 0


def test_a_missing_agent_and_an_earlier_end_are_differences(tmp_path):
    a, b = run(tmp_path / "a"), run(tmp_path / "b", lambda agents: agents.remove(7))
    assert (diff(a, b).first.step, diff(a, b).first.agent_id, diff(a, b).first.b) == (21, 7, None)
    assert diff(run(tmp_path / "c", end_time=3), a).first.step == 31


@pytest.mark.parametrize("other", FORMATS)
def test_rounding_is_no_difference(other, tmp_path):
    found = diff(run(tmp_path / "a"), run(tmp_path / "b", formats=[other]))
    assert (found.first, found.steps) == (None, 50)


def test_only_common_times_count(tmp_path, cli):
    a = run(tmp_path / "a")
    with pytest.warns(SimulationWarning, match="only common times"):
        assert diff(a, run(tmp_path / "b", delta_time=0.25)).steps == 10
    cli("run", "circle", "-o", tmp_path / "all")
    cli("run", "circle", "-o", tmp_path / "some", "--every", 7, "--until", 9)
    assert "agree in all 12 steps" in cli("diff", tmp_path / "all", tmp_path / "some")[1]


def test_a_folder_of_umans_itself_is_read(tmp_path, cli):
    cli("run", "staggered", "-o", tmp_path / "ours")
    cli("-i", "staggered", "-o", theirs := tmp_path / "theirs")
    for name in "run.json", "roster.txt":
        (theirs / name).unlink()
    assert cli("diff", theirs, tmp_path / "ours")[::2] == (0, "")

    shutil.copytree(theirs, twice := tmp_path / "twice")
    (twice / "output_3.csv").write_text(2 * (theirs / "output_3.csv").read_text())
    status, _, errors = cli("diff", theirs, twice)
    assert (status, "output_3.csv:" in errors, "UMANS appends" in errors) == (2, True, True)
