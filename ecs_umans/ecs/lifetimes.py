"""Some data is good for only a part of a step. Saying so lets the schedule catch a wrong order."""

from collections.abc import Callable
from typing import TypeVar

Kind = TypeVar("Kind", bound=type)

OF_ONE_STEP: set[type] = set()
LAST_READER: dict[type, str] = {}
SUMMED_FIELDS: dict[type, tuple[tuple[str, ...], str]] = {}
REMADE_FIELDS: dict[type, tuple[tuple[str, ...], str, str]] = {}


def lasts_one_step(resource: Kind) -> Kind:
    """For a resource that refers to rows, which may have moved by the next step."""
    OF_ONE_STEP.add(resource)
    return resource


def used_by(system: str) -> Callable[[Kind], Kind]:
    """For data that is made anew in each step, so that writing it after `system` is in vain."""

    def note(kind: Kind) -> Kind:
        LAST_READER[kind] = system
        return kind

    return note


def remade(*fields: str, between: tuple[str, str]) -> Callable[[Kind], Kind]:
    """The same field by field, for `--strict`: one system sets these, and a later one uses them."""

    def note(kind: Kind) -> Kind:
        REMADE_FIELDS[kind] = fields, *between
        return kind

    return note


def summed(*fields: str, until: str) -> Callable[[Kind], Kind]:
    """For fields that systems add to, in any order, until one uses them up."""

    def note(kind: Kind) -> Kind:
        SUMMED_FIELDS[kind] = fields, until
        return kind

    return note
