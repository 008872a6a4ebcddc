"""The policies of a running simulation."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ecs_umans.errors import InputError
from ecs_umans.specs.policy import PolicySpec, no_such_policy


class Policies:
    """The policies sorted by id, with the settings that kernels need as arrays in that order."""

    def __init__(self, specs: Iterable[PolicySpec]) -> None:
        self._index(specs)

    def add(self, spec: PolicySpec) -> None:
        if spec.id in self.ids:
            raise InputError(f"there is a policy {spec.id} already; give the new one another id")
        self._index([*self.specs, spec])

    def require(self, policy_id: int) -> None:
        if policy_id not in self.ids:
            raise InputError(no_such_policy(policy_id, self.ids.tolist()))

    def save_state(self) -> dict[str, Any]:
        return {"policies": self.specs}

    def load_state(self, state: dict[str, Any]) -> None:
        self._index(state["policies"])

    def _index(self, specs: Iterable[PolicySpec]) -> None:
        self.specs = sorted(specs, key=lambda spec: spec.id)
        self.ids = np.array([spec.id for spec in self.specs], np.int64)
        self.ranges = np.array([spec.range for spec in self.specs], np.float64)
        self.see_through_walls = np.array([spec.see_through_walls for spec in self.specs], np.bool_)
        self.walls_hide_people = not self.see_through_walls.all()
        self.contact_scales = np.array(
            [spec.contact_force_scale for spec in self.specs], np.float64
        )
