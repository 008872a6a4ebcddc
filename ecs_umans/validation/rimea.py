"""The flat tests of the RiMEA guideline, as the public suites of JuPedSim and Vadere run them.

The guideline's own text was not consulted. Each function's docstring describes it in the report.
"""

import itertools
from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from ecs_umans.validation import drawing
from ecs_umans.validation.judgement import Judgement, Use, case_of, seconds, shown
from ecs_umans.validation.paths import Paths, Trial, steady_flow

_AGE_BANDS = [(1.60, 1.64), (1.52, 1.56), (1.46, 1.50), (1.39, 1.43), (1.27, 1.27), (1.07, 1.07)]
_SPEED_AND_DENSITY = "density (1/m²)", "speed (m/s)"


def free_speed(trial: Trial) -> Judgement:
    """Free speed.

    One person walks 40 m along a corridor at 1.33 m/s.
    """
    time = (paths := trial.run("rimea-01")).last_time
    walked = [(step * paths.delta_time, x) for step, x in enumerate(paths.points[:, 0, 0])]
    picture = drawing.points(("time (s)", "x (m)"), {}, {"the walker": walked})
    return Judgement(26 <= time <= 34, seconds(time, 26, 34), "40 m in 26 to 34 s", picture)


def fundamental_diagram(trial: Trial) -> Judgement:
    """Fundamental diagram.

    A closed corridor 2 m wide is filled to six densities, and the mean speed is measured at each.
    """
    scenario, found = trial.scenario("rimea-04"), []
    for density in 0.5, 1, 1.5, 2, 3, 4:
        paths = trial.run(
            replace(scenario, sources=[replace(scenario.sources[0], density=density)])
        )
        found.append(paths.density_and_speed((-1, -0.5, 1, 0.5), 10, 70))
    weidmann = [
        (rho, 1.34 * (1 - np.exp(-1.913 * (1 / rho - 1 / 5.4)))) for rho in np.arange(0.2, 5.4, 0.1)
    ]
    picture = drawing.points(_SPEED_AND_DENSITY, {"simulated": found}, {"Weidmann 1993": weidmann})
    return Judgement(None, "{1:.2f} m/s at {0:.1f}/m²".format(*found[3]), "no threshold", picture)


def pre_movement(trial: Trial) -> Judgement:
    """Pre-movement time.

    Ten people leave a room, each after a reaction time of its own.
    """
    paths = trial.run("rimea-05")
    delays = np.array([agent.reaction_time for agent in paths.scenario.agents])
    starts = (np.linalg.norm(paths.points - paths.points[0], axis=2) > 0.01).argmax(
        axis=0
    ) * paths.delta_time
    error = abs(starts - delays).max()
    picture = drawing.points(
        ("reaction time (s)", "start (s)"),
        {"people": list(zip(delays, starts, strict=True))},
        {"equal": [(0, 0), (100, 100)]},
    )
    return Judgement(
        bool(error <= 0.5),
        f"off by {seconds(error, 0.5)} at most",
        "each starts within 0.5 s of its time",
        picture,
    )


def corner(trial: Trial) -> Judgement:
    """Corner.

    20 people walk around a corner in a corridor 2 m wide.
    """
    paths = trial.run("rimea-06")
    trespassers = int(paths.inside((0, 2, 10, 12)).any(axis=0).sum())
    return Judgement(
        paths.last_time <= 120 and not trespassers,
        f"{seconds(paths.last_time, 120)}, {trespassers} in the wall",
        "all leave within 120 s, nobody in the wall",
        drawing.paths_on_the_plan(paths),
    )


def speed_distribution(trial: Trial) -> Judgement:
    """Speeds by age.

    Six groups with given bands of speed walk far apart.
    """
    paths = trial.run("rimea-07")
    medians = np.nanmedian(paths.speeds, axis=0)
    groups = np.split(medians, np.cumsum([each.count for each in paths.scenario.sources])[:-1])
    outside = sum(
        int(np.sum((group < low - 0.03) | (group > high + 0.03)))
        for group, (low, high) in zip(groups, _AGE_BANDS, strict=True)
    )
    speeds = [(20 + 10 * age, speed) for age, group in enumerate(groups) for speed in group]
    bands = [(20 + 10 * age, np.mean(band)) for age, band in enumerate(_AGE_BANDS)]
    return Judgement(
        not outside and rises([group.mean() for group in reversed(groups)]),
        f"{outside} outside their band",
        "each within 0.03 m/s of its band; slower with age",
        drawing.points(("age (years)", "speed (m/s)"), {"people": speeds}, {"given": bands}),
    )


def closing_exits(trial: Trial) -> Judgement:
    """Closing half the exits.

    1,000 people leave a hall by four exits of 1 m, and then by two.
    """
    scenario: Any = trial.scenario("rimea-09")
    doors = [replace(door, open=False) for door in scenario.navigation.doors]
    four, two = (
        trial.run(scenario),
        trial.run(replace(scenario, navigation=replace(scenario.navigation, doors=doors))),
    )
    ratio = two.last_time / four.last_time if four.everyone_left else np.inf
    return Judgement(
        1.6 <= ratio <= 2.4,
        f"{seconds(four.last_time)} with four, {seconds(two.last_time)} with two "
        f"({shown(ratio, 1.6, 2.4)} times)",
        "a ratio of 1.6 to 2.4",
        drawing.counts_over_time(
            {"four exits": four.leaving_times, "two exits": two.leaving_times}
        ),
    )


