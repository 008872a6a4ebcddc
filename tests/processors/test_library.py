"""Each measurement against a closed form or brute force."""

import itertools
import json
import math
from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from ecs_umans import InfiniteWorld, ToricWorld, measure
from ecs_umans import processors as p
from ecs_umans.geometry.voronoi import VoronoiCells
from ecs_umans.processors import Area, Line

from support import box, coasting, cruiser, measured, random_crowd, walker

GATE = Line([(0, -5), (0, 5)])
TORUS = ToricWorld(width=8, height=6)
# They cross x = 0 at 1.05, 2.5 and 3.95 s, and leave at 3, 4 and 4 s.
TRIO = coasting(
    cruiser((-1.05, 0), (1, 0), seconds=3),
    cruiser((3, 1), (-1.5, 0), seconds=3.5, start_time=0.5),
    cruiser((-0.025, 2), (0.5, 0), seconds=0.1, start_time=3.9),
    end_time=5,
)


def standing(*points, **settings):
    return coasting(*(walker(point) for point in points), end_time=0.1, **settings)


def test_times_and_crossings_include_the_first_and_the_last_move():
    results = measured(
        TRIO,
        p.PedestrianStartTime(),
        p.PedestrianEndTime(),
        p.PedestrianEvacuationTime(),
        p.PedestrianLineCross(line=GATE),
        p.EvacuationTime(),
        p.Flow(),
        p.Flow(id="late", start_time=2),
    )
    people = results["pedestrians"]
    assert people["startTime"] == pytest.approx([0, 0.5, 3.9])
    assert people["endTime"] == pytest.approx([3, 4, 4])
    assert people["evacuationTime"] == pytest.approx([3, 3.5, 0.1])
    assert people["crossTime"] == pytest.approx([1.05, 2.5, 3.95])
    assert list(results.summary.values()) == pytest.approx([3.5, 2 / 2.9, 1 / 1.45])


def test_those_who_remain():
    results = measured(
        replace(TRIO, agents=TRIO.agents[:2], end_time=3.2),
        p.PedestrianEndTime(),
        p.EvacuationTime(),
        p.Flow(line=Line([(0, -1), (0, 0.5)])),
    )
    assert results["pedestrians"]["endTime"].tolist() == [3, math.inf]
    assert results.summary == {"evacuationTime": -1, "flow": None}


@pytest.mark.filterwarnings("ignore:the scenario has no agents")
def test_nobody_came():
    results = measured(
        standing(),
        p.EvacuationTime(),
        p.Flow(line=(0, 0, 0, 1)),
        p.MaxOverlap(),
        p.NumberOverlaps(),
    )
    assert list(results.summary.values()) == [0, -1, 0, 0]


@pytest.mark.parametrize(("which", "times"), [("last", [3, 2.5]), ("first", [3, 0.5])])
def test_a_pause_on_the_line_and_walking_to_and_fro(tmp_path, which, times):
    tracks = {1: [-1, 0, 0, 0, 1], 2: [-1, 1, -1, 1, 2], 3: [-1, -1, -1, -1, 0]}
    rows = [f"{who} {frame} {x} 0" for who, xs in tracks.items() for frame, x in enumerate(xs)]
    (tmp_path / "r.txt").write_text("\n".join(rows))
    crossings = p.PedestrianLineCross(p1=(0, -1), p2="0, 1", crossing=which)
    results = measure(tmp_path / "r.txt", [crossings, p.Flow()], unit="m", frame_rate=1)
    assert results["pedestrians"]["crossTime"].tolist() == times
    assert results.summary["flow"] == pytest.approx(1 / (times[0] - times[1]))


def test_footsteps_and_trajectories_tell_the_same_moves():
    results = measured(TRIO, p.FootStep(), p.PedestrianTrajectory())
    steps = results["events"].to_pandas()
    assert list(steps) == ["pedestrianId", "simTime", "endTime", "startX", "startY", "endX", "endY"]
    assert steps.simTime.is_monotonic_increasing
    assert steps.iloc[-1].tolist() == pytest.approx([2, 3.9, 4, -0.025, 2, 0.025, 2])
    for (_, own), text in zip(
        steps.groupby("pedestrianId"), results["pedestrians"]["trajectory"], strict=True
    ):
        moves = [
            [m["startTime"], m["endTime"], *m["start"].values(), *m["end"].values()]
            for m in json.loads(text)
        ]
        assert moves == own.iloc[:, 1:].to_numpy().tolist()


def test_targets():
    agents = walker((0, 0), (9, 0)), walker((0, 5)), walker((0, 9), (9, 0)), walker((0, 20), (0, 0))
    results = measured(coasting(*agents, end_time=0.2), p.PedestrianTargetId())
    assert results["positions"]["targetId"].tolist() == [1, -1, 1, 3] * 2


