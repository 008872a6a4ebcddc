"""The figures behind the maps: each cell's density and time in congestion, and their sums."""

from collections.abc import Iterator

import numpy as np
import shapely

from ecs_umans.compiled.arrays import Doubles, Integers, record_type
from ecs_umans.reports.cells import CELL, cells_of
from ecs_umans.reports.crowding import THOUSANDTHS
from ecs_umans.reports.ledger import Ledger
from ecs_umans.reports.levels import BANDS, LETTERS, levels_of
from ecs_umans.reports.site import Site
from ecs_umans.reports.tables import Records, Row, table_of
from ecs_umans.results.tables import Table
from ecs_umans.studies.percentiles import percentile

_SUMS = record_type(peak=np.int64, highest=np.int64, congested_looks=np.int64)
_BESIDE_A_QUEUE = 0.7  # metres from its line
_WALKWAY, _STAIR, _QUEUE = map(list(BANDS).index, ("walkway", "stair", "queue"))


class MapSums:
    """The cells of each run are added as it comes in, so many seeds take no more room than one."""

    def __init__(self) -> None:
        self.cells, self.runs = Ledger(_SUMS), 0

    def add(self, cells: Ledger) -> None:
        places, sums = self.cells.places_of(cells.keys), self.cells.rows
        sums["highest"][places] = np.maximum(sums["highest"][places], cells.rows["peak"])
        for name in "peak", "congested_looks":
            sums[name][places] += cells.rows[name]
        self.runs += 1


def cells_table(site: Site, sums: MapSums, look_time: float) -> Table:
    centres, layers = cells_of(sums.cells.keys, site)
    rows, runs, bands = sums.cells.rows, max(sums.runs, 1), _bands_of(site, centres, layers)
    densities = rows["peak"] / (THOUSANDTHS * runs)
    floors = [site.floor_of(layer) for layer in range(len(site.surfaces))]
    return table_of(
        "floor:text surface:text x y bands:text level:text density density_max congested",
        {
            "floor": np.array(floors, object)[layers],
            "surface": np.array([each.name for each in site.surfaces], object)[layers],
            "x": centres[:, 0],
            "y": centres[:, 1],
            "bands": np.array(list(BANDS), object)[bands],
            "level": np.array(list(LETTERS), object)[levels_of(densities, bands)],
            "density": densities,
            "density_max": rows["highest"] / THOUSANDTHS,
            "congested": rows["congested_looks"] * look_time / runs,
        },
    )


def _bands_of(site: Site, centres: Doubles, layers: Integers) -> Integers:
    """The queue's milder bands hold only where people are meant to wait, and not for any jam."""
    bands = np.array([_STAIR if each.is_flight else _WALKWAY for each in site.surfaces])[layers]
    for place in site.waiting_places:
        (own,) = np.nonzero(layers == site.layer_of(place))
        ground = shapely.Polygon(place["points"])
        if place["queue"]:
            ground |= shapely.LineString(place["queue"]).buffer(_BESIDE_A_QUEUE)
        bands[own[shapely.intersects_xy(ground, centres[own])]] = _QUEUE
    return bands


def levels_table(site: Site, cells: Table, is_cut_short: bool) -> Table:
    """The square metres at each level, of the ground that anyone came near."""
    counts = cells.arrow.group_by(["floor", "bands", "level"]).aggregate([([], "count_all")])
    areas = {tuple(row.values())[:3]: row["count_all"] * CELL**2 for row in counts.to_pylist()}
    rows = (
        {"floor": floor, "bands": bands, "is_cut_short": is_cut_short}
        | {letter: areas.get((floor, bands, letter), 0.0) for letter in LETTERS}
        for floor in (site.surfaces[layer].name for layer in reversed(site.floors))
        for bands in BANDS
        if any((floor, bands, letter) in areas for letter in LETTERS)
    )
    return table_of(f"floor:text bands:text {' '.join(LETTERS)} is_cut_short:flag", rows)


def congestion_table(site: Site, records: Records, is_cut_short: bool) -> Table:
    rows = ({**row, "is_cut_short": is_cut_short} for row in _congestion_rows(site, records))
    columns = "floor:text on_floor on_stairs people time_mean time_p95 time_max is_cut_short:flag"
    return table_of(columns, rows)


def _congestion_rows(site: Site, records: Records) -> Iterator[Row]:
    """Two figures are of what happens on a floor, and the rest of those who start on it."""
    by_layer = [r.congested_times for r in records.values() if r.congested_times is not None]
    if not by_layer:
        return
    seconds = np.mean(by_layer, axis=0)
    owners = np.array([each.floor for each in site.surfaces])
    for layer in reversed(site.floors):
        names = [each.name for each in site.surfaces if each.floor == layer]
        times = np.concatenate(
            [r.people["congested"][np.isin(r.people["floor"], names)] for r in records.values()]
        )
        yield {
            "floor": site.surfaces[layer].name,
            "on_floor": seconds[layer],
            "on_stairs": seconds[owners == layer].sum() - seconds[layer],
            "people": np.count_nonzero(times) / len(records),
            "time_mean": times.mean() if len(times) else None,
            "time_p95": percentile(times, 95) if len(times) else None,
            "time_max": times.max() if len(times) else None,
        }
