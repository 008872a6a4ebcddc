"""The obstacles, rasterised and blurred with a Gaussian."""

import functools
import math

import numpy as np
import shapely

from ecs_umans.compiled.arrays import Doubles
from ecs_umans.geometry.space import Space

_CUT_OFF = 4  # standard deviations
_TILE = 128  # cells along a side
_TILES_KEPT = 1024


class BlurredWalls:
    """Only the tiles that somebody stands in are rasterised, so the scene may be of any size."""

    def __init__(self, space: Space, sigma: float, cells_per_metre: float) -> None:
        self.space = space
        self._sigma, self._cell = sigma, 1 / cells_per_metre
        self._margin = math.ceil(_CUT_OFF * sigma * cells_per_metre)
        self._raster = functools.lru_cache(_TILES_KEPT)(self._rasterise)

    def at(self, positions: Doubles) -> Doubles:
        """The share of the Gaussian around each position that falls on an obstacle."""
        shares = np.zeros(len(positions))
        if not self.space.obstacles and not self.space.floor_is_walled:
            return shares
        tiles = np.floor(positions / (_TILE * self._cell))
        distinct, tile_of = np.unique(tiles[:, 0] + 1j * tiles[:, 1], return_inverse=True)
        for index, tile in enumerate(distinct.tolist()):
            xs, ys, solid = self._raster(tile.real, tile.imag)
            if solid.any():
                x, y = positions[tile_of == index].T
                # A Gaussian is the product of one along x and one along y.
                along_x, along_y = self._weights(xs, x), self._weights(ys, y)
                shares[tile_of == index] = np.einsum(
                    "ny,ny->n", np.einsum("nx,xy->ny", along_x, solid), along_y
                )
        return shares

    def _weights(self, centres: Doubles, coordinates: Doubles) -> Doubles:
        bell: Doubles = np.exp(-(((centres - coordinates[:, None]) / self._sigma) ** 2) / 2)
        return bell * (self._cell / (self._sigma * math.sqrt(2 * math.pi)))

    def _rasterise(self, column: float, row: float) -> tuple[Doubles, Doubles, Doubles]:
        cells = np.arange(-self._margin, _TILE + self._margin) + 0.5
        xs, ys = (column * _TILE + cells) * self._cell, (row * _TILE + cells) * self._cell
        bounds = xs[0] - self._cell, ys[0] - self._cell, xs[-1] + self._cell, ys[-1] + self._cell
        solid = self.space.solid_within(bounds)
        return xs, ys, shapely.contains_xy(solid, xs[:, None], ys)
