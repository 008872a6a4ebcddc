"""The public names, signatures and flags stay as they were released."""

import re

import surface
from support import ROOT


def test_nothing_that_is_pinned_has_gone_or_changed():
    assert sorted(surface.pinned() - surface.offered()) == []


def test_all_that_is_public_is_pinned():
    assert sorted(surface.to_pin() - surface.pinned()) == [], "run: python tests/surface.py"


def test_the_manual_names_every_public_name_and_flag():
    text = "".join(page.read_text("utf-8") for page in (ROOT / "docs").rglob("*.md"))
    words = set(re.findall(r"\w+", text)) | set(re.findall(r"-[\w-]+", text))
    spellings = [[name] for _, name, _ in surface.exports()] + [
        action.option_strings
        for parser in surface.commands().values()
        for action in parser._actions
    ]
    assert [each for each in spellings if each and words.isdisjoint(each)] == []
