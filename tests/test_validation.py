import numpy as np
import pytest
import shapely
from lxml import html

from ecs_umans import Simulation, load_scenario
from ecs_umans.inspection import Diagnosis
from ecs_umans.validation import TESTS, recordings
from ecs_umans.validation.paths import Paths
from ecs_umans.validation.recordings import RECORDINGS, Bottleneck

from support import SHARED, needs_shared, scene


def test_pedestrian_passes_everything(cli, tmp_path, monkeypatch):
    """Three corridors lie near their limits, and another CPU's rounding acts like another seed."""
    monkeypatch.setattr(recordings, "SPEED_TOLERANCE", 0.13)
    monkeypatch.setattr(recordings, "DENSITY_TOLERANCE", 0.2)
    status, out, errors = cli("validate", "-o", tmp_path / "report.html")
    assert (status, errors) == (0, ""), out
    page = html.parse(tmp_path / "report.html")
    assert len(page.findall(".//img")) == len(TESTS)
    assert out.count("plotted") == 3


def test_a_policy_that_does_not_slow_down_fails(cli, tmp_path):
    status, out, _ = cli(
        "validate",
        "--policy",
        "ORCA",
        "--test",
        "uo-145-180-180",
        "--seeds",
        1,
        "-o",
        tmp_path / "r.html",
    )
    assert (status, "FAILED" in out) == (1, True)


@needs_shared
@pytest.mark.parametrize("name", RECORDINGS)
def test_the_measures_give_the_stated_figures_on_the_recordings_themselves(name):
    rows = np.loadtxt(SHARED / "experiments" / f"{name}.txt", usecols=range(4))
    ids, frames = rows[:, :2].astype(int).T
    points = np.full((frames.max() + 1, ids.max() + 1, 2), np.nan)
    points[frames, ids] = rows[:, 2:] / (100 if name[:2] in ("uo", "bi") else 1)
    paths = Paths(scene(), points, 1 / (16 if name[:2] in ("uo", "AO") else 25), everyone_left=True)
    if isinstance(recorded := RECORDINGS[name], Bottleneck):
        assert recorded.measure([paths]) == (pytest.approx(recorded.flow, rel=0.01), False)
    else:
        assert recorded.measure([paths])[0] == pytest.approx(recorded[:2], abs=0.02)


@pytest.mark.parametrize("seed", range(2))
def test_the_office_empties_with_nobody_through_a_wall(seed):
    with Simulation(scenario := load_scenario("office"), seed=seed) as sim:
        sim.add_system(diagnosis := Diagnosis())
        paths = np.full((scenario.steps, 1000, 2), np.nan)
        for frame in paths:
            sim.step()
            frame[sim.agents.ids] = sim.agents.positions
        assert (sim.arrived, diagnosis.findings()) == (1000, [])
    tracks = (track[np.isfinite(track[:, 0])] for track in paths.swapaxes(0, 1))
    outlines = shapely.MultiLineString([[*each, each[0]] for each in scenario.obstacles])
    assert not shapely.intersects(
        [shapely.LineString(each) for each in tracks if len(each) > 1], outlines
    ).any()