def test_time_and_path_in_a_concave_area():
    notched = Area([(0, -1), (3, -1), (3, 2), (2, 2), (2, 0.5), (1, 0.5), (1, 2), (0, 2)])
    agents = cruiser((-0.55, 1), (1.25, 0)), walker((0.5, 0)), cruiser((0, 9), (1, 0))
    people = measured(
        coasting(*agents, end_time=4),
        p.PedestrianWaitingTime(area=notched),
        p.FundamentalDiagramB(area=notched),
    )["pedestrians"]
    assert people["pedestrianId"].tolist() == [0, 1]
    assert people["waitingTimeStart"] == pytest.approx([2 / 1.25, 4])
    assert people["velocity"] == pytest.approx([1.25, 0])
    assert people["density"] == pytest.approx(np.array([2, 1 + 16 / 40]) / 7.5)


def test_method_a():
    rows = (
        measured(TRIO, p.FundamentalDiagramA(window=2, line=GATE))["steps"]
        .to_pandas()
        .set_index("timeStep")
    )
    assert rows.index[0] == 20
    np.testing.assert_allclose(rows.loc[20], [1, 2, np.nan, 1, np.nan])
    np.testing.assert_allclose(rows.loc[30], [2, 2, 1 / 1.45, 1.25, 1 / 1.45 / 12.5])
    np.testing.assert_allclose(rows.loc[40], [3, 2, 1 / 1.45, 1, 1 / 1.45 / 10])


@pytest.mark.filterwarnings("ignore:.*nobody was ever")
def test_an_empty_area():
    far = {"area": Area.rectangle(5, 5, 6, 6)}
    kinds = [
        p.AreaSpeed(**far),
        p.FundamentalDiagramC(**far),
        p.FundamentalDiagramE(**far, box=(-9, -9, 9, 9)),
    ]
    (row,) = measured(standing((0, 0)), *kinds)["steps"].to_pandas().to_numpy()
    np.testing.assert_equal(row, [1, np.nan, 0, 0, np.nan, 0])


@given(
    st.integers(0, 999), st.sampled_from([InfiniteWorld(), TORUS, ToricWorld(width=1.3, height=3)])
)
def test_overlaps_and_local_densities_equal_brute_force(seed, world):
    crowd = sorted(
        (
            replace(a, goal=None, velocity=(0, 0), remove_at_goal=False)
            for a in random_crowd(seed, 25, 5)
        ),
        key=lambda a: a.id,
    )
    gaussian = p.PedestrianDensityGaussian()
    results = measured(
        coasting(*crowd, world=world, end_time=0.2),
        p.PedestrianOverlap(),
        p.NumberOverlaps(),
        p.MaxOverlap(),
        p.PedestrianDensityCounting(radius=1.5),
        gaussian,
    )

    points, radii = np.array([a.position for a in crowd]), np.array([a.radius for a in crowd])
    laps = range(-9, 10) if world.torus.width else [0]
    shifts = np.array(list(itertools.product(laps, laps))) * world.torus
    distances = np.linalg.norm(points[:, None, None] - points[:, None] - shifts, axis=3)
    depths = np.triu(radii[:, None] + radii - distances.min(axis=2), 1)
    assert results["pairs"]["overlaps"] == pytest.approx(np.tile(depths[depths > 0], 2))
    assert list(results.summary.values()) == pytest.approx([2 * (depths > 0).sum(), depths.max()])
    table = results["positions"]
    assert table["countingDensity"][:25] == pytest.approx(
        (distances < 1.5).sum(axis=(1, 2)) / (np.pi * 2.25)
    )
    bells = np.exp(-(distances**2) / 0.98).sum(axis=2) / (0.98 * np.pi)
    assert table["gaussian10Density"][:25] == pytest.approx(
        bells @ (4 * radii**2) * math.sqrt(3) / 2
    )


@pytest.mark.parametrize("gap", [0.05, 0.5, 1.3])
def test_a_wall_adds_its_share_of_the_gaussian(gap):
    scenario = standing((12.8 - gap, 0), obstacles=[box(12.8, -50, 50, 50)])
    with_wall, without = (
        measured(scenario, p.PedestrianDensityGaussian(obstacle_density=flag))["positions"][
            "gaussian10Density"
        ]
        for flag in (True, False)
    )
    assert with_wall - without == pytest.approx(math.erfc(gap / 0.7 / math.sqrt(2)) / 2, abs=1e-3)


