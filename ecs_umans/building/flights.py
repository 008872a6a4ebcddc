"""From a stair or an escalator to its layers: a flight for each storey, or two and a landing."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely

from ecs_umans.errors import InputError, suggest
from ecs_umans.geometry.layers import HIP_ROOM, WIDEST_PLAN, Surface
from ecs_umans.geometry.shapes import Area, Line
from ecs_umans.geometry.vectors import Vector
from ecs_umans.specs.building import Escalator, Flights, Floor, Stair

SHORTEST_RUN, NARROWEST = 0.5, 0.5  # metres
_STEEPEST = math.radians(60)
_FLUSH = 0.03  # metres by which a flight may miss its landing

Outline = tuple[Vector, ...]


def surfaces_of(spec: Flights, floors: Sequence[Floor], first: int) -> list[Surface]:
    """`first` is the number of the first layer that is still free."""
    storeys = list(itertools.pairwise(_served(spec, floors)))
    landing = spec.landing if isinstance(spec, Stair) else None
    beside = HIP_ROOM if isinstance(spec, Escalator) else 0.0
    ends = _lengthened(spec.bottom, beside), _lengthened(spec.top, beside)
    if landing:
        below, above = (_meeting(landing, line, spec) for line in (spec.bottom, spec.top))
        outlines = [_outline(ends[0], below, spec), _outline(above, ends[1], spec)]
    else:
        outlines = [_outline(*ends, spec)]
    surfaces: list[Surface] = []
    for storey, (lower, upper) in enumerate(storeys, 1):
        low, high = floors[lower].elevation, floors[upper].elevation
        name = f"{spec.id}.{storey}" if len(storeys) > 1 else spec.id
        whole = Surface(name, low, "stair", lower, spec.id, outlines[0], high - low, lower, upper)
        if isinstance(spec, Escalator):
            speed = spec.speed if spec.direction == "up" else -spec.speed
            whole = replace(whole, kind="escalator", belt_speed=speed)
        if landing:
            surfaces += _split(whole, landing, outlines[1], first + len(surfaces) + 1)
        else:
            surfaces.append(whole)
    for flight in (each for each in surfaces if each.is_flight):
        if (slope := math.atan2(flight.rise, math.hypot(*flight.run))) > _STEEPEST:
            raise InputError(
                f"{_label(spec)} rises {flight.rise:.3g} m in {math.hypot(*flight.run):.3g} m, at "
                f"{math.degrees(slope):.0f}°; check its lines, and the elevations, in metres"
            )
    return surfaces


def _served(spec: Flights, floors: Sequence[Floor]) -> list[int]:
    """The numbers of its floors, from the lowest up."""
    numbers = {floor.id: number for number, floor in enumerate(floors)}
    listed = spec.floors if isinstance(spec, Stair) else (spec.lower, spec.upper)
    for name in spec.lower, spec.upper, *listed:
        if name not in numbers:
            raise InputError(
                f"{_label(spec)}: there is no floor {name!r}; {suggest(name, numbers)}"
            )
    low, high = (floors[numbers[name]].elevation for name in (spec.lower, spec.upper))
    if low >= high:
        raise InputError(
            f"{_label(spec)} must go from a lower floor to a higher one, whichever way people "
            f"take it, but {spec.lower} is at {low:g} m and {spec.upper} at {high:g} m"
        )
    between = {floor.id for floor in floors if low < floor.elevation < high}
    if strays := set(listed) - between - {spec.lower, spec.upper}:
        raise InputError(f"{_label(spec)} cannot serve {min(strays)}, which is beyond its ends")
    served = {numbers[name] for name in (spec.lower, spec.upper, *(listed or between))}
    ordered = sorted(served, key=lambda number: (floors[number].elevation, number))
    for one, other in itertools.pairwise(floors[number] for number in ordered):
        if one.elevation == other.elevation:
            raise InputError(
                f"{_label(spec)} passes {one.id} and {other.id} at one height; list those that it "
                'serves, as floors="…"'
            )
    return ordered


def _lengthened(line: Line, by: float) -> Outline:
    start, end = np.array(line.points)
    more = (end - start) * by / line.length
    return Line([start - more, end + more]).points


def _outline(bottom: Outline, top: Outline, spec: Flights) -> Outline:
    """Counter-clockwise, whichever way round each line was drawn."""
    if min(math.dist(*bottom), math.dist(*top)) < NARROWEST:
        raise InputError(f"{_label(spec)} is under {NARROWEST:g} m wide; check its lines")
    for corners in (one + other for one in (bottom, bottom[::-1]) for other in (top, top[::-1])):
        shape = shapely.Polygon(corners)
        is_convex = shape.is_valid and shape.area > 0.999 * shape.convex_hull.area
        is_long = shapely.LineString(bottom).distance(shapely.LineString(top)) >= SHORTEST_RUN
        if is_convex and is_long and shape.exterior.is_ccw:
            return corners
    raise InputError(
        f"the two ends of a flight of {_label(spec)} must face each other, at least "
        f"{SHORTEST_RUN:g} m apart; a stair that turns needs a landing"
    )


def _meeting(landing: Area, line: Line, spec: Flights) -> Outline:
    """Where a flight that runs square from the line meets the landing."""
    start, end = np.array(line.points)
    across = (end - start)[::-1] * (1, -1) / line.length
    for way in across, -across:
        middle = (start + end) / 2
        ray = shapely.LineString([middle, middle + WIDEST_PLAN * way])
        if ray.intersects(landing.polygon):
            offset = way * shapely.Point(middle).distance(ray & landing.polygon)
            met = shapely.LineString([start + offset, end + offset])
            if landing.polygon.exterior.buffer(_FLUSH).covers(met):
                return tuple(met.coords)
    raise InputError(
        f"a flight of {_label(spec)} that runs square from {line} does not meet a side of the "
        "landing with its whole width; move or widen the landing"
    )


def _split(whole: Surface, landing: Area, second: Outline, number: int) -> list[Surface]:
    """Both flights get the same slope. `number` is the landing's layer."""
    one, other = math.hypot(*whole.run), math.hypot(*replace(whole, outline=second).run)
    rise, name = whole.rise * one / (one + other), whole.name
    halfway = whole.elevation + rise
    return [
        replace(whole, name=f"{name}.lower", rise=rise, upper=number),
        Surface(f"{name}.landing", halfway, "landing", whole.floor, whole.part_of, landing.points),
        replace(
            whole,
            name=f"{name}.upper",
            elevation=halfway,
            outline=second,
            rise=whole.rise - rise,
            lower=number,
        ),
    ]


def _label(spec: Flights) -> str:
    return f"{spec.xml_tag.lower()} {spec.id}"
