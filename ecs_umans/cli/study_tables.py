"""A study's summary, for the terminal."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from ecs_umans.cli.terminal import as_text, out, say, show_table
from ecs_umans.studies import Study
from ecs_umans.studies.percentiles import FEWEST_FOR_P95
from ecs_umans.studies.study import (
    PERCENTILES,
    caption_of,
    headline_measurements,
    if_cleared,
    seed_count,
)
from ecs_umans.systems.scores import UNITS

_COLUMN_WIDTH, _NAME_WIDTH = 24, 24
_MOST_VARIANTS, _MOST_MEASUREMENTS = 40, 3
_SPREAD_TITLE = "Percentiles over the seeds: 5th / 50th / 95th"


def show_comparison(study: Study, scenario_name: str) -> None:
    """A column for each policy, in as many blocks as the terminal's width takes."""
    variants, title = _by_variant(study), f"{scenario_name}: {caption_of(study)}"
    seeds = seed_count(study)
    at_once = (
        max(1, (out.width - _NAME_WIDTH) // _COLUMN_WIDTH) if out.is_terminal else len(variants)
    )
    measured = [name for name in study.measurements if name != "cleared"] + if_cleared(study)
    varied = _varied(measured, variants)
    for start in range(0, len(variants), at_once):
        block = variants[start : start + at_once]
        rows = [[_label(name), *(_cell(each[name], seeds) for each in block)] for name in measured]
        names = [each["arrived"].get("policy", scenario_name) for each in block]
        show_table(" " if start else title, rows, ["", *names])
        if varied:
            rows = [[f"{name} spread", *(_spread(each[name]) for each in block)] for name in varied]
            show_table(_SPREAD_TITLE, rows, ["", *names])
    _warn_of_seeds(study, variants)


def show_sweep(study: Study, scenario_name: str, wanted: Sequence[str]) -> None:
    if not study.parameters and not wanted:  # one variant, so there is room for every measurement
        show_comparison(study, scenario_name)
        return
    variants, known = _by_variant(study), study.measurements
    seeds = seed_count(study)
    usual = headline_measurements(study, _MOST_MEASUREMENTS)
    names = [name for name in wanted if name in known] or usual
    shown = variants[:_MOST_VARIANTS] if out.is_terminal else variants
    labelled = [([as_text(each["arrived"][p]) for p in study.parameters], each) for each in shown]
    rows = [[*values, *(_cell(each[n], seeds) for n in names)] for values, each in labelled]
    show_table(
        f"{scenario_name}: {caption_of(study)}", rows, [*study.parameters, *map(_label, names)]
    )
    if varied := _varied(names, variants):
        rows = [[*values, *(_spread(each[n]) for n in varied)] for values, each in labelled]
        show_table(_SPREAD_TITLE, rows, [*study.parameters, *map(_label, varied)])
    if len(shown) < len(variants):
        say(f"The summary's file has the other {len(variants) - len(shown):,}.")
    _warn_of_seeds(study, variants)


def _by_variant(study: Study) -> list[dict[str, Any]]:
    found: defaultdict[int, dict[str, Any]] = defaultdict(dict)
    for row in study.summary.arrow.to_pylist():
        found[row["variant"]][row["measurement"]] = row
    return list(found.values())


def _label(name: str) -> str:
    return f"{name} ({UNITS[name]})" if UNITS.get(name) else name


def _cell(row: Mapping[str, Any], seeds: int) -> str:
    """A mean over only some of the runs says so, since the others are seldom typical."""
    return _estimate(row) + (f" ({row['runs']} of {seeds})" if 0 < row["runs"] < seeds else "")


def _estimate(row: Mapping[str, Any]) -> str:
    """With the digits that the interval supports."""
    if row["mean"] is None:
        return "NA"
    if row["high"] is None or not (margin := row["high"] - row["mean"]):
        return f"{row['mean']:,.0f}" if abs(row["mean"]) >= 1000 else f"{row['mean']:.4g}"
    decimals = min(max(0, 1 - math.floor(math.log10(margin))), 4)
    return f"{row['mean']:.{decimals}f} ± {margin:.{decimals}f}"


def _varied(names: Sequence[str], variants: Sequence[Mapping[str, Any]]) -> list[str]:
    """The measurements that differ from seed to seed. The time to compute always does."""
    return [
        name
        for name in names
        if name != "compute_time"
        and any(each[name]["p5"] != each[name]["p95"] for each in variants)
    ]


def _spread(row: Mapping[str, Any]) -> str:
    values = (row[name] for name in PERCENTILES)
    return " / ".join(
        "NA" if each is None else f"{each:,.0f}" if abs(each) >= 1000 else f"{each:.4g}"
        for each in values
    )


def _warn_of_seeds(study: Study, variants: Sequence[Mapping[str, Any]]) -> None:
    def is_fixed(variant: Mapping[str, Any]) -> bool:
        rows = [row for name, row in variant.items() if name != "compute_time" and row["runs"] > 1]
        return bool(rows) and all(row["low"] == row["high"] for row in rows)

    if seed_count(study) < FEWEST_FOR_P95 and _varied(study.measurements, variants):
        say(
            f"With fewer than {FEWEST_FOR_P95} seeds, the 5th and 95th percentiles are only the "
            "least and the greatest value, and the true ones may well lie further out."
        )
    if fixed := list(filter(is_fixed, variants)):
        who = (
            f" of {', '.join(each['arrived']['policy'] for each in fixed)}"
            if study.parameters == ["policy"]
            else f" in {len(fixed)} of the {len(variants)} variants" * bool(study.parameters)
        )
        say(
            f"Every seed gave the same run{who}, as nothing in it is random. To vary the starting "
            "positions, add --system Jitter.",
            "yellow",
        )
