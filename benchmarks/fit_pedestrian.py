"""Fit the `pedestrian` policy to the tests that `validate` marks as fitted.

    python benchmarks/fit_pedestrian.py [ROUNDS [SPREAD]]

It starts from the shipped values. Each round tries random values around the present ones, each on
a seed of its own. A linear regression through the latest trials tells how each error follows each
value, and a damped step goes to where the regression expects the least misfit.
"""

import itertools
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from ecs_umans import load_policy
from ecs_umans.validation import bottlenecks, corridors, counterflow, queues
from ecs_umans.validation.judgement import Use
from ecs_umans.validation.paths import Trial

POLICY = load_policy("pedestrian")
SCALES = (
    dict.fromkeys(["crowded", "brushing"], 0.5)
    | dict.fromkeys(["time_gap", "passing", "least_pace", "push_range", "wall_range", "berth"], 0.9)
    | dict.fromkeys(["wall_caution", "lead", "merging", "oncoming", "confinement", "push"], 1.4)
    | dict.fromkeys(["from_behind", "sidestep", "aside_pace", "caution_range", "jostling"], 1.4)
    | dict.fromkeys(["rebound", "rebound_range", "uncrowded", "queueing"], 0.9)
)
"""The values that are fitted, and how far each is varied, as a logarithm."""
START = {name: getattr(POLICY.cost_functions[0], name) for name in SCALES}
TRIALS, DAMPING, WORST = 40, 30.0, 6.0
FIRST_SEED = 100  # `validate` uses the first few, so it does not see the fit's own runs


def parameters(point):
    return dict(zip(START, [*START.values()] * np.exp(point * [*SCALES.values()]), strict=True))


def errors_of(trial):
    """By name, each in units of about half of what is allowed."""
    for name, each in bottlenecks.BOTTLENECKS.items():
        if bottlenecks.CASES[name].use is Use.FITTED:
            flow, clogs, _ = each.passage(trial)
            yield name, 10 if clogs else (flow / each.flow - 1) / (each.tolerance / 2.5)
    for name, each in corridors.CORRIDORS.items():
        if each.use is Use.FITTED:
            runs = trial.runs(replace(trial.scenario(name), end_time=each.end + 1))
            off = np.mean([each.errors(each.measure(run)) for run in runs], axis=0)
            for measure, error in zip(
                corridors.Traffic._fields, off / (0.075, 0.05, 0.05), strict=True
            ):
                yield f"{name} {measure}", error

    middle = np.mean([corridors.share_in_the_middle(run) for run in trial.runs("uo-180-180-180")])
    yield "middle", (middle - corridors.MIDDLE) / (corridors.MIDDLE - corridors.LEAST_MIDDLE) * 2
    detour = np.mean([queues.detour_of(run) for run in trial.runs("040_c_56_h-")])
    yield "detour", (detour - 1.25) / 0.07
    filling = trial.runs(replace(queues.plain_door(400, 15), end_time=40))
    yield "peak", (np.mean([max(queues.densities_at_the_door(run)) for run in filling]) - 6.5) / 0.5
    usual = queues.door_flow(trial, queues.plain_door())
    yield "near exit", (queues.door_flow(trial, queues.plain_door(exit_at=0.1)) / usual - 1) / 0.05
    coarse = queues.door_flow(trial, replace(queues.plain_door(), delta_time=0.2))
    yield "long step", (coarse / usual - 1) / 0.04
    for width in 0.8, 1.0:
        alone = 8 + 100 / bottlenecks.BOTTLENECKS[f"kretz-{width}"].passage(trial).flow
        runs = trial.runs(replace(counterflow.both_ways(width), end_time=150))
        ratio = np.mean([min(run.last_time, 200) for run in runs]) / alone
        yield f"two-way {width}", (ratio - 1.15) / 0.175


def trial_of(values, seeds):
    model = replace(POLICY.cost_functions[0], **values)
    return Trial(replace(POLICY, cost_functions=[model]), seeds)


def errors_at(point, seed):
    errors = dict(errors_of(trial_of(parameters(point), range(seed, seed + 1))))
    return np.clip(np.nan_to_num([*errors.values()], nan=WORST), -WORST, WORST)


def misfit(errors):
    """Errors near their limit count for much more, since every test has to pass."""
    return np.sum(errors**2 + 8 * np.maximum(np.abs(errors) - 1.5, 0) ** 2)


def step_from(centre, points, errors):
    """Returns the next centre, and the errors that the regression expects there."""
    design = np.column_stack([np.ones(len(points)), np.subtract(points, centre)])
    here, *slopes = np.linalg.lstsq(design, errors, rcond=None)[0]
    slopes = np.array(slopes)
    step = minimize(lambda x: misfit(here + x @ slopes) + DAMPING * x @ x, 0 * centre).x
    return centre + step, here + step @ slopes


if __name__ == "__main__":
    rounds = int(sys.argv[1]) if sys.argv[1:] else 10
    spread = float(sys.argv[2]) if sys.argv[2:] else 0.2
    centre, points, errors = np.zeros(len(START)), [], []
    generator = np.random.default_rng(1)
    with ProcessPoolExecutor() as pool:
        for _ in range(rounds):
            offsets = generator.normal(0, spread, (TRIALS // 2, len(START)))
            new = [*(centre + offsets), *(centre - offsets)]
            errors += pool.map(errors_at, new, itertools.count(FIRST_SEED + len(points)))
            points += new
            centre, expected = step_from(centre, points[-3 * TRIALS :], errors[-3 * TRIALS :])
            values = " ".join(f"{name}={value:.3g}" for name, value in parameters(centre).items())
            print(f"expected misfit {misfit(expected):.1f}: {values}", flush=True)
