import ezdxf
import numpy as np
import pytest
import shapely

from ecs_umans import FileError, InputError, load_scenario, save_scenario
from ecs_umans.navigation import load_floor_plan
from ecs_umans.views.plan import draw_plan

SCENE = """<Simulation delta_time="0.1" end_time="40">
<World><FloorPlan file="plan ü.wkt" unit="cm"/></World>
<Policies><Policy id="0" OptimizationMethod="global"><costfunction name="TimeGap"/></Policy></Policies>
<Navigation>
<Place id="exit" area="9,0,10,6"/><Place id="desk" point="1,5"/>
<Door id="door" line="5,4,5,6" open="false" open_at="3 9" close_at="6"/>
<Journey id="leave"><Go to="desk exit" shares="1 3" wait="1"/><Go to="exit"/></Journey>
</Navigation>
<Sources><Source area="0,0,4,4" count="8" journey="leave" rad="normal(0.15, 0.01)"/></Sources>
<Agents><Agent remove_at_goal="1"><pos x="1" y="1"/><Journey id="exit" reaction_time="2"/><Policy id="0"/></Agent></Agents>
</Simulation>"""
PLAN = "POLYGON ((0 0, 490 0, 490 400, 510 400, 510 0, 1000 0, 1000 600, 0 600, 0 0), (700 200, 800 200, 800 300, 700 200))"


@pytest.fixture
def file(tmp_path):
    (tmp_path / "plan ü.wkt").write_text(PLAN.lower().replace(", ", ",\r\n") + "\n", "utf-8-sig")
    (tmp_path / "scene.xml").write_text(SCENE, "utf-8")
    return tmp_path / "scene.xml"


def test_it_runs_is_saved_and_is_drawn(cli, file):
    assert "Arrived: 9 of 9" in cli("run", file)[1]
    save_scenario(scenario := load_scenario(file), file.with_name("again.xml"))
    assert load_scenario(file.with_name("again.xml")) == scenario
    assert cli("check", file, "--draw", file.with_suffix(".png"))[::2] == (0, "")
    assert {"exit", "desk", "door"} == {
        text.get_text() for text in draw_plan(scenario).axes[0].texts
    }


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ('to="exit"', 'to="exti"', ":7: there is no place 'exti'; did you mean 'exit'"),
        ('journey="leave"', 'journey="leve"', ":9: .*did you mean 'leave'"),
        ('Journey id="exit"', 'Journey id="out"', ":10: there is no journey"),
        ('shares="1 3"', 'shares="0,25 0,75"', ":7: .*comma"),
        ('shares="1 3"', 'shares="1"', ":7: give 2 shares"),
        ("0.15, 0.01", "0,15, 0,01", ":9: .*decimal comma"),
        ("0.15, 0.01", "0.15, 0.1", ":9: .*rad of 0 or less"),
        ('count="8"', 'cont="8"', ":9: .*did you mean 'count'"),
        ('open="false" ', "", ":6: .*write open="),
        ('count="8"', 'count="8" rate="1" end_time="2"', ":9: .*no time for its count"),
        ('count="8"', 'count="1.000"', ":9: .*ambiguous"),
        ("<FloorPlan", "<Floorplann", ":2: .*did you mean 'FloorPlan'"),
        ('count="8"', "", ":9: .*needs a count"),
        ('area="9,0,10,6"', 'area="hall"', ":5: .*must be coordinates"),
        ('id="desk"', 'id="exit"', ":5: .*used only once"),
        ("plan ü", "plan u", ":2: .*did you mean"),
        ('y="1"/>', 'y="1"/><goal x="0" y="0"/>', ":10: .*both a <goal>"),
    ],
)
def test_errors_have_their_line(file, right, wrong, message):
    file.write_text(SCENE.replace(right, wrong), "utf-8")
    with pytest.raises(FileError, match=message):
        load_scenario(file)


@pytest.mark.parametrize(
    ("instead", "warning"), [("", 'write rad="0.1"'), ('rad="0.1" pref_speed="5"', "km/h")]
)
def test_an_unlikely_source_gets_a_warning(file, instead, warning):
    file.write_text(SCENE.replace('rad="normal(0.15, 0.01)"', instead), "utf-8")
    assert [warning in each for each in load_scenario(file).warnings] == [True]


def test_the_summary_counts_by_place_and_warns_of_a_line_within_one(cli, file):
    _, output, errors = cli("run", file, "-p", "Flow line=9.28,0,9.28,6")
    assert "Reached: exit 15, desk 2." in output  # six of the eight are sent there twice
    assert "just short of its line" in errors
    assert cli("run", file, "-p", "Flow line=8.9,0,8.9,6")[2] == ""


def test_a_wrong_unit_gets_a_warning(file):
    file.write_text(SCENE.replace('unit="cm"', 'unit="mm"'), "utf-8")
    assert ["unit" in each for each in load_scenario(file).warnings] == [True, True]


def test_check_reports_what_cannot_be_reached(cli, file):
    file.write_text(SCENE.replace('point="1,5"', 'point="15,2"'), "utf-8")
    status, _, errors = cli("check", file)
    assert (status, "cannot reach the place desk" in errors) == (2, True)


def test_the_obstacles_are_all_that_is_not_floor():
    island = (
        shapely.box(0, 0, 9, 9).difference(shapely.box(2, 2, 7, 7)).union(shapely.box(3, 3, 6, 6))
    )
    floor = shapely.union_all([island, shapely.Point(15, 4).buffer(3), shapely.box(0, 12, 3, 14)])
    solid = shapely.union_all(list(map(shapely.Polygon, load_floor_plan(floor))))
    assert solid.intersection(floor).area < 1e-9
    assert solid.union(floor).area == pytest.approx(solid.envelope.area, abs=0.02)


def test_dxf(tmp_path):
    drawing, file = ezdxf.new(), tmp_path / "plan.DXF"
    drawing.blocks.new("pillar").add_circle((0, 0), 500)
    space, walls = drawing.modelspace(), {"layer": "Outer Walls"}
    space.add_lwpolyline([(0, 0), (8000, 0), (8000, 4000), (0, 4000)], close=True, dxfattribs=walls)
    space.add_blockref("pillar", (2000, 2000), dxfattribs=walls)
    space.add_line((0, 0), (8000, 4000), dxfattribs={"layer": "grid"})
    space.add_text("hall")
    drawing.saveas(file)

    room, pillar = load_floor_plan(file, unit="mm", layers="outer_walls")
    assert set(room) == {(0, 0), (8, 0), (8, 4), (0, 4)}
    assert np.hypot(*np.subtract(pillar, 2).T) == pytest.approx(0.5, abs=0.001)
    assert len(load_floor_plan(file, unit="m")) == 3
    (tmp_path / "junk.dxf").write_text("junk")
    for path, options, message in [
        (file, {}, "needs a unit"),
        (file, {"unit": "m", "layers": "grit"}, "did you mean 'grid'"),
        (tmp_path / "junk.dxf", {"unit": "m"}, "cannot read|has no lines"),
    ]:
        with pytest.raises(InputError, match=message):
            load_floor_plan(path, **options)
