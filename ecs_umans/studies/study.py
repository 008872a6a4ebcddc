"""What a study found: a row for each run, and the means and percentiles over the seeds."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow

from ecs_umans.processors.library.times import EvacuationTime
from ecs_umans.results.tables import Table
from ecs_umans.studies.designs import Variant
from ecs_umans.studies.jobs import Outcome
from ecs_umans.studies.percentiles import percentile
from ecs_umans.systems.scores import UNITS

_NOTES = ("warnings", "error")
_USUAL = ("arrived", "travel_time", "overlaps", "effort")
_CONFIDENCE = 0.95
PERCENTILES = {"p5": 5, "p50": 50, "p95": 95}


@dataclass(frozen=True)
class Study:
    """A study holds the measurements of many runs, with their means and percentiles over the seeds.

    `sweep`, `compare` and `load_study` return one.

    Example:
        >>> from ecs_umans import load_scenario, with_settings
        >>> from ecs_umans.studies import sweep
        >>> short = with_settings(load_scenario("circle"), {"end_time": 1})
        >>> study = sweep(short, seeds=3, jobs=1)
        >>> len(study.runs), study.measurements[:3], study.errors
        (3, ['agents', 'arrived', 'travel_time'], [])
    """

    parameters: Sequence[str]
    """The paths that were varied."""
    runs: Table
    """A row for each run: `variant`, the parameters, `seed`, the measurements, `warnings` and
    `error`."""
    summary: Table
    """A row for each variant and measurement: `variant`, the parameters, `measurement`, the `runs`
    that gave it, their `mean`, `low` and `high` of its 95% interval, and the percentiles `p5`,
    `p50` and `p95`. A study that an earlier release stored lacks the last three."""

    @property
    def measurements(self) -> list[str]:
        """The names of the columns of `runs` that hold measurements."""
        return self.runs.columns[len(self.parameters) + 2 : -len(_NOTES)]

    @property
    def errors(self) -> list[str]:
        """The error message of each run that failed."""
        return [error for error in self.runs.arrow["error"].to_pylist() if error is not None]


def study_of(variants: Sequence[Variant], runs: Sequence[tuple[int, int, Outcome]]) -> Study:
    """Each run with the number of its variant, and its seed."""
    names = list(dict.fromkeys(name for *_, outcome in runs for name in outcome.values))
    rows = [
        {"variant": number, **variants[number], "seed": seed}
        | {name: outcome.values.get(name) for name in names}
        | {"warnings": "; ".join(outcome.warnings) or None, "error": outcome.error}
        for number, seed, outcome in runs
    ]
    by_variant: list[list[Outcome]] = [[] for _ in variants]
    for number, _, outcome in runs:
        by_variant[number].append(outcome)
    summary = [
        {"variant": number, **variant, "measurement": name}
        | _estimate([each.values.get(name) for each in by_variant[number]])
        | _percentiles(name, by_variant[number])
        for number, variant in enumerate(variants)
        for name in names or ["arrived"]
    ]
    return Study(list(variants[0]), _table(rows), _table(summary))


def seed_count(study: Study) -> int:
    return len(set(study.runs["seed"]))


def if_cleared(study: Study) -> list[str]:
    """`cleared`, as a list to add to the measurements on show, unless no run was."""
    is_known = "cleared" in study.measurements
    return ["cleared"] if is_known and np.isfinite(study.runs["cleared"]).any() else []


def headline_measurements(study: Study, most: int) -> list[str]:
    """For a table or picture with room for `most`, and `cleared`. The user's own come first."""
    own = [name for name in study.measurements if name not in UNITS]
    usual = [name for name in _USUAL if name in study.measurements]
    return [*own, *usual][:most] + if_cleared(study)


def caption_of(study: Study) -> str:
    """What the summary's numbers are."""
    seeds = seed_count(study)
    return f"means over {seeds} seeds, with 95% intervals" if seeds > 1 else "one run each"


def _estimate(values: Sequence[Any]) -> dict[str, Any]:
    """The mean, with Student's interval. One run has none."""
    from scipy.special import stdtrit

    numbers = np.array(
        [v for v in values if isinstance(v, float | int) and math.isfinite(v)], float
    )
    count, mean, low, high = len(numbers), None, None, None
    if count:
        mean = float(numbers.mean() if np.ptp(numbers) else numbers[0])
    if mean is not None and count > 1:
        error = math.sqrt(np.sum((numbers - mean) ** 2) / (count - 1) / count)
        margin = float(stdtrit(count - 1, (1 + _CONFIDENCE) / 2)) * error
        low, high = mean - margin, mean + margin
    return {"runs": count, "mean": mean, "low": low, "high": high}


def _percentiles(name: str, outcomes: Sequence[Outcome]) -> dict[str, float | None]:
    """They need every run's rank. One that someone never left is the slowest; of any other without
    a value, nothing is known."""
    values: list[Any] = [outcome.values.get(name, math.nan) for outcome in outcomes]
    if name.partition("-")[0] in ("cleared", *EvacuationTime.columns):
        values = [math.inf if value is None else value for value in values]
    if not all(isinstance(value, float | int) and not math.isnan(value) for value in values):
        return dict.fromkeys(PERCENTILES)
    found = {key: percentile(np.array(values, float), each) for key, each in PERCENTILES.items()}
    return {key: value if math.isfinite(value) else None for key, value in found.items()}


def _table(rows: Sequence[Mapping[str, Any]]) -> Table:
    return Table(
        pyarrow.table({name: _column(name, [row[name] for row in rows]) for name in rows[0]})
    )


def _column(name: str, values: list[Any]) -> Any:
    kinds = {type(value) for value in values if value is not None}
    if name in _NOTES or not (kinds <= {int, float} or kinds == {bool}):
        return pyarrow.array([None if v is None else str(v) for v in values], pyarrow.string())
    return pyarrow.array(values, None if kinds else pyarrow.float64())
