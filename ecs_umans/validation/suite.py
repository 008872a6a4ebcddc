"""All the tests, by name."""

from collections.abc import Iterator, Sequence
from os import PathLike

from ecs_umans.declarations.attributes import Attribute, checked
from ecs_umans.errors import RunError
from ecs_umans.scenario import load_policy
from ecs_umans.specs.policy import PolicySpec
from ecs_umans.validation.judgement import Judgement
from ecs_umans.validation.paths import Trial
from ecs_umans.validation.recordings import RECORDINGS, Bottleneck
from ecs_umans.validation.rimea import RIMEA

TESTS = {number: f"RiMEA {number}: {test.__doc__}" for number, test in RIMEA.items()} | {
    name: f"{'Bottleneck' if isinstance(recorded, Bottleneck) else 'Corridor'} {name}"
    for name, recorded in RECORDINGS.items()
}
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
    """Run the tests, by default all. A replica is the mean of `seeds` runs; a RiMEA test is one."""
    spec = policy if isinstance(policy, PolicySpec) else load_policy(policy)
    trial = Trial(spec, range(checked(_SEEDS, seeds, "validate")), radius)
    for name in [checked(_TEST, str(each), "validate") for each in tests] or TESTS:
        try:
            yield (
                name,
                RIMEA[name](trial) if name in RIMEA else RECORDINGS[name].judge(trial.runs(name)),
            )
        except RunError as error:
            yield (
                name,
                Judgement(False, str(error), "a run to its end", lambda axes: axes.axis("off")),
            )
