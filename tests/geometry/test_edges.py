import numpy as np
import pytest
import shapely
from hypothesis import assume, given
from hypothesis import strategies as st

from ecs_umans.geometry.collisions import two_sided_edge_rate
from ecs_umans.geometry.edge_tree import NO_CLEARING, build_tree, edges_near
from ecs_umans.geometry.edges import edges_of, seen_from

coordinates = st.integers(-500, 500).map(lambda hundredths: hundredths / 100)
points = st.tuples(coordinates, coordinates)
polygons = st.lists(points, min_size=3, max_size=6)


@given(polygons, st.integers(0, 5))
def test_winding_and_starting_point_do_not_matter(polygon, start):
    turned = polygon[start:] + polygon[:start]
    assert edges_of([turned[::-1]]).tolist() == edges_of([polygon]).tolist()


def test_a_polygon_with_no_area_has_two_sides_and_no_empty_edges():
    edges = edges_of([[(0, 0), (2, 0), (2, 0), (2, 0)]])
    assert edges.tolist() == [(0, 0, 1, 0, 2, True), (2, 0, -1, 0, 2, True)]


@given(st.lists(polygons, max_size=12), points, points, st.floats(0, 4))
def test_the_tree_finds_what_shapely_finds(obstacles, earlier, point, radius):
    tree = build_tree(edges_of(obstacles))
    found = np.empty(len(tree.edges), np.uint32)
    _, clearing = edges_near(tree, *earlier, radius, NO_CLEARING, found)
    found = set(found[: edges_near(tree, *point, radius, clearing, found)[0]])
    for index, (x, y, along_x, along_y, size, _) in enumerate(tree.edges.tolist()):
        line = shapely.LineString([(x, y), (x + size * along_x, y + size * along_y)])
        distance = line.distance(shapely.Point(point))
        assert (index in found) == (distance <= radius) or distance == pytest.approx(radius)


@given(points, points, points)
def test_a_collision_is_the_first_touch(start, end, velocity):
    line, radius = shapely.LineString([start, end]), 0.777
    assume(start != end and line.distance(shapely.Point(0, 0)) > radius)
    edge = seen_from(edges_of([[start, end, end]])[0], 0.0, 0.0)
    with np.errstate(invalid="ignore"):
        rate = two_sided_edge_rate(edge, radius, *velocity)
    path = shapely.LineString([(0, 0), np.divide(velocity, rate or 1e-4)])
    if rate:
        assert line.distance(shapely.Point(path.coords[1])) == pytest.approx(radius)
    assert line.distance(path) > radius - 1e-6
