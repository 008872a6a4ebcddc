"""Get the record of a run: from a result folder, or by making the run."""

from collections.abc import Callable
from itertools import islice
from pathlib import Path

import numpy as np

from ecs_umans.assembly.plugins import facts_of
from ecs_umans.errors import InputError
from ecs_umans.files.names import MANIFEST, ROSTER, STUDY
from ecs_umans.processors.library.roster import _Roster
from ecs_umans.processors.state import State
from ecs_umans.processors.stored_states import states_of
from ecs_umans.reports.record import RunRecord, record_of
from ecs_umans.reports.site import Site
from ecs_umans.reports.survey import Survey
from ecs_umans.results.readers import stored_run
from ecs_umans.results.rows import AGENT
from ecs_umans.results.tables import Results, load_results
from ecs_umans.results.versions import reporting_damage
from ecs_umans.simulation import Simulation
from ecs_umans.specs.agent import AgentSpec
from ecs_umans.specs.scenario import Scenario
from ecs_umans.studies.jobs import Job, Outcome
from ecs_umans.user_code.locations import is_built_in


def survey_seed(scenario: Scenario, job: Job) -> Outcome:
    """The task of a job. The roster is its one processor, and no position is stored."""
    with job.simulation(scenario, processors=[_Roster()]) as sim:
        survey = Survey(Site(scenario.space, facts_of(sim.world)), scenario.time_step)
        may_stop = not _has_users_code(sim, job)
        for _ in range(scenario.steps or 0):
            sim.step()
            survey.see(state := sim.world.resource(State))
            if may_stop and len(state.left) and _is_over(sim):
                break
    (roster,) = sim.results.values()
    return Outcome({"record": record_of(survey, sim.results.run, roster)})


def _has_users_code(sim: Simulation, job: Job) -> bool:
    """It may bring more people at any time, so an empty world is not known to stay empty."""
    parts = *map(sim.system, sim.systems), *sim.scenario.all_plugins
    return bool(job.plugins.each) or not all(is_built_in(type(each)) for each in parts)


def _is_over(sim: Simulation) -> bool:
    return sim.cleared is not None and not facts_of(sim.world).get("Sources", {}).get("unfinished")


def survey_folder(folder: Path, progress: Callable[[int, int], None]) -> RunRecord:
    """`progress` is called with the frames done and their total."""
    results = _finished_run(folder)
    # The record checks for itself which positions are missing.
    stored = stored_run(folder, AgentSpec.radius, warn=lambda _: None)
    run, roster = results.run, results[ROSTER]
    if not np.isin(stored.roster.ids, roster[AGENT]).all():
        raise InputError(f"{folder / ROSTER} lacks some of the people; restore it, or run again")
    with reporting_damage(folder / MANIFEST, "run again"):
        survey = Survey(Site(stored.space, run.get("plugins", {})), stored.delta_time)
    last_step = np.nan_to_num(roster["endStep"], nan=np.inf).max(initial=0)
    total = int(np.searchsorted(stored.steps, last_step, "right"))
    for done, state in enumerate(islice(states_of(stored), 1, total + 1), 1):
        survey.see(state)
        progress(done, total)
    survey.is_empty = bool(np.isfinite(last_step))
    with reporting_damage(folder / MANIFEST, "run again"):
        record = record_of(survey, run, roster)
    if record.cleared is not None and not run["complete"]:
        record.notes.append(
            "the run was stopped before its end; everyone had left by then, but the figures lack "
            "anyone whom a plug-in would have added later"
        )
    return record


def _finished_run(folder: Path) -> Results:
    if (folder / STUDY).exists():
        raise InputError(f"{folder} holds a study, which keeps no positions; name its scenario")
    if not (folder / MANIFEST).exists():
        raise InputError(f"{folder} has no {MANIFEST}; name a scenario, or a folder from run -o")
    results = load_results(folder)
    if measured := results.run.get("measured"):
        raise InputError(f"{folder} holds measurements of {measured}; name a run's own folder")
    if any(file.part.exists() for file in results.files):
        raise InputError(
            f"the run in {folder} is still going, or was killed, so it is not known who left; "
            "let it finish, resume it, or run again"
        )
    return results
