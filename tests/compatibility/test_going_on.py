"""Checkpoints of earlier releases go on as they did then."""

import pytest

import pinned


@pytest.mark.parametrize("moment", pinned.MOMENTS)
def test_a_checkpoint_goes_on_to_write_the_same_tables(moment, tmp_path):
    seen = pinned.outcome(pinned.SAMPLES / f"version-1/amid/{moment}.zip", tmp_path)
    assert pinned.differences(seen, moment)[:5] == []
