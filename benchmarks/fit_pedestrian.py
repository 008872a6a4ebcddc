"""Fit the `pedestrian` policy and its body size to the recordings, by CMA-ES.

    python benchmarks/fit_pedestrian.py [GENERATIONS]

It starts from the shipped values, and prints the centre of its search after each generation.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import cma
import numpy as np

from ecs_umans import load_policy
from ecs_umans.validation import recordings
from ecs_umans.validation.paths import Trial

FITTED_TO = [
    "040_c_56_h-",
    "AO_300",
    "uo-050-180-180",
    "uo-180-180-180",
    "uo-180-180-120",
    "uo-180-180-070",
    "bi_corr_400_b_03",
]
POLICY = load_policy("pedestrian")
FREE = ["time_gap", "lane_width", "crowded", "steepness", "look_ahead", "oncoming"]
FREE += ["confinement", "push", "push_range", "wall_push", "sidestep"]
START = {name: getattr(POLICY.cost_functions[0], name) for name in FREE}
START["radius"] = Trial(POLICY, range(1)).scenario(FITTED_TO[0]).sources[0].radius.limits[1]
_TOUCHY = ("time_gap", "lane_width", "crowded", "steepness", "look_ahead", "radius")
SPREAD = np.array([0.5 if name in _TOUCHY else 1.2 for name in START])
FIRST_SEED = 100  # `validate` uses the first five, so it does not see the fit's own runs


def parameters(point):
    values = dict(zip(START, [*START.values()] * np.exp(point * SPREAD), strict=True))
    return values | {"look_ahead": min(values["look_ahead"], POLICY.range)}


def misfit(point, seed):
    """The sum of the errors in units of their tolerance, squared while they are small."""
    values = parameters(point)
    radius = values.pop("radius")
    policy = replace(POLICY, cost_functions=[replace(POLICY.cost_functions[0], **values)])
    trial, errors = Trial(policy, range(seed, seed + 1), radius), []
    for name in FITTED_TO:
        recorded = recordings.RECORDINGS[name]
        scenario = replace(trial.scenario(name), end_time=getattr(recorded, "end", 99) + 1)
        found = recorded.measure([trial.run(scenario)])
        if isinstance(recorded, recordings.Bottleneck):
            errors += [
                1.5 * (found[0] / recorded.flow - 1) / recordings.FLOW_TOLERANCE,
                4 * found[1],
            ]
        else:
            errors.append((found[0][0] / recorded.density - 1) / recordings.DENSITY_TOLERANCE)
            errors.append((found[0][1] - recorded.speed) / recordings.SPEED_TOLERANCE)
    return np.sum(np.sqrt(1 + np.nan_to_num(errors, nan=10) ** 2) - 1)


if __name__ == "__main__":
    search = cma.CMAEvolutionStrategy(np.zeros(len(START)), 0.3, {"popsize": 12, "seed": 1})
    with ProcessPoolExecutor() as pool:
        for generation in range(int(sys.argv[1]) if sys.argv[1:] else 30):
            points = search.ask()
            misfits = list(pool.map(misfit, points, [FIRST_SEED + generation] * len(points)))
            search.tell(points, misfits)
            centre = " ".join(
                f"{name}={value:.3g}" for name, value in parameters(search.mean).items()
            )
            print(
                f"least {min(misfits):.1f}, median {np.median(misfits):.1f}: {centre}", flush=True
            )
