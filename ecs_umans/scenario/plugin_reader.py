"""From any plug-in's block to its `Plugin`, by the declarations of its classes alone."""

import re
from typing import Any

from ecs_umans.declarations.attributes import Attribute, attributes_of
from ecs_umans.ecs import Component
from ecs_umans.ecs.plugin import Plugin, plugin_class
from ecs_umans.ecs.spec import Spec, child_lists
from ecs_umans.scenario.agents_reader import with_component
from ecs_umans.scenario.checking import Checker, form_of, text_of
from ecs_umans.scenario.elements import Element
from ecs_umans.scenario.includes import FILE, Files
from ecs_umans.user_code.error_context import as_input_error

_THOUSANDS = re.compile(r"\s*[1-9]\d{0,2}\.000\s*")


def read_plugin(checker: Checker, files: Files, tag: str, element: Element) -> Plugin | None:
    """None if the block has an error."""
    with checker.strictly():
        found = [
            _read_spec(checker, plugin_class(tag), block, FILE)
            for block in files.block(element, tag)
        ]
    return found[0] if found else None


def _read_spec(checker: Checker, kind: Any, element: Element, *extra: Attribute) -> Any:
    errors_before = len(checker.errors)
    values = checker.values(element, form_of(kind, *extra))
    _refuse_thousands(checker, kind, element)
    lists = {each.tag: each for each in child_lists(kind)}
    inner: dict[str, Any] = {each.name: [] for each in lists.values()}
    for tag, child in checker.children(element, many=lists):
        name, child_kind, _ = lists[tag]
        if child_kind is Component:
            inner[name] = with_component(checker, child, tuple(inner[name]))
        else:
            inner[name].append(_read_spec(checker, child_kind, child))
    if len(checker.errors) == errors_before:
        with checker.about(element), as_input_error(kind.__name__):
            return checker.made_from(element, kind(**values, **inner))
    return None


def _refuse_thousands(checker: Checker, kind: type[Spec], element: Element) -> None:
    """In much of the world, a count of 1.000 is a thousand. A policy's id is no count."""
    for declared in attributes_of(kind).values():
        text = text_of(element, declared.xml.lower()) or ""
        if declared.kind is int and declared.name != "policy" and _THOUSANDS.fullmatch(text):
            checker.error(
                element, f"{declared.xml}={text!r} is ambiguous; write it without a point"
            )
