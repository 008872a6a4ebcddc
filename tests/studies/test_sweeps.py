"""What a study measures, and how it lays its runs out."""

import csv
import statistics
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from ecs_umans import (
    InputError,
    Simulation,
    SimulationWarning,
    System,
    SystemSpec,
    attribute,
    load_scenario,
    with_settings,
)
from ecs_umans.processors import EvacuationTime, Outputs, PedestrianEvacuationTime
from ecs_umans.studies import Range, compare, load_study, sweep
from ecs_umans.studies.designs import variants_of
from ecs_umans.studies.jobs import Outcome
from ecs_umans.studies.percentiles import FEWEST_FOR_P95, percentile, upper_bound
from ecs_umans.studies.study import study_of

from support import coasting, cruiser, scene, tracks, walker


def only_run(scenario):
    return sweep(scenario, {"delta_time": [scenario.delta_time]}, jobs=1).runs.arrow.to_pylist()[0]


def test_scores_of_straight_walks_are_the_closed_forms():
    passing = cruiser((0, 0), (1, 0), 10), cruiser((8, 0.2), (-1, 0), 6)
    row = only_run(coasting(*passing, cruiser((0, 9), (1, 0)), walker((0, -9)), end_time=12))
    expected = {"agents": 4, "arrived": 3, "travel_time": 8, "path_length": 8, "overlaps": 2 / 4}
    expected |= {"deepest_overlap": 0.48 - 0.2, "effort": 2.23 + 1.26, "smoothness": 0}
    assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-6)
    assert row["compute_time"] > 0


def test_scores_agree_with_the_trajectories():
    crowd = [walker((0, y), (900, -y * 100)) for y in (-1, 0.1, 1)]
    scenario = scene(*crowd, policy="SocialForces", end_time=8)
    velocities = np.diff(tracks(scenario, 80), axis=0) / 0.1
    speeds, row = np.linalg.norm(velocities, axis=2), only_run(scenario)
    assert row["effort"] == pytest.approx((2.23 + 1.26 * speeds**2).sum() / speeds.sum())
    changes = np.linalg.norm(np.diff(velocities, axis=0), axis=2)
    assert row["smoothness"] == pytest.approx(changes.sum() / (3 * 8))
    assert row["travel_time"] is None


def test_a_row_is_the_run_that_its_settings_and_seed_give(tmp_path):
    outputs = Outputs(processors=[EvacuationTime(), PedestrianEvacuationTime()])
    base = replace(load_scenario("crossing"), outputs=outputs, systems=[SystemSpec("Jitter")])
    vary = {"policy": ["ORCA", "PowerLaw"], "agent.pref_speed": Range(1.2, 1.5)}
    study = sweep(base, vary, levels=2, seeds=3, seed=7, jobs=1, output=tmp_path)
    rows = study.runs.arrow.to_pylist()
    assert [row["seed"] for row in rows] == [7, 8, 9] * 4
    with Simulation(with_settings(base, {path: rows[10][path] for path in vary}), seed=8) as sim:
        sim.run()
    assert rows[10]["evacuationTime"] == sim.results.summary["evacuationTime"]
    assert rows[10]["mean_evacuationTime"] == pytest.approx(rows[10]["travel_time"])

    times = study.runs["travel_time"][9:]
    interval = stats.t.interval(0.95, 2, times.mean(), stats.sem(times))
    last = [row for row in study.summary.arrow.to_pylist() if row["measurement"] == "travel_time"][
        -1
    ]
    assert (last["low"], last["high"]) == pytest.approx(interval)
    assert last["low"] < last["high"]


@pytest.mark.parametrize("table_format", ["csv", "parquet"])
def test_a_stored_study_reads_back(table_format, tmp_path):
    names = {'a, "b"\n$c': "ORCA", "7": "RVO"}
    study = compare("circle", names, seeds=2, jobs=1, output=tmp_path, format=table_format)
    stored = load_study(tmp_path)
    assert (stored.runs.arrow, stored.summary.arrow) == (study.runs.arrow, study.summary.arrow)
    assert (tmp_path / "trajectories.png").read_bytes().startswith(b"\x89PNG")


