"""From <Agent> elements to an `AgentTable`.

A large file repeats one *shape* of <Agent>, the same tags and attributes, with other values. So a
shape is checked once, and from then on its values go straight to their columns.
"""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import Any

from ecs_umans.attributes import Attribute
from ecs_umans.components.agent_spec import CHANNELS, POLICY_ID, AgentNumbering, AgentSpec
from ecs_umans.components.agent_table import DEFAULTS, GROUPS, AgentTable
from ecs_umans.costs.policies import no_such_policy
from ecs_umans.errors import InputError, Problem
from ecs_umans.scenario.checking import POINT, Checker, Form, form_of
from ecs_umans.scenario.elements import Element

AGENT_CHILDREN = {
    "pos": ("position", POINT),
    "goal": ("goal", POINT),
    "vel": ("velocity", POINT),
    "color": ("colour", Form(CHANNELS)),
    "Policy": ("policy", Form([POLICY_ID])),
}
"""For each child of <Agent>, the AgentSpec field that it fills and its attributes."""

_COLUMNS = {column: place for place, column in enumerate(DEFAULTS)}
_ID, _POLICY = _COLUMNS["id"], _COLUMNS["policy"]

Targets = list[tuple[int, Attribute]]
"""For each of a shape's values in turn, its column and its declaration."""


class AgentsReader:
    def __init__(self, checker: Checker, policy_ids: Collection[int]) -> None:
        """`policy_ids` may still grow, since <Policies> may come after <Agents>."""
        self._checker, self._policy_ids = checker, policy_ids
        self._rows: list[tuple[Any, ...]] = []
        self._defaults = list(DEFAULTS.values())
        self._numbering = AgentNumbering()
        self._known_shapes: dict[object, Targets] = {}
        self._policy_uses: defaultdict[int, list[tuple[Path, int]]] = defaultdict(list)

    def table(self) -> AgentTable:
        return AgentTable(self._rows)

    def read(self, element: Element) -> None:
        shape, texts = element.shape_and_values()
        row = self._read_like_before(shape, texts) or self._read_carefully(element, shape, texts)
        try:
            row[_ID] = self._numbering.claim(row[_ID])
        except InputError as error:
            self._checker.error(element, str(error))
        self._rows.append(tuple(row))

    def check_policies(self) -> None:
        for policy_id, uses in self._policy_uses.items():
            if policy_id not in self._policy_ids:
                message = no_such_policy(policy_id, self._policy_ids)
                self._checker.errors += (Problem(file, line, message) for file, line in uses)

    def _read_like_before(self, shape: object, texts: list[str]) -> list[Any] | None:
        """None if the shape is new, or if there may be something to report."""
        if (targets := self._known_shapes.get(shape)) is None:
            return None
        row = self._defaults.copy()
        try:
            for (column, declared), text in zip(targets, texts):  # noqa: B905 (strict= is slow)
                row[column] = declared.parse(text)
        except InputError:
            return None
        return row if row[_POLICY] in self._policy_ids else None

    def _read_carefully(self, element: Element, shape: object, texts: list[str]) -> list[Any]:
        checker, row = self._checker, self._defaults.copy()
        remarks = len(checker.errors), len(checker.warnings)
        targets: Targets = []

        def take(part: Element, form: Form, columns: dict[str, str]) -> None:
            for name, value in checker.values(part, form).items():
                column = _COLUMNS[columns.get(name, name)]
                row[column] = value
                targets.append((column, form.by_name[name]))

        take(element, form_of(AgentSpec), {})
        seen = set()
        for tag, child in checker.children(element, once=AGENT_CHILDREN):
            field, form = AGENT_CHILDREN[tag]
            faults = len(checker.errors)
            take(child, form, dict(zip(form.by_name, GROUPS.get(field, ()), strict=False)))
            if tag == "Policy" and len(checker.errors) == faults:
                self._policy_uses[row[_POLICY]].append((child.file, child.line))
            checker.expect_no_children(child)
            seen.add(tag)
        if "pos" not in seen:
            checker.error(element, '<Agent> has no position; add <pos x="…" y="…"/>')
        if "Policy" not in seen:
            checker.error(element, '<Agent> has no policy; add <Policy id="…"/>')

        is_clean = remarks == (len(checker.errors), len(checker.warnings))
        if is_clean and len(targets) == len(texts):
            self._known_shapes[shape] = targets
        return row
