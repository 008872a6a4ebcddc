"""Floors, stairs and escalators in files."""

import pytest

from ecs_umans import FileError, InputError, Simulation, load_scenario, save_scenario

PLAN = '<FloorPlan wkt="POLYGON ((0 0, 16 0, 16 10, 0 10, 0 0))"/>'
STAIR = '<Stair id="west" from="ground" to="first" bottom="11,1,11,3" top="6,1,6,3"/>'
HOUSE = f"""<Simulation delta_time="0.1" end_time="60">
<World>
  <Floor id="ground" elevation="0">{PLAN}</Floor>
  <Floor id="first" elevation="3">{PLAN}</Floor>
  {STAIR}
</World>
<Policies file="pedestrian"/>
<Navigation><Place id="out" floor="ground" area="15,6,16,9"/></Navigation>
<Sources><Source floor="first" area="0,0,16,10" count="5" journey="out" rad="0.2"/></Sources>
<Agents><Agent remove_at_goal="true"><pos x="2" y="2"/><Policy id="0"/><Journey id="out"/>
  <Floor id="first"/><Stairs down_speed="0.6"/></Agent></Agents>
</Simulation>"""


def load(folder, text):
    (file := folder / "house.xml").write_text(text)
    return load_scenario(file)


def test_a_building_is_saved_and_read_back_equal(tmp_path):
    scenario = load(tmp_path, HOUSE)
    assert (scenario.agents[0].floor, scenario.agents[0].down_speed) == ("first", 0.6)
    save_scenario(scenario, tmp_path / "again.xml")
    assert load_scenario(tmp_path / "again.xml") == scenario


def test_a_stair_can_be_set_by_its_path(tmp_path, cli):
    load(tmp_path, HOUSE)
    status, out, _ = cli("check", tmp_path / "house.xml", "--parameters")
    assert (status, "floor.first.elevation" in out, "obstacles " in out) == (0, True, False)


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ('to="first"', 'to="frist"', 5, "no floor 'frist'; did you mean 'first'"),
        ('from="ground" to="first"', 'from="first" to="ground"', 5, "lower floor to a higher"),
        ('top="6,1,6,3"', 'top="10,1,10,3"', 5, "rises 3 m in 1 m"),
        ('top="6,1,6,3"', 'top="11,4,11,6"', 5, "a stair that turns needs a landing"),
        ('top="6,1,6,3"', 'top="6,1,6,1.2"', 5, "under 0.5 m wide"),
        ('top="6,1,6,3"', 'top="6,1,6,3" landing="8,5,9,7"', 5, "does not meet a side"),
        ('bottom="11,1,11,3" top="6,1,6,3"', 'bottom="5,1,5,3" top="0,1,0,3"', 5, "top of stair"),
        ('id="west"', 'id="first"', 5, "is taken"),
        (' elevation="3"', "", 4, "elevation"),
        ('elevation="3"', 'elevation="3,2"', 4, "decimal point"),
        ('elevation="3"', 'elevation="300"', 5, "in metres"),
        ('Place id="out" floor="ground"', 'Place id="out" floor="street"', 8, "no floor 'street'"),
        ('Source floor="first"', 'Source floor="1"', 9, "no floor '1'"),
        ('<Floor id="first"/>', '<Floor id="attic"/>', 11, "no floor 'attic'"),
        ("</World>", f"{PLAN}</World>", 2, "move them into a <Floor>"),
        ("<Stair ", "<Stairs ", 5, "<Stairs>"),
        ("<Stair ", "<Escalator ", 5, "direction"),
        ("<Stair ", "<Lift ", 5, "<Lift>"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, old, new, line, message):
    with pytest.raises(FileError, match=message) as error:
        load(tmp_path, HOUSE.replace(old, new, 1))
    assert [problem.line for problem in error.value.problems] == [line]


def test_a_floor_in_a_flat_world_is_an_error(tmp_path):
    start, end = HOUSE.index("<World>"), HOUSE.index("</World>")
    with pytest.raises(FileError, match="no floor 'ground'; put a <Floor> into <World>"):
        load(tmp_path, f"{HOUSE[:start]}<World>{PLAN}{HOUSE[end:]}")


def test_without_a_stair_the_run_is_refused(tmp_path):
    with pytest.raises(InputError, match="cannot reach the place out"):
        Simulation(load(tmp_path, HOUSE.replace(STAIR, "")))


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        ("</Navigation>", '<Door id="d" line="11,1,11,3"/></Navigation>', "door d names no floor"),
        ("</Navigation>", '<Zone area="0,0,1,1" avoid="2"/></Navigation>', "a zone names no floor"),
        ('"11,1,11,3" top="6,1,6,3"', '"31,1,31,3" top="26,1,26,3"', "outside the plan of first"),
        ('count="5"', 'count="5" down_speed="36"', "metres a minute"),
        (
            "</Navigation>",
            '<Door id="d" floor="first" line="6,1,6,3" flow="60"/></Navigation>',
            "a minute",
        ),
    ],
)
def test_what_is_probably_not_meant_gets_a_warning(tmp_path, old, new, warning):
    assert load(tmp_path, HOUSE).warnings == []
    (found,) = load(tmp_path, HOUSE.replace(old, new)).warnings
    assert warning in found


def test_an_odd_slope_and_a_floor_left_unsaid_get_a_warning(tmp_path):
    text = HOUSE.replace('elevation="3"', 'elevation="0.5"').replace(
        'Source floor="first"', "Source"
    )
    warnings = " ".join(load(tmp_path, text).warnings)
    assert "west has a slope of 6°" in warnings
    assert "a source names no floor, so it is on ground" in warnings


def test_an_ampersand_in_a_name_is_read_as_one(tmp_path):
    scenario = load(tmp_path, HOUSE.replace('"first"', '"R&amp;D"'))
    assert scenario.layers.names[:2] == ("ground", "R&D")
