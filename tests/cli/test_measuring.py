import shlex

import pytest

from ecs_umans import load_results

PLUGIN = """
from ecs_umans.processors import Key, OutputProcessor, attribute

class Fuse(OutputProcessor):
    "Burns down."
    key = Key.RUN
    columns = ["left"]
    length: int = attribute(3, "steps")

    def update(self, state):
        self.write(1 / (self.length - state.step))
"""


@pytest.fixture
def command(cli, tmp_path, monkeypatch):

    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(PLUGIN)
    return lambda line: cli(*shlex.split(line))


def test_options_measure_a_plain_file_and_its_stored_run_alike(command):
    options = "--line gate=0,-2,0,2 -p 'flow line=gate' -p EvacuationTime"
    status, live, _ = command(f"run corridor -o out {options}")
    assert status == 0
    summary = load_results("out").summary
    lines = f"flow: {summary['flow']:.6g}\nevacuationTime: {summary['evacuationTime']:g}\n"
    assert lines in live
    assert command("measure out -p EvacuationTime")[1].count(lines.splitlines()[1]) == 1
    assert command(f"measure out -o again --format csv {options}")[0] == 0
    assert load_results("again").summary == pytest.approx(summary)


def test_a_failed_assertion_exits_with_1(command):
    status, _, err = command("run corridor -q -p 'TestEvacuationTime maximalEvacuationTime=5'")
    assert (status, err.startswith("failed: TestEvacuationTime: the evacuation took")) == (1, True)
    assert command("run corridor -q -p TestEvacuationTime") == (0, "", "")


def test_a_plugins_processor_is_listed_runs_and_is_named(command):
    assert (
        "Fuse\tBurns down.\n  length = 3\tsteps" in command("list processors --plugin mine.py")[1]
    )
    assert "left: 0.5\n" in command("run circle --end-time 0.1 --plugin mine.py -p Fuse")[1]
    status, _, err = command("run circle -o out --plugin mine.py -p Fuse")
    assert status == 1
    assert "Fuse.update failed in step 3" in err
    assert "mine.py:11): ZeroDivisionError" in err
    assert len(load_results("out")["positions"]) == 48


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-p Flwo", "did you mean 'Flow'?"),
        ("-p AreaSpeed", "write --processor 'AreaSpeed area=…'"),
        ("-p 'AreaSpeed area=hall'", "define it with <MeasurementArea> or --area"),
        ("-p 'AreaSpeed aera=0,0,1,1'", "did you mean 'area'?"),
        ("-p 'AreaSpeed area=1,0,0,1'", "empty rectangle"),
        ("--area 0,0,1,1", "needs a name"),
        ("--area a=0,5,0,5,1,1", "xmin,ymin,xmax,ymax"),
        ("--from 5 --until 2", "time window is empty"),
        ("--plugin nowhere.py", "no Python file"),
    ],
)
def test_bad_options_stop_before_anything_is_written(command, tmp_path, options, message):
    status, _, err = command(f"run circle -o out {options}")
    assert (status, (tmp_path / "out").exists()) == (2, False)
    assert message in err
