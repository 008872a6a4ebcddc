"""What a run keeps for its pictures, and how they show it."""

import base64
import json
import sys
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image, ImageSequence

from ecs_umans import Clock, InputError, Simulation, SimulationWarning
from ecs_umans.components import Group
from ecs_umans.geometry.space import Space
from ecs_umans.plugins import Area, Line, Mark, Plugin, Point
from ecs_umans.views import plot, replay
from ecs_umans.views.figures import floor_plan
from ecs_umans.views.marking import draw_marks
from ecs_umans.views.page_data import page_data
from ecs_umans.views.tracks import load_tracks

from support import coasting, cruiser

NAME = r"$\frac{$"

pytestmark = pytest.mark.filterwarnings("ignore:a group does not keep together")


@pytest.fixture
def folder(tmp_path):
    """A user's gate opens at 1 s. One of two people joins a group at 0.5 s, and both leave."""

    class Gates(Plugin):
        def build(self, world, schedule):
            pass

        def shapes(self, world):
            is_open = world.resource(Clock).step >= 10
            colour = "lime" if is_open else (1, 0, 1)
            yield Mark(Line([(1, -1), (1, 2)]), "_gate", name=NAME, colour=colour, is_open=is_open)
            yield Mark(Area.rectangle(0, 0, 1, 1), NAME, opacity=0.2, end_time=0.5)

    people = cruiser((0, 0), (1, 0), 2, id=4), cruiser((2, 1), (-1, 0), 1, id=5, group=2)
    scenario = replace(coasting(*people, end_time=3), plugins=[Gates()])
    with Simulation(scenario, output=tmp_path / "out") as sim:
        sim.step(4)
        with sim.world:
            sim.world.attach(sim.agents.entity(4), Group(2))
        sim.run()
    return tmp_path / "out"


def key_of(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def test_plots_show_a_users_marks_and_a_key(folder, tmp_path):
    figure = plot(folder, output=tmp_path / "a.png")
    assert key_of(figure) == ["went east", "went west", "_gate: open", NAME]
    assert [text.get_text() for text in figure.axes[0].texts] == [NAME, "until 0.5 s"]
    assert [text.get_text() for text in plot(folder, end_time=0.4).axes[0].texts] == [NAME]
    assert key_of(plot(folder, "density", start_time=0.6, end_time=0.9)) == ["_gate: shut"]


def test_a_users_line_can_be_dotted_whatever_its_kind(tmp_path):
    class Lines(Plugin):
        def build(self, world, schedule):
            pass

        def shapes(self, world):
            yield Mark(Line([(1, -1), (1, 2)]), "beam", is_dotted=True)
            yield Mark(Line([(2, -1), (2, 2)]), "limited flow")

    scenario = replace(coasting(cruiser((0, 0), (1, 0), 2), end_time=1), plugins=[Lines()])
    with Simulation(scenario, output=tmp_path) as sim:
        sim.run()
    assert [line.is_dashed() for line in plot(tmp_path).axes[0].lines] == [True, False]
    marks = page_data(load_tracks(tmp_path), None)["storeys"][0]["marks"]
    assert [mark["isDotted"] for mark in marks] == [True, False]


@pytest.mark.parametrize(
    ("shape", "is_open"), [(Point(0, 0), None), (Line([(0, 0), (1, 0)]), True)]
)
def test_only_a_plain_line_can_be_dotted(shape, is_open):
    with pytest.raises(InputError, match="can be dotted"):
        Mark(shape, "beam", is_dotted=True, is_open=is_open)


def test_names_stay_inside_the_frame_and_off_each_other():
    axes = floor_plan(Space(), (0, 0, 10, 5), "")
    names = draw_marks(
        axes, [Mark(Point(9.9, 2), "spot", name=f"a long name {n}") for n in (1, 2)]
    )[2:]
    FigureCanvasAgg(axes.figure).draw()
    first, second = (name.get_window_extent() for name in names)
    assert not first.overlaps(second)
    assert max(first.x1, second.x1) == pytest.approx(axes.bbox.x1, abs=1)


def test_a_gif_shows_the_gate_of_each_moment_and_ends_empty(folder, tmp_path):
    plot(folder, "animation", tmp_path / "a.gif")
    with Image.open(tmp_path / "a.gif") as gif:
        frames = [np.asarray(each.convert("RGB"), int) for each in ImageSequence.Iterator(gif)]

    def has(frame, colour):
        above_the_key = frame[: -len(frame) // 8]
        return (abs(above_the_key - colour).max(axis=2) < 30).sum() > 100

    assert [has(frame, (255, 0, 255)) for frame in frames[7:11]] == [True, True, False, False]
    assert [has(frame, (0, 255, 0)) for frame in frames[7:11]] == [False, False, True, True]
    assert [has(frame, (0, 114, 178)) for frame in frames[-2:]] == [True, False]
    assert plot(folder, "series").axes[0].lines[0].get_ydata()[-2:].tolist() == [1, 0]


def test_the_page_is_told_of_the_marks_and_of_a_change_of_group(folder):
    data = page_data(tracks := load_tracks(folder), None)
    marks = [(m["entry"], m["colour"], round(m["start"], 3)) for m in data["storeys"][0]["marks"]]
    assert marks == [
        ("_gate: shut", "#ff00ff", 0),
        (NAME, "#cc79a7", 0),
        ("_gate: open", "#00ff00", 1),
    ]
    group = data["traits"]["group"]
    indices = np.frombuffer(base64.b64decode(group["indices"]), "<u4")
    groups = np.array(group["values"], int)[indices]
    assert groups[tracks.members == 0][:6].tolist() == [0, 0, 0, 0, 2, 2]
    assert set(groups[tracks.members == 1]) == {2}


def test_a_bad_colour_is_a_warning_and_a_damaged_chronicle_an_error(folder, tmp_path):
    text = (folder / "run.json").read_text("utf-8")
    (folder / "run.json").write_text(text.replace('"lime"', '"limy"'), "utf-8")
    with pytest.warns(SimulationWarning, match="'limy' is no colour for a _gate"):
        replay(folder, tmp_path / "a.html")
    (folder / "run.json").write_text(json.dumps(json.loads(text) | {"chronicle": {}}), "utf-8")
    with pytest.raises(InputError, match=r"run\.json is damaged"):
        replay(folder, tmp_path / "a.html")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot limit the size of a file")
@pytest.mark.parametrize("name", ["a.html", "a.png", "a.svg", "a.gif"])
def test_a_full_disk_leaves_the_earlier_file_whole(cli, folder, tmp_path, name):
    import resource

    (file := tmp_path / "views" / name).parent.mkdir()
    command = "replay" if name == "a.html" else "plot", folder, "--until", 0.3, "-o", file
    assert cli(*command)[0] == 0
    before, limits = file.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) // 2, limits[1]))
    try:
        status, _, errors = cli(*command)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (status, "cannot write" in errors) == (2, True)
    assert (list(file.parent.iterdir()), file.read_bytes()) == ([file], before)
