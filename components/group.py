"""Whom an agent is with."""

from ecs_umans.ecs import Component


class Group(Component):
    """Agents with the same `number` are together, as a family or some friends are.

    An agent gets one from `AgentSpec(group=…)`, or from a source with `group_sizes`. One who is
    alone has none, and reads as the number 0.

    >>> @force(reads=[Group])
    ... def Cohesion(agent, nearby): ...  # agent.group.number, other.group.number
    """

    number: int = 0
    """Those that sources give are negative, so they never clash with yours."""