def test_pedestrian_flow():
    table = measured(coasting(cruiser((0, 0), (1.5, 0)), end_time=0.1), p.PedestrianFlow())[
        "positions"
    ]
    assert table["flow"] == pytest.approx([1.5 / math.pi])


@pytest.mark.parametrize("area", [(-1, -1, 1, 1), (3, 2, 5, 4)], ids=["middle", "corner"])
def test_a_lattice_in_a_toric_world_measures_the_same_everywhere_and_always(area):
    lattice = [cruiser((x - 3.47, y - 2.53), (1.25, 0)) for x in range(8) for y in range(6)]
    results = measured(
        coasting(*lattice, world=TORUS, end_time=20),
        p.PedestrianVelocity(back_steps=50, id="slow"),  # further than half way round
        p.PedestrianVelocity(id="v"),
        p.AreaDensityCountingNormed(area=area),
        p.AreaDensityVoronoi(area=area),
        p.AreaSpeed(area=area, velocity_id="v"),
        p.FundamentalDiagramD(area=area, velocity_id="v"),
        p.PedestrianWaitingTime(area=area),
        p.Flow(line=(area[0] + 1, -3, area[0] + 1, 3)),
    )
    np.testing.assert_allclose(
        results["steps"].to_pandas().iloc[:, 1:], [[1, 1, 1.25, 1.25, 1]] * 200
    )
    np.testing.assert_allclose(results["positions"]["velocity-PIDslow"][49 * 48 :], 1.25)
    assert results["pedestrians"]["waitingTimeStart"].sum() == pytest.approx(4 * 20)
    assert results.summary["flow"] == pytest.approx(149 / (24 * 0.8))  # 25 ranks of 6


def test_a_thin_wall_cuts_a_cell_and_coincident_people_share_one():
    wall = [(1, -9), (1, 9), (1, 9)]
    density = p.AreaDensityVoronoi(area=(-1, -1, 0.5, 1), box=(-2, -2, 4, 2))
    steps = measured(standing((0, 0), (0, 0), (30, 0), obstacles=[wall]), density)["steps"]
    assert steps["areaVoronoiDensity"] == pytest.approx([2 / 12], rel=1e-5)


@given(st.integers(0, 9999), st.integers(2, 40), st.booleans())
def test_cells_equal_shapelys_among_random_walls(seed, count, on_lattice):
    rng = np.random.default_rng(seed)
    snap = np.round if on_lattice else np.asarray
    walls = shapely.union_all(
        shapely.make_valid(shapely.polygons(snap(rng.uniform(-6, 6, (3, 3, 2)))))
    )
    walkable = shapely.box(-5, -5, 5, 5).difference(walls)
    sites = np.unique(snap(rng.uniform(-4.4, 4.4, (count + 3, 2))) + 0.5, axis=0)
    area = Area([(-2, -2), (3, -2), (0, 0), (1, 3)])
    sizes, sizes_in_area = VoronoiCells(walkable, area).of(sites)

    cells = shapely.voronoi_polygons(shapely.multipoints(sites), extend_to=walkable, ordered=True)
    for index, (site, cell) in enumerate(zip(shapely.points(sites), cells.geoms, strict=True)):
        if walkable.contains(site) and walkable.boundary.distance(site) > 1e-9:
            piece = min(
                shapely.get_parts(cell.buffer(-1e-9).intersection(walkable)), key=site.distance
            )
            assert sizes_in_area[index] == pytest.approx(
                piece.intersection(area.polygon).area, abs=1e-6
            )
            assert (
                sizes[index] == pytest.approx(piece.area)
                or sizes[index] == sizes_in_area[index] == 0
            )


@pytest.mark.parametrize(
    ("assertion", "holds"),
    [
        (p.TestEvacuationTime(minimum=3.5, maximum=3.5), True),
        (p.TestEvacuationTime(maximum=3.4), False),
        (p.TestPedestrianEvacuationTime(minimum=0.1, maximum=3.5), True),
        (p.TestPedestrianEvacuationTime(minimum=0.2), False),
        (p.TestPedestrianEvacuationTime(maximum=5), False),  # the run is not long enough to tell
        (p.TestPedestrianWaitingTime(area=(-1, -1, 1, 1.5), minimum=1.3, maximum=2), True),
        (p.TestPedestrianWaitingTime(area=(-1, -1, 1, 1.5), maximum=1.9), False),
        (p.TestNumberOverlaps(), True),
    ],
)
@pytest.mark.parametrize("expected", ["SUCCESS", "FAIL"])
def test_assertions(assertion, holds, expected):
    results = measured(TRIO, replace(assertion, expected_result=expected))
    assert list(results.summary.values()) == [holds]
    assert bool(results.failures) == (holds != (expected == "SUCCESS"))
