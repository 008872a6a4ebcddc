"""Mistakes that would otherwise give a plausible, wrong result."""

import pytest

from ecs_umans import (
    FileError,
    InputError,
    RunError,
    Simulation,
    SimulationWarning,
    ToricWorld,
    load_outputs,
    measure,
)
from ecs_umans import processors as p

from support import coasting, cruiser, measured

TORUS = ToricWorld(width=10, height=4)
LAPPING = coasting(cruiser((-1.05, 1.9), (1, 0)), world=TORUS, end_time=25)
LEAVING = coasting(cruiser((0, 0), (1, 0), seconds=1.3), end_time=3)


@pytest.mark.parametrize("half", [2, 2.5, 9])
def test_a_line_longer_than_a_toric_world_is_passed_once_a_lap(half):
    results = measured(LAPPING, p.Flow(line=[(0, -half), (0, half)]))
    assert results.summary["flow"] == pytest.approx(1 / 10)


@pytest.mark.parametrize(
    ("processor", "message"),
    [
        (p.AreaDensityCounting(area=(-6, -1, 6, 1)), "larger than the 10 × 4 m toric world"),
        (p.TestEvacuationTime(minimum=3, maximum=1), "minimum above its maximum"),
        (type("_Idle", (p.OutputProcessor,), {"key": p.Key.STEP, "columns": ["a"]})(), "update"),
    ],
)
def test_refused_before_the_run(processor, message):
    with pytest.raises(InputError, match=message):
        Simulation(LAPPING, processors=[processor])


@pytest.mark.parametrize(
    ("processor", "message"),
    [
        (p.Flow(), "default line"),
        (p.AreaSpeed(area=(100, 100, 200, 200)), "nobody was ever in its area"),
        (p.TestPedestrianWaitingTime(area=(100, 100, 200, 200)), "nothing to check"),
    ],
)
def test_measuring_nothing_is_a_warning(processor, message):
    with pytest.warns(SimulationWarning, match=message):
        results = measured(LEAVING, processor)
    assert message in results.run["warnings"][0]


def test_a_window_after_the_end_is_a_warning(cli, tmp_path):
    _, _, errors = cli("run", "circle", "--end-time", 1, "--from", 5, "-o", tmp_path)
    assert "no step fell to positions.txt" in errors


def test_two_rows_for_one_step_are_an_error():
    class _Twice(p.OutputProcessor):
        key, columns = p.Key.STEP, ("value",)

        def update(self, state):
            self.write(1)
            self.write(2)

    with pytest.raises(RunError, match=r"two rows for one \(timeStep\)"):
        measured(LEAVING, _Twice())


def test_a_misspelt_bound_cannot_switch_an_assertion_off(tmp_path):
    file = tmp_path / "outputs.xml"
    file.write_text(
        '<Outputs><Processor name="TestEvacuationTime" maxEvacuationTime="1"/></Outputs>'
    )
    with pytest.raises(FileError, match="did you mean 'maximalEvacuationTime'"):
        load_outputs(file)


def test_who_leaves_between_the_last_frames_of_a_thinned_run_has_left(tmp_path):
    measured(coasting(*LEAVING.agents, end_time=3, outputs=p.Outputs(every=5)), output=tmp_path)
    with pytest.warns(SimulationWarning, match="only some of the steps"):
        results = measure(tmp_path, [p.PedestrianEndTime()])
    assert results["pedestrians"]["endTime"].tolist() == [1.0]


def test_jumps_in_a_recording_are_a_warning(tmp_path):
    measured(LAPPING, output=tmp_path, formats=["pedpy"])
    with pytest.warns(SimulationWarning, match="2 jumps"):
        measure(tmp_path / "pedpy.txt", [p.PedestrianVelocity()])


def test_wkt_in_a_processor_option_needs_no_inner_quotes(cli):
    counting = "PedestrianWaitingTime area=POLYGON ((0 0, 1 0, 1 1, 0 0)) id=a"
    assert cli("run", "circle", "--end-time", 0.1, "-p", counting)[::2] == (0, "")
