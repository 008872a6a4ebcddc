"""For each exercise of the course: what its check says before it is solved, and wrong answers."""

from typing import NamedTuple


class Mistakes(NamedTuple):
    unsolved: str
    edits: tuple[tuple[str, str], ...]
    """Each replaces a part of the solution."""


def wrong(unsolved, *edits):
    return Mistakes(unsolved, edits)


MISTAKES = {
    (1, 1): wrong(
        "should prefer (0.5+1j)",
        (
            "(policy, _) in esper.get_components(Policy, Tired)",
            "policy in esper.get_component(Policy)",
        ),
    ),
    (1, 2): wrong("should show 0.5 m", (" * DT", ""), ("metres +=", "metres =")),
    (1, 3): wrong(
        "have the component Tired",
        (">= 10", "> 10"),
        (" and esper.has_component(entity, Goal)", ""),
        ("remove_component(entity, Goal)", "delete_entity(entity)"),
    ),
    (2, 1): wrong(
        "speed is 1.40",
        ('"PreferredVelocity", "CostEvaluation"', '(), "PreferredVelocity"'),
        ('"CostEvaluation"', '"Optimisation"'),
    ),
    (2, 2): wrong("reads 0.00", ('"ContactForces", "Movement"', '"Movement", ()')),
    (2, 3): wrong("read the old speeds", ("    return [", "    speeds[:] = [")),
    (3, 1): wrong("toward 0 degrees", ("math.radians", "float"), ("+=", "=")),
    (3, 2): wrong("are (2, 2, 2)", ("x > 0", "x < 0"), ("x > 0", "x >= 0"), ("+=", "=")),
    (3, 3): wrong(
        "Declare `coefficient`",
        (", at_least=0", ""),
        ("at_least", "above"),
        ('(0 - bodies["vx"])', "0"),
    ),
    (4, 1): wrong(
        "without a loop",
        ("< self.radius", "< 5"),
        ("< self.radius", "<= self.radius"),
        ("np.where(is_wet, 0.5, 1.8)", "[0.5 if wet else 1.8 for wet in is_wet]"),
    ),
    (4, 2): wrong(
        "into a copy",
        ("is_west & is_slow", "is_west | is_slow"),
        ("[is_west & is_slow] = 1.7", " = np.where(is_west & is_slow, 1.7, 1.4)"),
    ),
    (4, 3): wrong("odometers show", ("+= stride", "= stride")),
    (5, 1): wrong("should be 1.2449", ("-dt / tau", "-dt * tau")),
    (5, 2): wrong(
        "steps of 0.05 s",
        ("self.world.resource(Clock).delta_time", "0.1"),
        ("loss, 0.5", "loss, 0"),
        ('np.maximum(bodies["preferred_speed"]', 'max(bodies["preferred_speed"][0]'),
    ),
    (5, 3): wrong("found only", ("return low", "return high"), ("(low + high) / 2", "low + 0.001")),
    (6, 1): wrong("Round down", ("math.floor", "round")),
    (6, 2): wrong(
        "misses the cell",
        ("math.ceil", "round"),
        ("math.ceil(radius / size)", "int(radius / size) + 1"),
    ),
    (6, 3): wrong(
        "cell 0 should hold",
        (", minlength=count", ""),
        ('np.argsort(cells, kind="stable")', "np.argsort(-cells)[::-1]"),
    ),
    (7, 1): wrong("should cost inf", ("math.inf", "1000.0"), ("> limit", "> 1.0")),
    (7, 2): wrong(
        "0.6 m to the north",
        ("unit(dx, dy)", "dx, dy"),
        ("distance >= margin", "False"),
        ("candidate.vy), 0.0)", "candidate.vy), -9.0)"),
    ),
    (7, 3): wrong(
        "should cost",
        ("total +=", "total ="),
        ("0 < time < horizon", "time < horizon"),
        ("0 < time < horizon", "0 < time"),
        ("max(space - distance, 0.0)", "space - distance"),
    ),
    (8, 1): wrong(
        "should be 0.33", ("is_slow.mean()", "is_slow.sum()"), ("else 0.0", "else np.nan")
    ),
    (8, 2): wrong("the worst is 0.4", (".max(initial=0)", ".mean()"), ("initial=0", "initial=-1")),
    (8, 3): wrong(
        "stop (0, 2, 0) times",
        ("(was_walking & is_slow)", "is_slow"),
        ("so_far + (was_walking & is_slow)", "1.0 * (was_walking & is_slow)"),
    ),
    (9, 1): wrong(
        "A sick walker", ("[field][is_sick]", "[is_sick][field]"), ("[field][is_sick]", "[field]")
    ),
    (9, 2): wrong(
        "after step 1",
        ('infection["is_sick"] * ', ""),
        ("[is_over] = True", '[:] = is_over; infection["sick_for"][is_over] = 0'),
        ("self.world.resource(Clock).delta_time", "0.1"),
    ),
    (9, 3): wrong(
        "should feel the force (-3, -3)",
        ("-=", "+="),
        (" / pairs.distance", ""),
        (" & ~is_sick[pairs.i]", ""),
    ),
    (10, 1): wrong(
        "gives [0, 0, 0, 0]", ("    agent.sight.ahead = 0\n", ""), ("vy > 0", "vy >= 0")
    ),
    (10, 2): wrong(
        "nearest guides are",
        (" and other.distance < nearest", ""),
        ("    agent.follower.guide = -1\n", ""),
    ),
    (10, 3): wrong(
        "After step 1",
        ("other.follower.hops >= 0 and ", ""),
        ("other.follower.hops + 1 < hops", "True"),
        ("    hops = -1\n", "    hops = agent.follower.hops\n"),
    ),
    (11, 1): wrong("Declare `pace", ("above=0", "at_least=0"), (", at_most=1", "")),
    (11, 2): wrong(
        "exercise 1 first", ("carpet.pace", "0.5"), ("schedule.add(Treading())", "pass")
    ),
    (11, 3): wrong(
        "exercise 1 first",
        ("is_on_it.sum()", "is_on_it.any()"),
        ("self.world.resource(Clock).delta_time", "0.1"),
    ),
    (12, 1): wrong(
        "should be 'fail'",
        ("high < least or low > most", "not low <= measured <= high"),
        ("measured * (1 + tolerance)", "measured + tolerance"),
    ),
    (12, 2): wrong(
        "merely unequal",
        ("low > 0 or high < 0", "low > 0"),
        ("interval(first - second)", "np.subtract(interval(first), interval(second)[::-1])"),
    ),
    (12, 3): wrong(
        "blows south",
        ("people=3", "people=1"),
        ("in 0.1, 0.05", "in [0.1]"),
        ("5 * delta_time", "4 * delta_time"),
    ),
}