@given(samples=st.integers(1, 40), seed=st.integers(0, 99))
def test_a_latin_hypercube_has_one_sample_in_each_slice(samples, seed):
    vary = {"agent.rad": Range(0.1, 0.3), "policy": ["a", "b"], "policy.SpeedSamples": Range(1, 2)}
    variants = variants_of(load_scenario("circle"), vary, 5, samples, seed, 1)
    assert [each["policy"] for each in variants] == ["a"] * samples + ["b"] * samples
    slices = [int((each["agent.rad"] - 0.1) / 0.2 * samples) for each in variants[:samples]]
    assert sorted(slices) == list(range(samples))
    assert abs(sum(each["policy.SpeedSamples"] == 1 for each in variants) - samples) <= 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--vary", "agent.radios=1,2"], "did you mean 'agent.rad'"),
        (["--vary", "agent.rad=0.2,-1"], "must be more than 0"),
        (["--vary", "agent.rad=0,2, 0,3"], "decimal comma"),
        (["--vary", "agent.rad=0,2..0,3"], "has a comma"),
        (["--vary", "agent.rad=2..1"], "is empty"),
        (["--vary", "policy=ORCA,RVO", "--vary", "policy.ORCA.range=1,2"], "has no parameter"),
        (["--vary", "agent.remove_at_goal=0..1"], "is no number"),
        (["--vary", "agent.rad=1..2", "--levels", 1000, "--seeds", 1000], "the limit is 100,000"),
        (["--vary", "agent.rad=1,2", "--samples", 3], "drawn from ranges"),
        (["--vary", "agent.rad=1,2", "-p", "AreaSpeed area=hall"], "there is no area"),
    ],
)
def test_a_mistake_stops_it_before_the_first_run(arguments, message, cli, tmp_path):
    status, _, errors = cli("sweep", "circle", *arguments, "-o", tmp_path / "out")
    assert (status, message in errors, (tmp_path / "out").exists()) == (2, True, False)


def test_a_class_that_workers_would_not_know_is_refused():
    class Still(System):
        calm: float = attribute(0.0)

        def process(self):
            pass

    scenario = replace(load_scenario("circle"), systems=[SystemSpec("Still")], end_time=1)
    with pytest.raises(InputError, match="would not know Still"):
        sweep(scenario, {"system.Still.calm": [1, 2]})
    assert not sweep(scenario, {"system.Still.calm": [1, 2]}, jobs=1).errors


def test_compare_prints_one_table_and_says_when_seeds_change_nothing(cli, tmp_path):
    policies = "--policy", "ORCA", "--policy", "RVO"
    status, said, _ = cli("compare", "circle", *policies, "--seeds", 3, "-o", tmp_path, "-j", 1)
    cells = dict(line.split("\t", 1) for line in said.splitlines() if "\t" in line)
    orca, rvo = cells["travel_time (s)"].split("\t")
    assert (status, cells[""], "±" in orca, "±" in rvo) == (0, "ORCA\tRVO", False, True)
    assert "Every seed gave the same run of ORCA," in said
    with (tmp_path / "runs.csv").open() as file:
        assert [row["policy"] for row in csv.DictReader(file)] == ["ORCA"] * 3 + ["RVO"] * 3


def test_somebody_elses_files_are_kept(cli, tmp_path):
    (tmp_path / "runs.csv").write_text("mine")
    assert cli("sweep", "circle", "--vary", "agent.rad=0.2", "-o", tmp_path)[0] == 2
    assert (tmp_path / "runs.csv").read_text() == "mine"


