import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from ecs_umans import InputError, Simulation, ToricWorld
from ecs_umans.processors import AreaSpeed
from ecs_umans.views import plot
from ecs_umans.views.terminal_map import TerminalMap

from support import box, coasting, cruiser, scene, walker


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two people circle a 10 m world, at 1 and 0.5 m/s."""
    pair = cruiser((-4.95, 0.25), (1, 0)), cruiser((0.025, 2.25), (-0.5, 0))
    scenario = coasting(*pair, world=ToricWorld(width=10, height=10), end_time=20)
    folder = tmp_path_factory.mktemp("run")
    Simulation(
        replace(scenario, name=r"$\frac{$"),
        output=folder,
        processors=[AreaSpeed(area=(-5, 0, 5, 1))],
    ).run()
    return folder


def test_no_trajectory_jumps_across_the_seam(folder):
    lines = plot(folder).axes[0].collections[1].get_segments()
    assert sum(map(len, lines)) == 400
    assert max(abs(np.diff(line, axis=0)).max(initial=0) for line in lines) < 0.11


def test_the_density_adds_up_to_the_people(folder):
    densities = plot(folder, "density").axes[0].collections[1].get_array()
    assert densities.sum() * 0.5**2 == pytest.approx(2)
    assert densities.max() == pytest.approx(1 / (10 * 0.5))


def test_series_and_diagram_show_the_measurements(folder):
    (axes,) = plot(folder, "series", start_time=5, end_time=6).axes
    assert axes.get_ylabel() == "areaSpeed\n(m/s)"
    np.testing.assert_allclose(axes.lines[0].get_xydata()[[0, -1]], [[5, 1], [6, 1]])
    assert plot(folder, "series", columns=["meanSpeed"]).axes[0].lines[0].get_ydata()[
        :-1
    ] == pytest.approx(0.75)
    points = plot(folder, "diagram", area=(-1, 0, 1, 1)).axes[0].collections[0].get_offsets()
    np.testing.assert_allclose(np.unique(points.round(4), axis=0), [[0.5, 1]])


@pytest.mark.parametrize(
    ("kind", "suffix"),
    [("trajectories", "png"), ("density", "svg"), ("diagram", "png"), ("animation", "gif")],
)
def test_the_command_writes_a_file(cli, folder, tmp_path, kind, suffix):
    file = tmp_path / f"a.{suffix}"
    assert cli("plot", folder, kind, "--until", 2, "-o", file)[::2] == (
        0,
        "",
    )
    if suffix == "svg":
        assert "density (1/m²)" in file.read_text("utf-8")
    else:
        with Image.open(file) as image:
            assert image.n_frames == (20 if suffix == "gif" else 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "densty"}, "did you mean 'density'"),
        ({"output": "a.txt"}, "ends in .png"),
        ({"start_time": 99}, "it ends at 20 s"),
        ({"kind": "series", "columns": ["speed"]}, "did you mean"),
        ({"kind": "diagram", "area": (3, 3, 4, 4)}, "nobody was in the area"),
        ({"cell": 1}, "for a density plot"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*nobody was ever")
def test_bad_requests(folder, options, message):
    with pytest.raises(InputError, match=message):
        plot(folder, **options)


def test_a_notebook_picture_has_the_agents_colour():
    with Simulation(scene(walker((0, 0), colour=(255, 0, 255)))) as sim:
        pixels = np.asarray(Image.open(io.BytesIO(sim._repr_png_())).convert("RGB"))
    assert (pixels == (255, 0, 255)).all(axis=2).sum() > 1000


def test_the_terminal_map_puts_north_up_and_east_right():
    agents = walker((-9, -9), colour=(255, 0, 0)), walker((9, 9), colour=(0, 0, 255))
    with Simulation(scene(*agents, obstacles=[box(-1, -1, 1, 1)])) as sim:
        picture, _ = TerminalMap(sim).render(40, 20)
    places = {span.style: divmod(span.start, 41) for span in picture.spans}
    assert places["#0000ff"] == pytest.approx((1, 38), abs=1)
    assert places["#ff0000"] == pytest.approx((18, 1), abs=1)
    assert picture.plain.splitlines()[10].strip()
