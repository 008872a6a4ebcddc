"""All the tests, by name."""

from collections.abc import Iterator, Sequence
from os import PathLike

from ecs_umans.declarations.attributes import Attribute, checked
from ecs_umans.errors import InputError, RunError
from ecs_umans.scenario import load_policy
from ecs_umans.specs.policy import PolicySpec
from ecs_umans.validation import (
    bottlenecks,
    corridors,
    counterflow,
    groups,
    imo,
    queues,
    rimea,
    stairs,
    storeys,
)
from ecs_umans.validation.judgement import Judgement
from ecs_umans.validation.paths import Trial

GROUPS = {
    "Bottlenecks": bottlenecks.CASES,
    "Corridors": corridors.CASES,
    "Queues": queues.CASES,
    "Counterflow": counterflow.CASES,
    "RiMEA": rimea.CASES,
    "IMO": imo.CASES,
    "Stairs and escalators": stairs.CASES,
    "Storeys": storeys.CASES,
    "Groups": groups.CASES,
}
CASES = {name: case for group in GROUPS.values() for name, case in group.items()}

TESTS = {name: case.title for name, case in CASES.items()}
"""Each one's title."""

_TEST = Attribute(name="test", xml="", kind=str, choices=tuple(TESTS))
_SEEDS = Attribute(name="seeds", xml="", kind=int, at_least=1, at_most=1000)


def validate(
    policy: str | PathLike[str] | PolicySpec = "pedestrian",
    *,
    tests: Sequence[str] = (),
    seeds: int = 5,
    radius: float | None = None,
) -> Iterator[tuple[str, Judgement]]:
    """Run the tests, by default all, and yield each one's name and judgement.

    Most figures are the mean of `seeds` runs; RiMEA's tests and some of IMO's make one. `radius`,
    in metres, replaces that of everyone.
    """
    spec = policy if isinstance(policy, PolicySpec) else load_policy(policy)
    trial = Trial(spec, range(checked(_SEEDS, seeds, "validate")), radius)
    for name in [checked(_TEST, str(each), "validate") for each in tests] or TESTS:
        try:
            yield name, CASES[name].judge(trial)
        except (RunError, InputError) as error:
            yield (
                name,
                Judgement(False, str(error), "a run to its end", lambda axes: axes.axis("off")),
            )
