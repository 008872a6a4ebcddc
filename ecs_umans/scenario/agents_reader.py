"""From <Agent> elements to an `AgentTable`.

`take_run` reads a thousand flawless agents at a time, a column at a time. It leaves anything
unusual to `read`, which takes them one by one and knows their lines.
"""

import functools
import math
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
from lxml import etree

from ecs_umans.compiled.arrays import Records
from ecs_umans.declarations.attributes import Attribute, attributes_of
from ecs_umans.ecs.component import Component, field_attributes, own_components
from ecs_umans.errors import InputError, Problem
from ecs_umans.scenario.checking import NAME, POINT, Checker, Form, form_of
from ecs_umans.scenario.elements import Element
from ecs_umans.specs.agent import (
    CHANNELS,
    FLOOR,
    GROUP,
    POLICY_ID,
    REACTION_TIME,
    STAIR_SPEEDS,
    AgentNumbering,
    AgentSpec,
)
from ecs_umans.specs.agent_table import DEFAULTS, GROUPS, AgentTable
from ecs_umans.specs.policy import no_such_policy

AGENT_CHILDREN = {
    "pos": ("position", POINT),
    "goal": ("goal", POINT),
    "vel": ("velocity", POINT),
    "color": ("colour", Form(CHANNELS)),
    "Policy": ("policy", Form([POLICY_ID])),
}
"""For each child of <Agent>, the AgentSpec field that it fills and its attributes."""

RARE_CHILDREN = {
    "Journey": Form([Attribute(name="journey", xml="id", kind=str), REACTION_TIME]),
    "Floor": Form([FLOOR]),
    "Stairs": Form(STAIR_SPEEDS),
    "Group": Form([GROUP]),
}
"""Those whose attributes are fields of AgentSpec that have no column."""

_REQUIRED_CHILDREN = {
    "pos": 'position; add <pos x="…" y="…"/>',
    "Policy": 'policy; add <Policy id="…"/>',
}
_CHILD_COLUMNS = {
    tag: dict(zip(GROUPS.get(field, [field]), form.required, strict=True))
    for tag, (field, form) in AGENT_CHILDREN.items()
}
_BLANK = DEFAULTS | {"id": -1}


class AgentsReader:
    def __init__(self, checker: Checker, policy_ids: Collection[int]) -> None:
        """`policy_ids` may still grow, since <Policies> may come after <Agents>."""
        self._checker, self._policy_ids = checker, policy_ids
        self._runs: list[Records] = []
        self._extras: dict[int | None, dict[str, Any]] = {}
        self._rows: list[tuple[Any, ...]] = []
        self._numbering = AgentNumbering()
        self._policy_uses: defaultdict[int, list[tuple[Path, int]]] = defaultdict(list)

    def table(self) -> AgentTable:
        rows = np.concatenate([*self._runs, AgentTable(self._rows).rows])
        return AgentTable(rows, self._extras)

    def read(self, element: Element) -> None:
        checker, missing = self._checker, dict(_REQUIRED_CHILDREN)
        row = DEFAULTS | checker.values(element, form_of(AgentSpec))
        extras: dict[str, Any] = {}
        for tag, child in checker.children(
            element, once=[*AGENT_CHILDREN, *RARE_CHILDREN], many=["Component"]
        ):
            if tag == "Component":
                extras["components"] = with_component(checker, child, extras.get("components", ()))
                continue
            if tag in RARE_CHILDREN:
                with checker.strictly():
                    extras |= checker.leaf(child, RARE_CHILDREN[tag])
                checker.made_from(child, f"{tag.lower()} {extras.get(tag.lower())}")
                continue
            values = checker.leaf(child, AGENT_CHILDREN[tag][1])
            for column, declared in _CHILD_COLUMNS[tag].items():
                row[column] = values.get(declared.name, row[column])
            if tag == "Policy" and values and row["policy"] not in self._policy_ids:
                self._policy_uses[row["policy"]].append((child.file, child.line))
            missing.pop(tag, None)
        for hint in missing.values():
            checker.error(element, f"<Agent> has no {hint}")
        with checker.about(element):
            row["id"] = self._numbering.claim(row["id"])
            self._rows.append(tuple(row.values()))
            if extras:
                self._extras[row["id"]] = extras
            if "journey" in extras and not math.isnan(row["goal_x"]):
                raise InputError("<Agent> has both a <goal> and a <Journey>; keep one")

    def take_run(self, run: etree._Element) -> bool:
        try:
            rows = _flawless_rows(run)
            if rows is None or not np.isin(rows["policy"], list(self._policy_ids)).all():
                return False
            rows["id"] = self._numbering.claim_all(rows["id"])
        except InputError:
            return False
        self._runs += AgentTable(self._rows).rows, rows
        self._rows = []
        return True

    def check_policies(self) -> None:
        for policy_id, uses in self._policy_uses.items():
            if policy_id not in self._policy_ids:
                message = no_such_policy(policy_id, self._policy_ids)
                for file, line in uses:
                    self._checker.error(Problem(file, line, message), message)


def with_component(
    checker: Checker, element: Element, earlier: tuple[Component, ...]
) -> tuple[Component, ...]:
    if (kind := checker.named_class(element, own_components())) is None:
        return earlier
    with checker.strictly():
        values = checker.leaf(element, _component_form(kind))
    if kind in map(type, earlier):
        checker.error(element, f"this is a second {kind.__name__}; keep one")
    return *earlier, kind(**{field: values[field] for field in kind.defaults if field in values})


@functools.cache
def _component_form(kind: Any) -> Form:
    return Form([NAME, *field_attributes(kind).values()])


def _flawless_rows(run: etree._Element) -> Records | None:
    """Every element and attribute must be accounted for, in its usual spelling."""
    rows = AgentTable([tuple(_BLANK.values())]).rows.repeat(len(run))

    def count(path: str) -> int:
        return int(run.xpath(f"count({path})"))

    def fill(column: str, declared: Attribute, path: str) -> int:
        texts = run.xpath(f"Agent/{path}", smart_strings=False)
        if len(texts) == len(rows):
            rows[column] = declared.parse_all(texts)
        elif texts:
            owners = set(run.xpath(f"Agent[{path}]"))
            rows[column][[agent in owners for agent in run]] = declared.parse_all(texts)
        return len(texts)

    elements = len(rows)
    attributes = sum(
        fill(name, each, f"@{each.xml}") for name, each in attributes_of(AgentSpec).items()
    )
    for tag, columns in _CHILD_COLUMNS.items():
        children = len(rows) if tag in _REQUIRED_CHILDREN else count(f"Agent/{tag}[1]")
        if children and any(
            fill(name, each, f"{tag}[1]/@{each.xml}") != children for name, each in columns.items()
        ):
            return None
        elements, attributes = elements + children, attributes + children * len(columns)
    is_whole = (elements, attributes) == (count("descendant::*"), count("descendant::*/@*"))
    return rows if elements and is_whole and not run.xpath("normalize-space()") else None
