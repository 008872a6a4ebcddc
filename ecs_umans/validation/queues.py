"""How a crowd behaves at a door. A model can give the right flow for the wrong reasons."""

from dataclasses import replace

import numpy as np

from ecs_umans.specs.scenario import Scenario
from ecs_umans.validation import drawing
from ecs_umans.validation.judgement import Judgement, Use, case_of, percent_off, shown
from ecs_umans.validation.layouts import THIN, crowd, opening
from ecs_umans.validation.paths import Paths, Trial, steady_flow

MOST_DETOUR = 1.4
PEAK = 5.0, 7.5  # people per m²
EXIT_TOLERANCE, STEP_TOLERANCE = 0.1, 0.08


def plain_door(people: int = 150, side: float = 10, exit_at: float = 5.0) -> Scenario:
    room = crowd(people, (-side / 2, -side, side / 2, 0))
    return opening(1.0, THIN, (side, side), room, exit_at=exit_at)


def detour_of(paths: Paths) -> float:
    """The way walked up to y = 0, sampled each second, over the straight distance."""
    walked = straight = 0.0
    for track in paths.points[:: round(1 / paths.delta_time)].swapaxes(0, 1):
        seen = track[np.isfinite(track[:, 0])]
        before = seen[np.logical_and.accumulate(seen[:, 1] * seen[:1, 1] > 0)]
        if len(before) > 1:
            walked += np.hypot(*np.diff(before, axis=0).T).sum()
            straight += np.hypot(*(before[-1] - before[0]))
    return float(walked / straight) if straight else np.inf


def densities_at_the_door(paths: Paths) -> list[float]:
    densities: list[float] = (paths.inside((-1, -2, 1, 0)).sum(axis=1) / 4).tolist()
    return densities


def door_flow(trial: Trial, scenario: Scenario) -> float:
    return float(np.mean([steady_flow(run.crossing_times(1, 0.0)) for run in trial.runs(scenario)]))


def detour(trial: Trial) -> Judgement:
    """Detour in a queue.

    People in a real queue stand and shuffle forward; they do not walk in loops. This is the way
    walked before the gate of 0.5 m, over the straight distance. The recording has 1.28.
    """
    runs = trial.runs("040_c_56_h-")
    found = float(np.mean([detour_of(run) for run in runs]))
    return Judgement(
        found <= MOST_DETOUR,
        shown(found, MOST_DETOUR),
        f"at most {MOST_DETOUR}",
        drawing.paths_on_the_plan(runs[0]),
    )


def peak_density(trial: Trial) -> Judgement:
    """Density of a queue.

    400 people leave a hall by a door of 1 m. This is the highest density in the 2 by 2 m before the
    door. The two recorded queues reach 6.5 and 7.5 people per m².
    """
    series = [densities_at_the_door(run) for run in trial.runs(plain_door(400, 15))]
    peak, step = float(np.mean([max(each) for each in series])), plain_door().delta_time
    over_time = [[(k * step, density) for k, density in enumerate(each)] for each in series]
    return Judgement(
        PEAK[0] <= peak <= PEAK[1],
        f"{shown(peak, *PEAK)}/m²",
        "{:g} to {:g}/m²".format(*PEAK),
        drawing.points(("time (s)", "density (1/m²)"), {}, drawing.by_run(over_time)),
    )


def exit_distance(trial: Trial) -> Judgement:
    """Distance of the exit.

    150 people leave a room by a door of 1 m, and vanish 0.1 or 5 m behind it. Where a planner
    happens to draw the exit should not decide the door's flow.
    """
    flows = {at: door_flow(trial, plain_door(exit_at=at)) for at in (5.0, 0.1)}
    return _alike(flows, "m", "distance of the exit", EXIT_TOLERANCE)


def step_length(trial: Trial) -> Judgement:
    """Length of a step.

    150 people leave a room by a door of 1 m, simulated with steps of 0.1, 0.05 and 0.2 s.
    """
    flows = {dt: door_flow(trial, replace(plain_door(), delta_time=dt)) for dt in (0.1, 0.05, 0.2)}
    return _alike(flows, "s", "length of a step", STEP_TOLERANCE)


def _alike(flows: dict[float, float], unit: str, varied: str, tolerance: float) -> Judgement:
    """The others are compared with the first."""
    (usual, base), *others = flows.items()
    changes = {key: flow / base - 1 if base else np.inf for key, flow in others}
    said = (
        f"{percent_off(change, tolerance)} at {key:g} {unit}" for key, change in changes.items()
    )
    return Judgement(
        all(abs(change) <= tolerance for change in changes.values()),
        f"{base:.2f}/s at {usual:g} {unit}, {', '.join(said)}",
        f"a change of at most {tolerance:.0%}",
        drawing.points((f"{varied} ({unit})", "flow (1/s)"), {"simulated": [*flows.items()]}, {}),
    )


CASES = {
    "detour": case_of(detour, Use.FITTED),
    "peak-density": case_of(peak_density, Use.FITTED),
    "exit-distance": case_of(exit_distance, Use.FITTED),
    "step-length": case_of(step_length, Use.FITTED),
}
