"""Put together the `self`, the `agent` and the `nearby` that one agent's formula is called with.

Each part is added only for a cost function that asks for it, so the others pay nothing.
"""

import functools
from typing import Any

from ecs_umans.compiled.jit import helper
from ecs_umans.compiled.mapped import mapped
from ecs_umans.costs.perception import (
    NEIGHBOUR_FIELDS,
    Agent,
    Nearby,
    Scratch,
    StepInputs,
    TermSettings,
    agent_at,
    nearby_at,
    with_agents,
)
from ecs_umans.declarations.attributes import attributes_of
from ecs_umans.formulas.snapshot import Function
from ecs_umans.formulas.views import Kinds, row_picker, view_of


@functools.cache
def arguments_for(model: Any, bound: tuple[str, ...]) -> Function:
    """A helper with the parameters of `_plain`. `bound` names the settings that have rows."""
    arguments: Function = _with_records if model.function or model.reads else _plain
    if model.reads:
        arguments = _with_components(arguments, model.reads)
    return _with_own_settings(arguments, model, bound) if bound else arguments


@helper
def _plain(
    inputs: StepInputs, row: int, settings: TermSettings, scratch: Scratch, thread: int
) -> Any:
    agent = agent_at(inputs, row, settings)
    return settings.parameters, agent, nearby_at(inputs, row, settings, scratch, thread)


@helper
def _with_records(
    inputs: StepInputs, row: int, settings: TermSettings, scratch: Scratch, thread: int
) -> Any:
    parameters, agent, nearby = _plain(inputs, row, settings, scratch, thread)
    return parameters, agent, with_agents(nearby, inputs, scratch, thread)


def _with_components(inner: Function, kinds: Kinds) -> Function:
    agent_view = view_of("Agent", Agent._fields, kinds)
    other_view = view_of("Other", NEIGHBOUR_FIELDS, kinds)

    @helper
    def other_of(record: Any, settings: TermSettings) -> Any:
        return other_view(record, settings.columns, settings.presence, record.row)

    @helper
    def arguments(
        inputs: StepInputs, row: int, settings: TermSettings, scratch: Scratch, thread: int
    ) -> Any:
        parameters, agent, nearby = inner(inputs, row, settings, scratch, thread)
        agent = agent_view(agent, settings.columns, settings.presence, row)
        return parameters, agent, Nearby(mapped(other_of, nearby.agents, settings), *nearby[1:])

    return arguments


def _with_own_settings(inner: Function, model: Any, bound: tuple[str, ...]) -> Function:
    parameters_at = row_picker(model._Parameters, tuple(n in bound for n in attributes_of(model)))
    sight_at = row_picker(tuple, ("range" in bound, "obstacles" in bound))

    @helper
    def arguments(
        inputs: StepInputs, row: int, settings: TermSettings, scratch: Scratch, thread: int
    ) -> Any:
        within, sees_walls = sight_at((settings.range, settings.sees_walls), row)
        parameters = parameters_at(settings.parameters, row)
        own = TermSettings(parameters, within, sees_walls, *settings[3:])
        return inner(inputs, row, own, scratch, thread)

    return arguments
