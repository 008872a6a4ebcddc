"""Run output processors over positions that are already there."""

from collections.abc import Callable, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import esper

from ecs_umans.declarations.attributes import attributes_of, checked
from ecs_umans.ecs import Schedule, World
from ecs_umans.errors import InputError, warn_once
from ecs_umans.files.names import MANIFEST, STUDY
from ecs_umans.processors import OutputProcessor, Outputs
from ecs_umans.processors.manager import MeasuredRun, ProcessorManager
from ecs_umans.processors.stored_states import states_of
from ecs_umans.results.formats.umans import files_in
from ecs_umans.results.readers import recorded_run, stored_run, umans_run
from ecs_umans.results.stored import Stored
from ecs_umans.results.tables import Results
from ecs_umans.scenario import shipped_scenarios
from ecs_umans.scenario.writer import outputs_xml
from ecs_umans.specs.agent import AgentSpec
from ecs_umans.systems.result_writing import schedule_measuring


def measure(
    path: str | PathLike[str],
    processors: Sequence[OutputProcessor] | Outputs,
    *,
    output: str | PathLike[str] | None = None,
    formats: Sequence[str] = ("table",),
    unit: str | None = None,
    frame_rate: float | None = None,
    geometry: Any = None,
    radius: float | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Results:
    """Measure a result folder, or a recording in PedPy's text format.

    `unit`, `frame_rate`, `geometry` (the walkable area, as WKT or a file of it) and `radius` are
    for recordings. `progress` is called with the frames done and their total.
    """
    path, folder = Path(path), None if output is None else Path(output)
    warnings: list[str] = []
    warn = partial(warn_once, warnings)
    stored = open_stored(
        path, warn, unit=unit, frame_rate=frame_rate, geometry=geometry, radius=radius
    )
    if folder is not None:
        _refuse_to_replace(path, folder)

    outputs, own = (processors, ()) if isinstance(processors, Outputs) else (Outputs(), processors)
    states = states_of(stored)
    describe = partial(_describe, stored, path, outputs, warnings)
    run = MeasuredRun(stored.delta_time, stored.space, partial(next, states), describe)
    manager = ProcessorManager(outputs, own, run, folder, formats, warn)
    manager.start()
    manager.open_files()
    world = World(warn=warn)
    try:
        schedule_measuring(schedule := Schedule(world), manager)
        schedule.prepare()
        with world:
            for done, state in enumerate(states, 1):
                world.set_resource(state)
                esper.process()
                if progress:
                    progress(done, len(stored.steps))
    except BaseException as error:
        manager.fail(error)
        raise
    finally:
        world.is_open = False
        manager.finish()
    return manager.results()


def open_stored(
    path: str | PathLike[str],
    warn: Callable[[str], None],
    *,
    unit: str | None = None,
    frame_rate: float | None = None,
    geometry: Any = None,
    radius: float | None = None,
) -> Stored:
    path, declared = Path(path), attributes_of(AgentSpec)["radius"]
    body = checked(declared, AgentSpec.radius if radius is None else radius, "measure")
    if path.suffix.lower() == ".xml" or (not path.exists() and str(path) in shipped_scenarios()):
        raise InputError(
            f"{path} is a scenario; run it with -o DIR first, and then name that folder"
        )
    if (path / STUDY).exists():
        raise InputError(f"{path} holds a study, which keeps no positions; repeat a row with run")
    if not path.is_dir():
        return recorded_run(path, unit, frame_rate, geometry, body, warn)
    if not (path / MANIFEST).exists() and files_in(path):
        if unit or frame_rate or geometry is not None:
            raise InputError(f"of the options for recordings, {path} takes only a radius")
        return umans_run(path, body)
    if any(option is not None for option in (unit, frame_rate, geometry, radius)):
        raise InputError(
            f"{path} knows its own unit, frame rate, geometry and radii; leave those out"
        )
    return stored_run(path, body, warn)


def _refuse_to_replace(path: Path, folder: Path) -> None:
    """A run replaces the older run in its folder, which must not be the one that is measured."""
    home = path if path.is_dir() else path.parent
    if (home / MANIFEST).exists() and folder.exists() and folder.samefile(home):
        raise InputError(
            f"the results would replace the run in {folder}; choose another folder, "
            f"such as {folder / 'measured'}"
        )


def _describe(
    stored: Stored, path: Path, outputs: Outputs, warnings: Sequence[str], steps: int
) -> dict[str, Any]:
    return {
        "complete": not stored.steps or steps >= stored.steps[-1],
        "is_simulation": stored.roster.spawn_positions is not None,
        "steps": int(steps),
        "agents": len(stored.roster.ids),
        "warnings": list(warnings),
        "scenario": stored.name,
        "measured": str(path.absolute()),
        "outputs": outputs_xml(outputs),
    }
