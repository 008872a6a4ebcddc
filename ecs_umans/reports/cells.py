"""Density on a grid of cells, in any number of layers and without bounds.

A cell's density is that of its *window*, the square of 2 × 2 m around it. Only the floor that is
in one piece with the cell counts, and only the people on that piece. So a corridor's density is
not thinned by its walls, and a jam does not show in the room next door.
"""

import numpy as np
import shapely

from ecs_umans.compiled.arrays import Doubles, Integers, Mask, record_type
from ecs_umans.geometry.space import widened
from ecs_umans.reports.ledger import Ledger, index_in
from ecs_umans.reports.site import Site

CELL, WINDOW = 0.4, 2.0  # metres

# A key holds a column and a row of the grid. Layers lie side by side, as on the sheet.
_COLUMN, _MIDDLE_ROW, _COLUMNS_PER_LAYER = 2**32, 2**31, 12_500
_STEPS = np.array([(i, j) for i in range(-2, 3) for j in range(-2, 3)])
_TO_WINDOW = _STEPS @ (_COLUMN, 1)
_IS_ADJACENT = abs(_STEPS).max(axis=1) <= 1
_OWN = len(_STEPS) // 2

_WINDOW = record_type(area=np.float64, reaches=(np.bool_, len(_STEPS)), is_floor=np.bool_)
_LEAST_AREA = 0.5  # m²; whoever stands on less has a foot beyond it
_SEAL = 1e-3  # metres by which walls are thickened, to close the slit in a plan's outer wall
_TILE = 8.0  # metres


def keys_of(positions: Doubles, layers: Integers) -> Integers:
    columns, rows = np.floor(positions / CELL).astype(np.int64).T
    keys: Integers = (columns + layers * _COLUMNS_PER_LAYER) * _COLUMN + rows + _MIDDLE_ROW
    return keys


def cells_of(keys: Integers, site: Site) -> tuple[Doubles, Integers]:
    """The centre of each in the plan, and its layer."""
    columns, rows = np.divmod(keys, _COLUMN)
    layers = np.rint((columns - site.layers.middle / CELL) / _COLUMNS_PER_LAYER).astype(np.int64)
    layers *= bool(site.layers)
    indices = np.column_stack([columns - layers * _COLUMNS_PER_LAYER, rows - _MIDDLE_ROW])
    return (indices + 0.5) * CELL, layers


class Windows:
    """Each is worked out when someone first comes near, so empty ground costs nothing."""

    def __init__(self, site: Site) -> None:
        self._site, self._known = site, Ledger(_WINDOW)
        self._solids: dict[int, shapely.Geometry] = {}
        self._tiles: dict[tuple[int, int, int], shapely.Geometry] = {}

    def densities(self, keys: Integers, occupied: Integers, counts: Doubles) -> Doubles:
        """Around the cells `keys`, if the ascending cells `occupied` hold `counts` people."""
        windows = self._of(keys)
        people = np.append(counts, 0)[index_in(occupied, keys[:, None] + _TO_WINDOW)]
        densities: Doubles = (people * windows["reaches"]).sum(axis=1) / windows["area"]
        return densities

    def around(self, keys: Integers) -> Integers:
        """These cells, and those next to them on the same piece of floor."""
        is_near = self._of(keys)["reaches"] & _IS_ADJACENT
        return np.unique((keys[:, None] + _TO_WINDOW)[is_near])

    def are_floor(self, keys: Integers) -> Mask:
        """Whether each centre can be walked on."""
        is_floor: Mask = self._of(keys)["is_floor"]
        return is_floor

    def _of(self, keys: Integers) -> np.ndarray:
        if len(new := self._known.admit(keys)):
            centres, layers = cells_of(new, self._site)
            tiles = np.column_stack([layers, centres // _TILE]).astype(np.int64)
            distinct, members = np.unique(tiles, axis=0, return_inverse=True)
            places = self._known.keys.searchsorted(new)
            for number, tile in enumerate(distinct.tolist()):
                own = members.ravel() == number
                self._known.rows[places[own]] = _windows_on(self._floor_of(*tile), centres[own])
        return self._known.rows[self._known.keys.searchsorted(keys)]

    def _floor_of(self, layer: int, column: int, row: int) -> shapely.Geometry:
        """One tile of it, so that no window has to be cut from the whole plan."""
        if (key := (layer, column, row)) not in self._tiles:
            corners = column * _TILE, row * _TILE, (column + 1) * _TILE, (row + 1) * _TILE
            box = shapely.box(*widened(corners, WINDOW, WINDOW))
            outline = self._site.surfaces[layer].outline
            floor = box & shapely.Polygon(outline) if outline else box - self._solid_of(layer)
            shapely.prepare(floor)
            self._tiles[key] = floor
        return self._tiles[key]

    def _solid_of(self, layer: int) -> shapely.Geometry:
        if layer not in self._solids:
            space = self._site.space.of_layer(layer)
            corners = np.concatenate([[(0.0, 0.0)], *space.obstacles])
            margin = WINDOW + max(space.torus)
            bounds = widened((*corners.min(axis=0), *corners.max(axis=0)), margin, margin)
            walls = space.solid_within(bounds).buffer(_SEAL, join_style="mitre")
            shafts = map(shapely.Polygon, self._site.shafts_on(layer))
            self._solids[layer] = shapely.union_all([walls, *shafts])
        return self._solids[layer]


def _windows_on(floor: shapely.Geometry, centres: Doubles) -> np.ndarray:
    windows = np.zeros(len(centres), _WINDOW)
    windows["area"], windows["reaches"] = WINDOW**2, True
    windows["is_floor"] = shapely.intersects_xy(floor, centres)
    boxes = shapely.box(*(centres - WINDOW / 2).T, *(centres + WINDOW / 2).T)
    (cut,) = np.nonzero(~shapely.covers(floor, boxes))
    shapes = shapely.intersection(boxes[cut], floor)
    windows["area"][cut] = shapely.area(shapes)
    is_split = shapely.get_num_geometries(shapes) > 1
    for index, shape in zip(cut[is_split], shapes[is_split], strict=True):
        pieces, spots = shapely.get_parts(shape), shapely.points(centres[index] + CELL * _STEPS)
        nearest = shapely.distance(pieces[:, None], spots).argmin(axis=0)
        windows["reaches"][index] = nearest == nearest[_OWN]
        windows["area"][index] = pieces[nearest[_OWN]].area
    windows["area"] = windows["area"].clip(min=_LEAST_AREA)
    return windows
