"""Set-up that has to grow gently, and steps that cannot fit."""

import sys

import pytest

from ecs_umans import RunError, Simulation
from ecs_umans.compiled.arrays import Buffer
from ecs_umans.processors import Flow, OutputFile, Outputs, PedestrianLineCross

from support import scene, walker


def lines_run(function):
    """A measure of work that no other process can disturb."""
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    usual = sys.gettrace()
    sys.settrace(trace)
    try:
        function()
    finally:
        sys.settrace(usual)
    return count


def flows(count):
    return Outputs(processors=[Flow(line=(n, 0, n, 1)) for n in range(count)])


def flows_by_id_in_files(count):
    crossings = [PedestrianLineCross(id=f"c{n}", line=(n, 0, n, 1)) for n in range(count)]
    return Outputs(
        processors=[*crossings, *(Flow(id=f"f{n}", crossings_id=f"c{n}") for n in range(count))],
        files=[OutputFile(name=f"{n}.txt", processors=f"f{n}") for n in range(count)],
    )


@pytest.mark.parametrize("outputs_of", [flows, flows_by_id_in_files])
def test_setting_up_processors_takes_work_in_proportion_to_their_number(outputs_of):
    def work(count):
        def set_up():
            sim = Simulation(scene(walker((0, 5), (9, 5)), outputs=outputs_of(count)), threads=1)
            sim.step()
            assert len(sim.schedule) == len(sim.systems) > 2 * count
            opened.append(sim)

        opened = []
        lines = lines_run(set_up)
        opened[0].close()
        return lines

    Simulation(scene(walker((0, 5), (9, 5)), outputs=outputs_of(1)), threads=1).step()  # compile
    work(1)
    few, more, most = work(10), work(60), work(210)
    assert (most - more) / 150 < 1.05 * (more - few) / 50


@pytest.fixture
def no_memory(monkeypatch):
    def refuse(*_):
        raise MemoryError("Unable to allocate 26.8 GiB for an array")

    monkeypatch.setattr(Buffer, "shaped", refuse)


@pytest.mark.usefixtures("no_memory")
def test_the_library_says_what_the_command_says_when_memory_runs_out(cli):
    with Simulation.from_file("circle", threads=1) as sim, pytest.raises(RunError) as caught:
        sim.step()
    assert isinstance(caught.value, MemoryError)
    assert str(caught.value).startswith("out of memory; try fewer agents")
    assert cli("run", "circle", "-q", "-t", 1) == (1, "", f"error: {caught.value}\n")
