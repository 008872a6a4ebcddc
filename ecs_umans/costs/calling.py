"""Run one cost function's formula for a batch of agents, with its settings and components."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from ecs_umans.compiled.arrays import Doubles
from ecs_umans.compiled.jit import helper
from ecs_umans.compiled.workers import Block
from ecs_umans.costs.blocks import Candidate
from ecs_umans.costs.cost_function import CostFunction
from ecs_umans.costs.loops import Loop
from ecs_umans.costs.perception import NEIGHBOUR_FIELDS, Agent, PolicyBatch, TermSettings
from ecs_umans.ecs.bindings import bindings_of
from ecs_umans.ecs.table import NO_ROW
from ecs_umans.errors import InputError, RunError
from ecs_umans.formulas.errors import Suspect, formula_error
from ecs_umans.formulas.snapshot import Formula, Recompilations
from ecs_umans.formulas.views import columns_for
from ecs_umans.user_code.locations import is_built_in

_FIELDS = {
    "Agent": Agent._fields,
    "Other": NEIGHBOUR_FIELDS,
    "Candidate": Candidate._fields,
    "Nearby": ("agents", "walls", "radius"),
}
_SEARCH_HINT = "it has grown since NeighbourSearch; change it before that"


class FormulaCaller:
    def __init__(self, function: CostFunction, relaxation_time: float, random_purpose: int) -> None:
        self._model: Any = type(function)
        self._is_users, self._bindings = not is_built_in(self._model), bindings_of(function)
        self._settings = TermSettings(
            function.compiled_self(),
            0.0 if "range" in self._bindings else float(function.range),
            function.obstacles,
            relaxation_time,
            random_purpose,
        )
        self._is_plain = not (self._bindings or self._model.reads)
        self._loops: dict[str, Loop] = {}
        self._recompilations: dict[str, Recompilations] = {}

    def call(
        self, make_loop: Callable[..., Loop], form: str, batch: PolicyBatch, *more: Any
    ) -> None:
        """`form` names the model's method, and `more` are the loop's further arguments."""
        inputs, rows, workers = batch.inputs, batch.rows, batch.workers
        settings = self._settings if self._is_plain else self._settings_for(batch)
        arguments = inputs, rows, batch.scratch, settings, *more
        if self._is_users or form not in self._loops:
            formula = self._formula(form, batch)
            self._loops[form] = make_loop(self._model, formula, tuple(self._bindings))
        if self._is_users and workers.uncompiled:
            with np.errstate(all="ignore"):  # as in compiled code
                row = inspect.unwrap(self._loops[form])(Block(0, len(rows), 0), *arguments)
        else:
            try:
                row = max(workers.run(self._loops[form], len(rows), *arguments))
            except Exception as error:
                if not self._is_users:
                    raise
                raise formula_error(self._suspect(form), inputs.step, error) from None
        if row != NO_ROW:
            raise RunError(
                f"{self._model.__name__} gave no usable number for agent "
                f"{inputs.identities[row].id} in step {inputs.step}; look for a division by 0, "
                "such as by the speed of an agent at rest, or the root of a negative number"
            )

    def coefficients(self, batch: PolicyBatch) -> Doubles:
        """A column of the agents' own, if `coeff` is bound."""
        own: Doubles = self._values("coeff", batch)[batch.rows, None]
        return own

    def _formula(self, form: str, batch: PolicyBatch) -> Callable[..., Any]:
        method: Callable[..., Any] = getattr(self._model, form)
        if self._is_users and batch.workers.uncompiled:
            return method
        if not (self._is_users or self._model.function):
            return helper(method)
        if form not in self._recompilations:
            self._recompilations[form] = Recompilations(self._model.__name__, batch.world.warn)
        return self._recompilations[form].noting(_formula_of(self._model, form).current())

    def _settings_for(self, batch: PolicyBatch) -> TermSettings:
        own = {name: self._values(name, batch) for name in self._bindings}
        shared: Any = self._settings
        if "range" in own:
            searched = batch.inputs.neighbourhood.senses["range"]
            if (own["range"][batch.rows] > searched[batch.rows]).any():
                raise RunError(f"{self._model.__name__}'s range is bound, and {_SEARCH_HINT}")
        narrowed = {n: v.astype(np.float32) if v.dtype == float else v for n, v in own.items()}
        return TermSettings(
            shared.parameters._replace(**narrowed),
            own.get("range", shared.range),
            own.get("obstacles", shared.sees_walls),
            shared.relaxation_time,
            shared.random_purpose,
            *columns_for(batch.world, self._model.reads),
        )

    def _values(self, name: str, batch: PolicyBatch) -> Any:
        if not self._loops:
            self._bindings[name].warn_if_nobody_has_it(batch.world)
        try:
            return self._bindings[name].values(
                batch.world, batch.rows, batch.inputs.identities["id"]
            )
        except InputError as error:
            raise RunError(f"in step {batch.inputs.step}, {error}") from None

    def _suspect(self, form: str) -> Suspect:
        model, functions = self._model, _formula_of(self._model, form).parts
        wrong_result = (
            "it must return a number on every path; for an x and a y, use @force"
            if form == "cost"
            else "it must return an x and a y on every path"
        )
        own = [model.function, *functions[1:]] if model.function else functions
        return Suspect(model.__name__, own, _FIELDS, model.reads, wrong_result)


@functools.cache
def _formula_of(model: Any, form: str) -> Formula:
    return Formula(getattr(model, form), model.__module__)
