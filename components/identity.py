"""Who an agent is."""

from ecs_umans.ecs import Component


class Identity(Component):
    """The agent's id in scenarios and results. Unlike its entity or its row, users choose it."""

    id: int = 0
