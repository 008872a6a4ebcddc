"""The names that `Scenario`, `AgentSpec` and run.json have for navigation, sources and floors.

They are shorthands for three plug-ins, and this is the only part of the core that knows them.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ecs_umans.ecs.plugin import Plugin, plugin_class
from ecs_umans.errors import InputError, suggest

if TYPE_CHECKING:
    from ecs_umans.navigation.plugin import Navigation
    from ecs_umans.specs.source import Source


def from_shorthands(navigation: "Navigation | None", sources: Sequence["Source"]) -> list[Plugin]:
    if navigation is not None and not isinstance(navigation, plugin_class("Navigation")):
        raise InputError("navigation must be a Navigation(), and sources a list of Source")
    plugins: list[Plugin] = [navigation] if navigation else []
    if sources:
        sources_plugin: Any = plugin_class("Sources")
        plugins.append(sources_plugin(sources=sources))
    return plugins


def as_fields(plugins: Iterable[Any]) -> dict[str, Any]:
    """The reverse: the fields of a Scenario with just these plug-ins."""
    by_tag = {}
    for plugin in plugins:
        if not isinstance(plugin, Plugin):
            raise InputError(f"plugins must be instances of Plugin classes, and {plugin!r} is none")
        if plugin.xml_tag in by_tag:
            raise InputError(f"a scenario takes only one <{plugin.xml_tag}>; merge the two")
        by_tag[plugin.xml_tag] = plugin
    return {
        "navigation": by_tag.pop("Navigation", None),
        "sources": getattr(by_tag.pop("Sources", None), "sources", ()),
        "plugins": tuple(by_tag.values()),
    }


def building_among(plugins: Iterable[object]) -> Any:
    return next((each for each in plugins if getattr(each, "xml_tag", "") == "Building"), None)


def require_journey(name: str, navigation: "Navigation | None") -> None:
    """An agent or a source names it."""
    known = navigation.all_journeys if navigation else {}
    if name not in known:
        hint = suggest(name, known) if known else "define it in <Navigation>"
        raise InputError(f"there is no journey or place {name!r}; {hint}")


def has_more_to_come(facts: Mapping[str, Mapping[str, Any]]) -> bool:
    """Whether any source has yet to reach its count, or its end."""
    return bool(facts.get("Sources", {}).get("unfinished"))


def shorthand_facts(facts: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """Two of the plug-ins' facts also stand at the top of run.json."""
    return {
        "reached": facts.get("Navigation", {}).get("reached", {}),
        "backlog": facts.get("Sources", {}).get("backlog", {}),
    }
