"""What a study found: a row for each run, and the means over the seeds."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow

from ecs_umans.results.tables import Table
from ecs_umans.studies.designs import Variant
from ecs_umans.studies.jobs import Outcome

_NOTES = ("warnings", "error")
_CONFIDENCE = 0.95


@dataclass(frozen=True)
class Study:
    """The runs of a comparison or a sweep, and their means."""

    parameters: Sequence[str]
    runs: Table
    """`variant`, the parameters, `seed`, the measurements, `warnings` and `error`."""
    summary: Table
    """`variant`, the parameters, `measurement`, `runs`, `mean`, `low` and `high`."""

    @property
    def measurements(self) -> list[str]:
        return self.runs.columns[len(self.parameters) + 2 : -len(_NOTES)]

    @property
    def errors(self) -> list[str]:
        """One for each run that failed."""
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
        for number, variant in enumerate(variants)
        for name in names or ["arrived"]
    ]
    return Study(list(variants[0]), _table(rows), _table(summary))


def seed_count(study: Study) -> int:
    return len(set(study.runs["seed"]))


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


def _table(rows: Sequence[Mapping[str, Any]]) -> Table:
    return Table(
        pyarrow.table({name: _column(name, [row[name] for row in rows]) for name in rows[0]})
    )


def _column(name: str, values: list[Any]) -> Any:
    kinds = {type(value) for value in values if value is not None}
    if name in _NOTES or not (kinds <= {int, float} or kinds == {bool}):
        return pyarrow.array([None if v is None else str(v) for v in values], pyarrow.string())
    return pyarrow.array(values, None if kinds else pyarrow.float64())
