"""Where a scenario's own agents start in its building."""

from typing import TYPE_CHECKING

import numpy as np

from ecs_umans.compiled.arrays import Integers

if TYPE_CHECKING:
    from ecs_umans.specs.scenario import Scenario


def starting_layers(scenario: "Scenario") -> Integers:
    """For each of `scenario.agents`; zeros in a flat world."""
    table, layers = scenario.agent_table, scenario.layers
    if not layers:
        return np.zeros(len(table), np.int64)
    floors = (table.extras.get(each, {}).get("floor") for each in table.rows["id"].tolist())
    return np.fromiter(map(layers.number_of, floors), np.int64)
