"""Show the shipped scenarios and policies, and the classes that files can name."""

import argparse
import inspect
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ecs_umans.cli.options import add_plugin_option
from ecs_umans.cli.terminal import Status, say, show_table
from ecs_umans.declarations.attributes import attributes_of

Row = tuple[str, str]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("topic", nargs="?", choices=list(_TOPICS), help="only this (default: all)")
    add_plugin_option(parser)


def execute(options: argparse.Namespace) -> Status:
    for place, topic in enumerate([options.topic] if options.topic else _TOPICS):
        title, rows = _TOPICS[topic]
        if place:
            say("")
        show_table(title, rows())
    return Status.DONE


def _scenarios() -> Iterator[Row]:
    from ecs_umans.scenario import shipped_scenarios

    return _files(shipped_scenarios())


def _policies() -> Iterator[Row]:
    from ecs_umans.scenario import shipped_policies

    return _files(shipped_policies())


def _cost_functions() -> Iterator[Row]:
    from ecs_umans.costs import CostFunction, cost_functions

    return _classes(cost_functions(), CostFunction)


def _processors() -> Iterator[Row]:
    from ecs_umans.processors import OutputProcessor, output_processors

    return _classes(output_processors(), OutputProcessor)


def _systems() -> Iterator[Row]:
    from ecs_umans.systems import optional_systems

    return _classes(optional_systems(), None)


def _blocks() -> Iterator[Row]:
    from ecs_umans.ecs.plugin import plugin_class, plugin_tags

    for tag in plugin_tags():
        yield from _elements(plugin_class(tag), depth=0)


def _elements(kind: Any, depth: int) -> Iterator[Row]:
    from ecs_umans.ecs.spec import Spec, child_lists

    for name, text in _classes({f"<{kind.xml_tag}>": kind}, None):
        yield "  " * depth + name, text
    for inner in child_lists(kind):
        if issubclass(inner.kind, Spec):
            yield from _elements(inner.kind, depth + 1)
        else:
            yield "  " * (depth + 1) + f"<{inner.tag}>", "One of your own, by its name."


def _classes(classes: Mapping[str, Any], base: Any) -> Iterator[Row]:
    if base:
        yield "(all)", "Each takes these."
        yield from _attributes(base)
    for name, kind in classes.items():
        yield name, " ".join(inspect.cleandoc(kind.__doc__ or "").partition("\n\n")[0].split())
        yield from _attributes(kind, inherited_from=base)


def _files(shipped: Mapping[str, Path]) -> Iterator[Row]:
    from ecs_umans.scenario.catalogue import description_of

    return ((name, description_of(file)) for name, file in shipped.items())


def _attributes(kind: Any, inherited_from: Any = None) -> Iterator[Row]:
    common = attributes_of(inherited_from).values() if inherited_from else ()
    for declared in attributes_of(kind).values():
        if declared not in common:
            default = f" = {declared.format(declared.default)}" if declared.has_value else ""
            unit = f" [{declared.unit}]" if declared.unit else ""
            need = " (required)" if declared.required else ""
            choices = f": {', '.join(declared.choices)}" if declared.choices else ""
            yield f"  {declared.xml}{default}", declared.meaning + choices + unit + need


_TOPICS = {
    "scenarios": ("Scenarios (ecs-umans run NAME)", _scenarios),
    "policies": ("Policies (--policy NAME)", _policies),
    "costs": ('Cost functions (<costfunction name="NAME"/>)', _cost_functions),
    "systems": ('Optional systems (--system NAME, or <System name="NAME"/>)', _systems),
    "blocks": ("Plug-ins' blocks (inside <Simulation>)", _blocks),
    "processors": (
        'Output processors (--processor NAME, or <Processor name="NAME"/>)',
        _processors,
    ),
}
