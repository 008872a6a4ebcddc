"""The vector instructions do what their numpy definitions say, on each kind of processor."""

import os
import platform
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecs_umans.compiled import lanes as v
from ecs_umans.compiled.jit import kernel


@kernel
def select(values, limit, selected):
    mask = v.mask_of(v.lanes(values, 1) <= limit)
    v.pack(v.roots(v.lanes(values, 1) * 4.0), mask, selected, 2)
    return mask, v.lane_count(mask), v.largest_lane(v.lanes(values, 1))


@given(st.integers(0, 10**6), st.floats(0, 1, width=32))
def test_selecting_equals_boolean_indexing(seed, limit):
    values, selected = np.random.default_rng(seed).random(20, np.float32), np.zeros(20, np.float32)
    mask, count, largest = select(values, limit, selected)
    wanted = values[1:17] <= limit
    assert [bool(mask >> lane & 1) for lane in range(16)] == wanted.tolist()
    assert selected[: 2 + count].tolist() == [0, 0, *np.sqrt(4 * values[1:17][wanted])]
    assert largest == values[1:17].max()


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it names an x86 processor")
def test_a_processor_without_wide_vectors(tmp_path):
    plain = {"NUMBA_CPU_NAME": "x86-64", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [
        sys.executable,
        "-m",
        "pytest",
        f"{__file__}::test_selecting_equals_boolean_indexing",
    ]
    assert subprocess.run(command, env=os.environ | plain).returncode == 0
