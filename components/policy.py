"""How an agent decides."""

from ecs_umans.ecs import Component


class Policy(Component):
    """Which of the scenario's policies steers the agent. Assign another id to switch."""

    id: int = 0
