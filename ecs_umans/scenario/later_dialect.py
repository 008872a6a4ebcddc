"""From the later UMANS's output times to `Outputs`, and from its spawn rectangles to a plug-in."""

import math
from dataclasses import replace
from typing import Any

from ecs_umans.declarations.attributes import Attribute, attributes_of
from ecs_umans.ecs.plugin import Plugin, plugin_class
from ecs_umans.ecs.spec import child_lists
from ecs_umans.errors import InputError
from ecs_umans.processors import Outputs
from ecs_umans.scenario.checking import POINT, Checker, Form
from ecs_umans.scenario.elements import Element
from ecs_umans.specs.agent import POLICY_ID

RECTANGLE, _RECTANGLES = "SpawnRectangle", "SpawnRectangles"

SIMULATION_ATTRIBUTES = (
    Attribute(name="integration", xml="integration", kind=str, default="Euler", choices=("Euler",)),
    Attribute(name="start_time_output", xml="start_time_output", kind=float, default=None),
    Attribute(name="end_time_output", xml="end_time_output", kind=float, default=None),
    Attribute(name="delta_time_output", xml="delta_time_output", kind=float, default=None, above=0),
)


def with_output_times(outputs: Outputs, given: dict[str, Any], time_step: float) -> Outputs:
    """`given` are the values of the SIMULATION_ATTRIBUTES."""
    times = {"start_time": given.get("start_time_output"), "end_time": given.get("end_time_output")}
    if interval := given.get("delta_time_output"):
        times["every"] = round(interval / time_step)
        if not math.isclose(round(interval / time_step) * time_step, interval):
            raise InputError(
                f"delta_time_output={interval:g} must be a whole multiple of the step, "
                f"{time_step:g} s"
            )
    changes: dict[str, Any] = {name: value for name, value in times.items() if value is not None}
    for name in (name for name in changes if getattr(outputs, name) is not None):
        raise InputError(f"<Outputs> has {name} too; say in one place which steps are written")
    return replace(outputs, **changes)


def read_rectangle(checker: Checker, element: Element) -> Any:
    """Inside <Agents>, its policy and its goal are children. None if it has an error."""
    kind, errors_before = child_lists(plugin_class(_RECTANGLES))[0].kind, len(checker.errors)
    with checker.strictly():
        own = (
            replace(a, default=None) if a.name == "policy" else a
            for a in attributes_of(kind).values()
        )
        values = checker.values(element, Form(own))
        for tag, child in checker.children(element, once=["Policy", "goal"]):
            if tag.lower() in values:
                checker.error(child, f"<{RECTANGLE}> has its {tag.lower()} twice; keep one")
            group = checker.group(child, Form([POLICY_ID]) if tag == "Policy" else POINT)
            values[tag.lower()] = group[0] if tag == "Policy" else group
    if "policy" not in values and len(checker.errors) == errors_before:
        checker.error(element, f'<{RECTANGLE}> has no policy; add <Policy id="…"/>')
    if len(checker.errors) == errors_before:
        with checker.about(element):
            return checker.made_from(element, kind(**values))
    return None


def as_plugins(rectangles: list[Any]) -> list[Plugin]:
    kind: Any = rectangles and plugin_class(_RECTANGLES)
    return [kind(rectangles=rectangles)] if rectangles else []
