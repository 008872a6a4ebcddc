"""Wherever a scenario takes a number, what is not one is an error with its file and line."""

import re
from pathlib import Path

import pytest
from lxml import etree

from ecs_umans import (
    AgentSpec,
    FileError,
    PlanarWorld,
    PolicySpec,
    Scenario,
    ToricWorld,
    load_policies,
    load_scenario,
    shipped_policies,
)
from ecs_umans.costs import cost_functions
from ecs_umans.declarations.attributes import attributes_of
from ecs_umans.navigation import Door, Go, Place, Source
from ecs_umans.processors import OutputFile, output_processors
from ecs_umans.systems import optional_systems

from support import each_policy

EVERYTHING = Path(__file__).with_name("everything.xml")
BAD = ["nan", "NaN", "inf", "-inf", "Infinity", "1e999", "", " ", "2m", "2 m/s"]
NUMBER = re.compile(r"-?\d[\d.]*")
NAMES = {"id", "name", "to", "journey", "processors", "measurementAreaId", "measurementLineId"}


@pytest.fixture
def unnoticed(tmp_path):
    """Those of `texts` that, as the attribute's value, get no error at the element's line."""

    def unnoticed(element, name, texts, load=load_scenario):
        file, good, missed = tmp_path / "bad.xml", dict(element.attrib), []
        for text in texts:
            element.set(name, text)
            file.write_bytes(etree.tostring(element.getroottree()))
            written = etree.parse(file).xpath(element.getroottree().getpath(element))[0]
            try:
                load(file)
                problems = []
            except FileError as error:
                problems = error.problems
            here = [p for p in problems if (p.file, p.line) == (file, written.sourceline)]
            if not any(name in each.message or "floor plan" in each.message for each in here):
                missed.append(f"<{element.tag} {name}={text!r}>")
        element.attrib.clear()
        element.attrib.update(good)
        return missed

    return unnoticed


def numbers_of(kind):
    return [each.xml for each in attributes_of(kind).values() if each.kind in (float, int)]


def test_each_number_that_is_written(unnoticed):
    """Also those within an area, a list of times, a distribution or WKT."""
    missed, count = [], 0
    for element in etree.parse(EVERYTHING).iter(etree.Element):
        for name, good in element.items():
            if name in NAMES and element.tag not in ("Agent", "Policy"):
                continue
            for number in NUMBER.finditer(good):
                is_alone = number[0] == good
                bad = BAD if is_alone else filter(str.strip, BAD)
                texts = [good[: number.start()] + text + good[number.end() :] for text in bad]
                missed += unnoticed(element, name, texts)
                count += 1
    assert (missed, count > 100) == ([], True)


@pytest.mark.parametrize(
    ("path", "kind", "chosen"),
    [
        (".", Scenario, {}),
        ("World", PlanarWorld, {}),
        ("World", ToricWorld, {"type": "Toric"}),
        ("Agents/Agent", AgentSpec, {}),
        ("Policies/Policy", PolicySpec, {}),
        ("Navigation/Place", Place, {}),
        ("Navigation/Door", Door, {}),
        ("Navigation/Journey/Go", Go, {}),
        ("Sources/Source", Source, {}),
        ("Outputs/OutputFile", OutputFile, {}),
        *(
            (path, kind, {"name": name})
            for path, kinds in [
                ("Policies/Policy/costfunction", cost_functions()),
                ("Systems/System", optional_systems()),
                ("Outputs/Processor", output_processors()),
            ]
            for name, kind in kinds.items()
            if kind.__module__.startswith("ecs_umans.")
        ),
    ],
    ids=lambda each: getattr(each, "__name__", ""),
)
def test_each_number_that_is_declared(unnoticed, path, kind, chosen):
    element = etree.parse(EVERYTHING).getroot().find(path)
    element.attrib.update(chosen)
    assert [each for name in numbers_of(kind) for each in unnoticed(element, name, BAD)] == []


@each_policy
def test_each_number_of_a_shipped_policy(unnoticed, policy):
    elements = etree.parse(shipped_policies()[policy]).iter("Policy", "costfunction")
    numbers = [(e, name) for e in elements for name, text in e.items() if NUMBER.fullmatch(text)]
    missed = [each for number in numbers for each in unnoticed(*number, BAD, load_policies)]
    assert (missed, bool(numbers)) == ([], True)