def assigned_exits(trial: Trial) -> Judgement:
    """Assigned exits.

    The people of twelve rooms on a corridor are each sent to one of two exits.
    """
    paths = trial.run("rimea-10")
    scenario: Any = paths.scenario
    exits = {place.id: place.area.polygon for place in scenario.navigation.places}
    assigned = [exits[each.journey] for each in scenario.sources for _ in range(each.count)]
    right = int(
        shapely.dwithin(
            assigned[: len(paths.last_points)], shapely.points(paths.last_points), 0.5
        ).sum()
    )
    return Judgement(
        paths.everyone_left and right == len(assigned),
        f"{right} of {len(assigned)}",
        "everyone uses their exit",
        drawing.paths_on_the_plan(paths),
    )


def exit_choice(trial: Trial) -> Judgement:
    """Choice of exit.

    1,000 people choose between a near exit and a far one.
    """
    paths = trial.run("rimea-11")
    x, y = paths.last_points.T
    near, far = (int(np.sum(side & (y > 20))) for side in (x < 22, x > 22))
    return Judgement(
        None,
        f"{near} by the near exit, {far} by the far",
        "no threshold",
        drawing.paths_on_the_plan(paths),
    )


def two_bottlenecks(trial: Trial) -> Judgement:
    """Two bottlenecks.

    150 people pass a narrow corridor, a second room and an exit of the same width.
    """
    paths = trial.run("rimea-12")
    times = {"corridor": paths.crossing_times(0, 12.5), "exit": paths.crossing_times(0, 25)}
    corridor, final = map(steady_flow, times.values())
    first, second = (int(paths.inside((x - 3, 2, x, 8)).sum(axis=1).max()) for x in (10, 25))
    return Judgement(
        paths.everyone_left and final <= corridor + 0.05 and first > second,
        f"{corridor:.3f}/s then {final:.3f}/s; queues of {first} then {second}",
        "the second flow at most 0.05/s higher; the first queue longer",
        drawing.counts_over_time(times),
    )


def bottleneck_length(trial: Trial) -> Judgement:
    """Length of a bottleneck.

    100 people pass a short bottleneck, and a long one of the same width.
    """
    return _ordered_times({name: trial.run(f"rimea-12b-{name}") for name in ("short", "long")})


def bottleneck_width(trial: Trial) -> Judgement:
    """Width of a bottleneck.

    50 people pass bottlenecks of 0.8, 1 and 1.2 m.
    """
    runs = {f"{width / 100} m": trial.run(f"rimea-12d-{width:03}") for width in (80, 100, 120)}
    times = {width: paths.crossing_times(0, 12.5) for width, paths in runs.items()}
    flows = list(map(steady_flow, times.values()))
    return Judgement(
        all(paths.everyone_left for paths in runs.values()) and rises(flows),
        ", ".join(f"{flow:.2f}/s" for flow in flows),
        "the flow rises with the width",
        drawing.counts_over_time(times),
    )


def crowd_at_a_corner(trial: Trial) -> Judgement:
    """A crowd at a corner.

    500 people walk a way with a corner, and two straight ones as long as its inside and its
    outside.
    """
    return _ordered_times(
        {name: trial.run(f"rimea-15-{name}") for name in ("short", "corner", "long")}
    )


def single_file(trial: Trial) -> Judgement:
    """Single file.

    5 to 40 people walk in single file around a closed track of 20 m.
    """
    scenario, found = trial.scenario("rimea-16"), []
    for count in range(5, 45, 5):
        paths = trial.run(replace(scenario, sources=[replace(scenario.sources[0], count=count)]))
        density, speed = paths.density_and_speed((-10, -0.5, 10, 0.5), 20, 60)
        found.append((density, speed))
    picture = drawing.points(("density (1/m)", "speed (m/s)"), {"simulated": found}, {})
    return Judgement(
        None, "{1:.2f} m/s at {0:.1f}/m".format(*found[5]), "no threshold here", picture
    )


def _ordered_times(runs: dict[str, Paths]) -> Judgement:
    return Judgement(
        rises([*(paths.last_time for paths in runs.values()), np.inf]),
        ", ".join(seconds(paths.last_time) for paths in runs.values()),
        f"the times rise: {', '.join(runs)}",
        drawing.counts_over_time({name: paths.leaving_times for name, paths in runs.items()}),
    )


def rises(values: list[float]) -> bool:
    return all(earlier < later for earlier, later in itertools.pairwise(values))


_TESTS = {
    "1": free_speed,
    "4": fundamental_diagram,
    "5": pre_movement,
    "6": corner,
    "7": speed_distribution,
    "9": closing_exits,
    "10": assigned_exits,
    "11": exit_choice,
    "12": two_bottlenecks,
    "12b": bottleneck_length,
    "12d": bottleneck_width,
    "15": crowd_at_a_corner,
    "16": single_file,
}
CASES = {n: case_of(test, Use.IN_VIEW, f"RiMEA {n}: ") for n, test in _TESTS.items()}
