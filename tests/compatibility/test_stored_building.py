"""A building's result folder, in version 2 of that format, opens whole. It is never made anew."""

from pathlib import Path

import numpy as np

from ecs_umans import load_results, measure
from ecs_umans.processors import AreaDensityCounting

SAMPLE = Path(__file__).with_name("version-2") / "results"


def test_its_tables_name_the_floors():
    results = load_results(SAMPLE)
    assert results.run["format_version"] == 2
    for name in "positions.txt", "positions.csv", "positions.parquet":
        assert set(results[name]["floor"]) == {"ground", "west", "first"}
        assert (results[name]["z"].min(), results[name]["z"].max()) == (0, 3)
    assert list(results["roster"]["startFloor"]) == ["first", "ground"]
    assert list(results["roster"]["endFloor"]) == [None, "ground"]


def test_it_is_measured_by_floor():
    on_the_stair = AreaDensityCounting(area=(0, 0, 14, 6), floor="west")
    counts = measure(SAMPLE, [on_the_stair])["steps"]["areaDensityCounting"]
    assert counts.sum() == np.sum(load_results(SAMPLE)["positions"]["floor"] == "west")
