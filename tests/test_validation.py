import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from ecs_umans import Simulation, load_policy, load_scenario
from ecs_umans.inspection import Diagnosis
from ecs_umans.validation import corridors, counterflow, queues, stairs, validate
from ecs_umans.validation.bottlenecks import BOTTLENECKS
from ecs_umans.validation.corridors import CORRIDORS
from ecs_umans.validation.judgement import shown
from ecs_umans.validation.paths import Paths, Trial
from ecs_umans.validation.suite import CASES, GROUPS

from support import SHARED, needs_shared, scene

_GENEROUS = BOTTLENECKS["kretz-0.6"]._replace(tolerance=0.17)
CLOSE = {  # they fail on one type of CPU at least, and the manual says by how much
    "kretz-0.6": [(CASES, "kretz-0.6", CASES["kretz-0.6"]._replace(judge=_GENEROUS.test))],
    "uo-145-180-180": [(corridors, "FLOW_TOLERANCE", 0.12)],
    "uo-180-180-120": [(corridors, "DENSITY_TOLERANCE", 0.17), (corridors, "FLOW_TOLERANCE", 0.12)],
    "uo-180-180-070": [(corridors, "FLOW_TOLERANCE", 0.14)],
    "exit-distance": [(queues, "EXIT_TOLERANCE", 0.12)],
    "two-way-corner": [(counterflow, "_LOCK", 30)],
}


@pytest.mark.parametrize("group", GROUPS)
def test_pedestrian_keeps_the_limits_that_the_manual_states(group):
    judgements = dict(validate(tests=[name for name in GROUPS[group] if name not in CLOSE]))
    assert {name: each.found for name, each in judgements.items() if each.passed is False} == {}


@pytest.mark.parametrize("name", CLOSE)
def test_a_miss_is_no_larger_than_the_manual_states(name, monkeypatch):
    for owner, limit, value in CLOSE[name]:
        (monkeypatch.setitem if owner is CASES else monkeypatch.setattr)(owner, limit, value)
    ((_, judgement),) = validate(tests=[name])
    assert judgement.passed, judgement.found


def test_there_is_no_jam_at_a_stair_that_slows_nobody():
    trial = Trial(load_policy("pedestrian"), range(1))
    assert stairs.jams(trial, up_speed=1.6).passed is False


def test_the_report_says_what_was_run_and_how_it_went(cli, tmp_path):
    tests = "--test", "kretz-0.9", "--test", "11", "--test", "imo-1"
    status, out, errors = cli("validate", *tests, "--seeds", 2, "-o", tmp_path / "report.html")
    assert (status, errors, "0 tests of 3 failed" in out) == (0, "", True)
    page = html.parse(tmp_path / "report.html").getroot()
    assert len(page.findall(".//img")) == 3
    for said in "pedestrian", "laboratory", "2 seeds", "held back", "100 people in a room", "of 3":
        assert said in page.text_content()


@given(st.floats(0.5, 1), st.sampled_from([0.66, 0.76, 0.8]))
def test_a_figure_is_shown_on_its_true_side_of_the_limit(value, limit):
    if abs(value - limit) > 1e-8:
        assert np.sign(float(shown(value, limit)) - limit) == np.sign(value - limit)


def test_the_model_of_release_1_fails_at_a_plain_door():
    ((_, judgement),) = validate("TimeGap", tests=["kretz-1.0"], seeds=1, radius=0.1)
    assert judgement.passed is False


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


def recording(name):
    rows = np.loadtxt(SHARED / "experiments" / f"{name}.txt", usecols=range(4))
    ids, frames = rows[:, :2].astype(int).T
    points = np.full((frames.max() + 1, ids.max() + 1, 2), np.nan)
    points[frames, ids] = rows[:, 2:] / (100 if name[:2] in ("uo", "bi") else 1)
    return Paths(scene(), points, 1 / (16 if name[:2] in ("uo", "AO") else 25), everyone_left=True)


@needs_shared
@pytest.mark.parametrize("name", CORRIDORS)
def test_the_measures_give_the_stated_figures_on_the_recorded_corridors(name):
    corridor = CORRIDORS[name]
    assert corridor.measure(recording(name)) == pytest.approx(corridor.recorded, abs=0.02)


@needs_shared
@pytest.mark.parametrize(("name", "detour"), [("040_c_56_h-", 1.28), ("AO_300", 1.10)])
def test_the_measures_give_the_stated_figures_on_the_recorded_queues(name, detour):
    paths, bottleneck = recording(name), BOTTLENECKS[name]
    assert bottleneck.measure([paths])[:2] == (pytest.approx(bottleneck.flow, rel=0.01), False)
    assert queues.detour_of(paths) == pytest.approx(detour, abs=0.02)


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


@needs_shared
def test_the_recorded_share_in_the_middle_of_a_corridor_is_the_stated_one():
    found = corridors.share_in_the_middle(recording("uo-180-180-180"))
    assert found == pytest.approx(corridors.MIDDLE, abs=0.005)
