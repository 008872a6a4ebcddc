"""What a study found: a row for each run, and the means over the seeds."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pyarrow
import pyarrow.csv
import pyarrow.parquet

from ecs_umans.errors import InputError
from ecs_umans.output_files import replacing
from ecs_umans.results.tables import Table
from ecs_umans.studies.designs import Variant
from ecs_umans.studies.folder import read_facts
from ecs_umans.studies.jobs import Outcome

TableFormat = Literal["csv", "parquet"]
_TABLES = ("runs", "summary")
_NOTES = ("warnings", "error")
_CONFIDENCE = 0.95


@dataclass(frozen=True)
class Study:
    parameters: Sequence[str]
    runs: Table
    """`variant`, the parameters, `seed`, the measurements, `warnings` and `error`."""
    summary: Table
    """`variant`, the parameters, `measurement`, `runs`, `mean`, `low` and `high`."""

    @classmethod
    def of(cls, variants: Sequence[Variant], runs: Sequence[tuple[int, int, Outcome]]) -> Self:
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
        return cls(list(variants[0]), _table(rows), _table(summary))

    @property
    def measurements(self) -> list[str]:
        return self.runs.columns[len(self.parameters) + 2 : -len(_NOTES)]

    @property
    def errors(self) -> list[str]:
        """One for each run that failed."""
        return [error for error in self.runs.arrow["error"].to_pylist() if error is not None]

    @property
    def caption(self) -> str:
        """What the summary's numbers are."""
        seeds = len(set(self.runs["seed"]))
        return f"means over {seeds} seeds, with 95% intervals" if seeds > 1 else "one run each"

    def facts(self, table_format: TableFormat) -> dict[str, Any]:
        """What study.json must say for the tables to be read back exactly."""
        schemas = {name: getattr(self, name).arrow.schema for name in _TABLES}
        columns = {name: {f.name: str(f.type) for f in schema} for name, schema in schemas.items()}
        return {"parameters": self.parameters, "table_format": table_format, "columns": columns}

    def write(self, folder: Path, table_format: TableFormat) -> None:
        writer = pyarrow.csv.write_csv if table_format == "csv" else pyarrow.parquet.write_table
        for name in _TABLES:
            with replacing(folder / f"{name}.{table_format}") as file:
                writer(getattr(self, name).arrow, file)


def load_study(folder: str | PathLike[str]) -> Study:
    """The tables that compare, sweep or calibrate wrote."""
    facts = read_facts(Path(folder))
    if not facts.get("complete"):
        raise InputError(f"the study in {folder} is unfinished; repeat its command to finish it")
    try:
        return Study(facts["parameters"], *(_read(Path(folder), name, facts) for name in _TABLES))
    except (OSError, ValueError, KeyError) as error:
        raise InputError(
            f"cannot read the study in {folder} ({error}); repeat its command"
        ) from None


def _read(folder: Path, name: str, facts: Mapping[str, Any]) -> Table:
    if facts["table_format"] == "parquet":
        return Table(pyarrow.parquet.ParquetFile(folder / f"{name}.parquet").read())
    types = pyarrow.csv.ConvertOptions(
        column_types=facts["columns"][name],
        null_values=[""],
        strings_can_be_null=True,
    )
    lines = pyarrow.csv.ParseOptions(newlines_in_values=True)
    return Table(pyarrow.csv.read_csv(folder / f"{name}.csv", None, lines, types))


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
