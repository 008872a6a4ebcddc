"""Which floor of a building an agent is on."""

from ecs_umans.ecs import Component


class Layer(Component):
    """The floor, landing or flight that the agent stands on. Only a building's agents have one."""

    number: int = 0
    """The floors come first, in the order of their listing. `agents.floors` gives the names."""
