"""`pedestrian` was the cost function TimeGap in release 1, and paths from then still work."""

import re
from collections.abc import Iterable
from dataclasses import replace

from ecs_umans.costs import TimeGap, Walking
from ecs_umans.scenario.reader import load_policy
from ecs_umans.specs.policy import PolicySpec
from ecs_umans.specs.scenario import Scenario

_PATH = re.compile(r"\s*policy\.(?:(\d+)\.)?timegap\.", re.IGNORECASE)
_WARNING = (
    "a path names TimeGap, so that model runs in place of pedestrian's Walking. It needs "
    'rad="0.1", and passes too many through a plain door; use policy.Walking.… paths, or keep it '
    "with --policy TimeGap"
)


def with_the_model_named_by(paths: Iterable[str], scenario: Scenario) -> Scenario:
    for found in filter(None, map(_PATH.match, paths)):
        meant = [each for each in scenario.policies if found[1] in (None, str(each.id))]
        ids = {each.id for each in meant if _kinds_in(each) == [Walking]}
        if ids and not any(TimeGap in _kinds_in(each) for each in meant):
            policies = [
                load_policy("TimeGap", id=each.id) if each.id in ids else each
                for each in scenario.policies
            ]
            origin = replace(scenario.origin, warnings=[*scenario.origin.warnings, _WARNING])
            scenario = replace(scenario, policies=policies, origin=origin)
    return scenario


def _kinds_in(policy: PolicySpec) -> list[type]:
    return [type(each) for each in policy.cost_functions]
