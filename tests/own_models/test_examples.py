"""The manual's four models run, and each shows its effect."""

import re
import subprocess
import sys

import pytest

from support import ROOT

CLAIMS = {  # on the number that it prints without the model, and with it
    "flocking": (r"order (\S+)", lambda without, with_it: without < 0.5 < 0.9 < with_it),
    "emotion": (r"speed (\S+)", lambda without, with_it: with_it > 1.5 * without),
    "social_groups": (r"is (\S+) m", lambda without, with_it: with_it < 1 < 5 < without),
    "robot": (r"than (\S+) m", lambda without, with_it: with_it > without + 0.2),
}


@pytest.mark.parametrize(
    "file", sorted((ROOT / "examples/models").glob("*.py")), ids=lambda f: f.stem
)
def test_each_is_under_40_lines_and_does_what_it_says(file):
    assert len(file.read_text("utf-8").splitlines()) < 40
    said = subprocess.check_output([sys.executable, "-W", "error::UserWarning", file], text=True)
    pattern, holds = CLAIMS[file.stem]
    assert holds(*map(float, re.findall(pattern, said))), said