def test_a_setting_reaches_each_compared_policy_that_has_it():
    base = scene(walker((0, 0), (6, 0)), walker((6, 0.1), (0, 0)), end_time=15)
    slow = {"policy.RelaxationTime": 1}
    with pytest.warns(SimulationWarning, match="timeHorizon=2 does not apply to RVO"):
        study = compare(
            with_settings(base, slow | {"policy.ORCA.timeHorizon": 2}), ["RVO"], seeds=1, jobs=1
        )
    expected = only_run(with_settings(base, {"policy": "RVO"} | slow))["travel_time"]
    assert study.runs["travel_time"].tolist() == [expected]
    assert expected > only_run(with_settings(base, {"policy": "RVO"}))["travel_time"]


def test_an_unfinished_evacuation_has_no_time():
    outputs = Outputs(processors=[EvacuationTime()])
    row = only_run(coasting(cruiser((0, 0), (1, 0), 10), end_time=5, outputs=outputs))
    assert row["evacuationTime"] is None
    assert "someone remained" in row["warnings"]


def test_one_parameter_under_two_names_is_refused():
    with pytest.raises(InputError, match="same parameter"):
        sweep("circle", {"agent.rad": [0.2], "agent.radius": [0.3]})


def test_another_kind_of_study_leaves_a_folder_alone(tmp_path):
    scenario = scene(walker((0, 0)), end_time=1)
    sweep(scenario, {"agent.rad": [0.2]}, jobs=1, output=tmp_path)
    with pytest.raises(InputError, match="holds the results of sweep"):
        compare(scenario, ["ORCA"], jobs=1, output=tmp_path)
    assert load_study(tmp_path).parameters == ["agent.rad"]


@given(st.lists(st.floats(0, 100), min_size=1, max_size=130, unique=True))
def test_a_percentile_is_the_first_value_that_few_enough_further_runs_would_exceed(values):
    ordered, count = sorted(values), len(values)
    safe = [each for rank, each in enumerate(ordered, 1) if 20 * (count + 1 - rank) <= count + 1]
    assert percentile(values, 95) == (safe or ordered[-1:])[0]
    assert bool(safe) == (count >= FEWEST_FOR_P95)
    assert percentile(values, 5) == -percentile([-each for each in values], 95)
    assert percentile(values, 50) == pytest.approx(statistics.median(values))


@pytest.mark.parametrize("count", [58, 59, 100, 500])
def test_the_bound_on_a_percentile_is_scipys(count):
    values = [float(each**2) for each in range(count)]
    bound = stats.quantile_test(values, p=0.95, alternative="less").confidence_interval().high
    assert upper_bound(values, 95) == (None if count < 59 else bound)


def test_runs_without_a_value_never_lower_a_percentile():
    def percentiles(outcomes):
        study = study_of([{"a": 1}], [(0, seed, each) for seed, each in enumerate(outcomes)])
        rows = study.summary.arrow.to_pylist()
        return [(row["p5"], row["p50"], row["p95"]) for row in rows]

    done = [Outcome({"evacuationTime": time, "flow": 1 / time}) for time in range(1, 39)]
    stuck = Outcome({"evacuationTime": None, "flow": None})
    assert percentiles([*done, stuck]) == [(2, 20, 38), (None, None, None)]
    assert percentiles([*done, stuck, stuck])[0] == (2, 20.5, None)
    assert percentiles([*done, Outcome(error="it crashed")]) == [(None, None, None)] * 2


def test_a_sweep_prints_and_stores_its_percentiles(cli, tmp_path):
    options = "--vary", "agent.rad=0.2", "--system", "Jitter", "--seeds", 3, "-j", 1
    _, said, _ = cli("sweep", "crossing", *options, "-o", tmp_path)
    study = load_study(tmp_path)
    times = sorted(study.runs["travel_time"])
    row = list(study.summary["measurement"]).index("travel_time")
    assert [study.summary[name][row] for name in ("p5", "p50", "p95")] == times
    assert " / ".join(f"{time:.4g}" for time in times) in said
    assert "fewer than 19 seeds" in said
