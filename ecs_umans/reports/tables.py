"""From the records of all runs to the report's figures.

What a run that did not clear leaves open is never guessed. Its time counts as infinite, and a
figure that would depend on it is missing.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow

from ecs_umans.compiled.arrays import Doubles
from ecs_umans.reports.record import RunRecord
from ecs_umans.reports.site import Gateway, Site
from ecs_umans.results.tables import Table
from ecs_umans.studies.percentiles import percentile, upper_bound

Row = Mapping[str, Any]
Records = Mapping[int, RunRecord]
"""By their seeds, ascending."""
Failures = Mapping[int, str]

PEAK_SPAN = 10.0  # seconds

_TYPES = {"text": pyarrow.string(), "count": pyarrow.int64(), "flag": pyarrow.bool_()}
_LAST = "last_mean last_p95 last_max"
_FLOWS = f"people first {_LAST} flow peak_flow"


def table_of(columns: str, rows: Iterable[Row] | Mapping[str, Any]) -> Table:
    """`columns` are names, each with `:text`, `:count` or `:flag` unless it holds floats. `rows`
    may be whole columns too. A float that is not finite becomes a missing value."""
    kinds = dict(each.partition(":")[::2] for each in columns.split())
    if not isinstance(rows, Mapping):
        listed = list(rows)
        rows = {name: [row[name] for row in listed] for name in kinds}
    arrays = {}
    for name, kind in kinds.items():
        if kind:
            arrays[name] = pyarrow.array(rows[name], _TYPES[kind])
        else:
            values = np.array(rows[name], float).round(9)
            arrays[name] = pyarrow.array(values, mask=~np.isfinite(values))
    return Table(pyarrow.table(arrays))


def runs_table(records: Records, failures: Failures) -> Table:
    rows: dict[int, Row] = {
        seed: defaultdict(type(None), seed=seed, error=error) for seed, error in failures.items()
    }
    for seed, record in records.items():
        left = int(np.isfinite(record.people["left"]).sum())
        people = len(record.people["id"]) + record.absent
        rows[seed] = {
            "seed": seed,
            "people": people,
            "left": left,
            "remaining": people - left,
            "cleared": record.cleared,
            "stopped": record.end if record.cleared is None else None,
            "error": record.run.get("error"),
        }
    columns = "seed:count people:count left:count remaining:count cleared stopped error:text"
    return table_of(columns, (rows[seed] for seed in sorted(rows)))


def clearing_table(records: Records, failures: Failures) -> Table:
    times = [math.inf if each.cleared is None else each.cleared for each in records.values()]
    times += [math.inf] * len(failures)
    cleared = sum(map(math.isfinite, times))
    row = {
        "runs": len(times),
        "cleared": cleared,
        "min": min(times),
        "median": percentile(times, 50),
        "mean": np.mean(times),
        "sd": np.std(times, ddof=1) if 1 < cleared == len(times) else None,
        "p95": percentile(times, 95),
        "p95_bound": upper_bound(times, 95),
        "max": max(times),
    }
    return table_of("runs:count cleared:count min median mean sd p95 p95_bound max", [row])


def curve_table(records: Records, look_time: float) -> Table:
    """How many have left by each time."""
    times = times_until(max(each.end for each in records.values()), look_time)
    counts = [
        np.sort(each.people["left"]).searchsorted(times, "right") for each in records.values()
    ]
    spread = {name: getattr(np, name)(counts, axis=0) for name in ("min", "median", "max")}
    return table_of("time min:count median max:count", {"time": times, **spread})


def times_until(end: float, look_time: float) -> Doubles:
    return np.multiply(range(math.ceil(round(end / look_time, 9)) + 1), look_time).round(9)


def people_table(records: Records) -> Table:
    columns = "seed:count id:count source:text floor:text exit:text appeared left queued congested"
    parts = (
        table_of(columns, each.people | {"seed": np.full(len(each.people["id"]), seed)}).arrow
        for seed, each in records.items()
    )
    return Table(pyarrow.concat_tables(parts))


def exits_table(records: Records, failures: Failures) -> Table:
    names = sorted({name for each in records.values() for name in each.people["exit"] if name})
    rows = (
        {"exit": name}
        | _flows([np.sort(r.people["left"][r.people["exit"] == name]) for r in records.values()],
                 records, failures)
        for name in names
    )  # fmt: skip
    return table_of(f"exit:text {_FLOWS}", rows)


def origins_table(by: str, first: Sequence[str], records: Records, failures: Failures) -> Table:
    """By the `floor` or the `source` that people came from, with the names `first` in order."""
    found = sorted({name for each in records.values() for name in each.people[by]})
    rows = []
    for name in dict.fromkeys([*first, *found]):
        times = [each.people["left"][each.people[by] == name] for each in records.values()]
        awaited = [_awaited(record, by, name) for record in records.values()]
        is_open = [
            np.isnan(own).any() or more is not None
            for own, more in zip(times, awaited, strict=True)
        ]
        everyone = np.nan_to_num(np.concatenate(times), nan=np.inf)
        absent = sum(filter(None, awaited))
        is_known = len(everyone) and all(more is None for more in awaited)
        if len(everyone) or (by == "source" and any(is_open)):
            rows.append(
                {
                    by: name,
                    "people": (len(everyone) + absent) / len(times),
                    "remaining": (np.isinf(everyone).sum() + absent) / len(times),
                    "median": percentile(everyone, 50) if is_known else None,
                    **_last_ones(times, is_open, failures),
                }
            )
    return table_of(f"{by}:text people remaining median {_LAST}", rows)


def _awaited(record: RunRecord, by: str, name: str) -> int | None:
    """How many are known to be still to come from there; None if it is sure that nobody is."""
    sources = record.run.get("plugins", {}).get("Sources", {})
    unfinished = sources.get("unfinished")
    if by == "source" and unfinished and name in unfinished:
        return int(sources["to_come"][name])
    if by == "source" and name in sources.get("settings", ()):
        return None
    return 0 if record.absent or unfinished else None


def doors_table(site: Site, records: Records, failures: Failures) -> Table:
    """Every door, and each other opening that anyone passed."""
    used = {gateway for each in records.values() for gateway in each.passages}
    is_counted = all(each.has_every_step for each in records.values())
    gateways = [each.gateway for each in site.doorways] if is_counted else []
    shown = [each for each in gateways if each.kind == "door" or each in used]
    columns = f"kind:text name:text floor:text width {_FLOWS} specific_flow"
    return table_of(columns, _gateway_rows(shown, records, failures))


def stairs_table(site: Site, records: Records, failures: Failures) -> Table:
    """A row for each storey of each stair, in each direction in which it was taken."""
    heights = {each.name: each.elevation for each in site.surfaces}
    used = {gateway for each in records.values() for gateway in each.passages if gateway.to}
    ordered = sorted(used, key=lambda g: (g.name, -heights[g.floor], -heights[g.to], g))
    columns = f"kind:text name:text floor:text to:text width {_FLOWS} specific_flow"
    return table_of(columns, _gateway_rows(ordered, records, failures))


def services_table(records: Records, failures: Failures) -> Table:
    first = next(iter(records.values()))
    services = first.run.get("plugins", {}).get("Navigation", {}).get("services", {})
    gateways = [each for each in first.passages if each.kind == "service"]
    rows = (
        {**row, "servers": services[row["name"]]["servers"]}
        for row in _gateway_rows(gateways, records, failures)
    )
    return table_of(f"name:text floor:text servers:count {_FLOWS}", rows)


def _gateway_rows(gateways: Sequence[Gateway], records: Records, failed: Failures) -> Iterator[Row]:
    for gateway in gateways:
        times = [each.passages.get(gateway, np.empty(0)) for each in records.values()]
        flows = _flows(times, records, failed)
        specific = flows["flow"] / gateway.width if gateway.width else None
        yield gateway._asdict() | flows | {"specific_flow": specific}


def _flows(times: Sequence[Doubles], records: Records, failures: Failures) -> dict[str, Any]:
    """From the ascending times of each run. Whoever remained might still have come this way."""
    used = [each for each in times if len(each)]
    span = sum(each[-1] - each[0] for each in used)
    peaks = [
        (each.searchsorted(each + PEAK_SPAN - 1e-7) - np.arange(len(each))).max(initial=0)
        for each in times
    ]
    return {
        "people": np.mean([len(each) for each in times]),
        "first": np.mean([each[0] for each in used]) if used else None,
        **_last_ones(times, [each.cleared is None for each in records.values()], failures),
        "flow": sum(len(each) - 1 for each in used) / span if span else math.nan,
        "peak_flow": np.mean(peaks) / PEAK_SPAN,
    }


def _last_ones(times: Sequence[Doubles], is_open: Sequence[bool], failures: Failures) -> Row:
    """The time of the last one in each run that had any, summed up over the runs."""
    lasts = [
        math.inf if more else own.max()
        for own, more in zip(times, is_open, strict=True)
        if more or len(own)
    ] + [math.inf] * len(failures)
    figures = (np.mean(lasts), percentile(lasts, 95), max(lasts)) if lasts else (None,) * 3
    return dict(zip(_LAST.split(), figures, strict=True))


def are_cut_short(records: Records, failures: Failures) -> bool:
    """Then a wait, a queue or a time in congestion is only the least that it can be."""
    return bool(failures) or any(each.cleared is None for each in records.values())


def queue_tables(records: Records, failures: Failures, look_time: float) -> tuple[Table, Table]:
    """The queues, with the most time lost first, and the length of each over time."""
    by_gateway = defaultdict(list)
    for record in records.values():
        for gateway, queue in record.queues.items():
            by_gateway[gateway].append(queue)
    rows, series, runs = [], [], len(records)
    for gateway in sorted(
        by_gateway, key=lambda g: (-sum(q.waits.sum() for q in by_gateway[g]), g)
    ):
        queues = by_gateway[gateway]
        if not len(waits := np.concatenate([each.waits for each in queues])):
            continue
        rows.append(
            gateway._asdict()
            | {
                "people": len(waits) / runs,
                "longest_mean": sum(each.longest for each in queues) / runs,
                "longest_max": max(each.longest for each in queues),
                "wait_mean": waits.mean(),
                "wait_p95": percentile(waits, 95),
                "wait_max": waits.max(),
                "is_cut_short": are_cut_short(records, failures),
            }
        )
        series.append(_lengths_of(gateway, [each.lengths for each in queues], runs, look_time))
    names = "kind:text name:text floor:text to:text"
    figures = "people longest_mean longest_max:count wait_mean wait_p95 wait_max is_cut_short:flag"
    columns = f"{names} time mean max:count"
    lengths = [table_of(columns, each).arrow for each in series] or [table_of(columns, []).arrow]
    return table_of(f"{names} {figures}", rows), Table(pyarrow.concat_tables(lengths))


def _lengths_of(gateway: Gateway, each_run: Sequence[Any], runs: int, look_time: float) -> Row:
    """Only at the looks at which some run had a queue."""
    size = max(map(len, each_run))
    lengths = np.array([np.pad(each, (0, size - len(each))) for each in each_run])
    looks = np.flatnonzero(lengths.any(axis=0))
    return {name: [value] * len(looks) for name, value in gateway._asdict().items()} | {
        "time": looks * look_time,
        "mean": lengths.sum(axis=0)[looks] / runs,
        "max": lengths.max(axis=0)[looks],
    }
