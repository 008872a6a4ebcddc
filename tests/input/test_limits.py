"""benchmarks/refusals.py measures how quickly the same input is refused."""

import pytest

from oversized import REFUSALS


@pytest.mark.parametrize("make", REFUSALS)
def test_input_past_a_limit_is_refused_with_the_limit(cli, tmp_path, make):
    status, _, errors = cli(*make(tmp_path))
    assert (status, REFUSALS[make] in " ".join(errors.split())) == (2, True), errors[-500:]
