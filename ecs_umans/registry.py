"""Classes that files and commands can name. Defining one is enough to make it known."""

from collections.abc import Mapping
from typing import Generic, TypeVar

from ecs_umans.blame import is_built_in
from ecs_umans.errors import InputError, suggest
from ecs_umans.plugins import load_installed_plugins

Base = TypeVar("Base")


class Registry(Generic[Base]):
    def __init__(self, noun: str) -> None:
        self._noun = noun
        self._by_lower_case: dict[str, type[Base]] = {}

    def add(self, kind: type[Base]) -> None:
        """A user's class replaces an earlier one of theirs, as it must in a notebook."""
        earlier = self._by_lower_case.get(kind.__name__.lower())
        if earlier and is_built_in(earlier):
            raise InputError(
                f"{earlier.__name__} is a built-in {self._noun}; give yours another name, such as "
                f"My{earlier.__name__}"
            )
        self._by_lower_case[kind.__name__.lower()] = kind

    def classes(self) -> dict[str, type[Base]]:
        load_installed_plugins()
        return dict(sorted((kind.__name__, kind) for kind in self._by_lower_case.values()))


def class_named(name: str, classes: Mapping[str, type[Base]]) -> type[Base]:
    for known, kind in classes.items():
        if known.lower() == name.strip().lower():
            return kind
    cure = f"{suggest(name, classes)} (one" if classes else "one"
    raise InputError(
        f"is not known; {cure} of your own needs --plugin FILE.py{')' * bool(classes)}"
    )
