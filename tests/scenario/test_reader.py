import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecs_umans import (
    AgentSpec,
    FileError,
    InputError,
    PlanarWorld,
    PolicySpec,
    Scenario,
    ToricWorld,
    load_policy,
    load_scenario,
    save_scenario,
)
from ecs_umans.costs import ORCA, cost_functions

from support import POLICIES, box, random_crowd

CLEAN = """<?xml version="1.0" encoding="utf-8"?>
<Simulation delta_time="0.1" end_time="60">
  <World type="Toric" width="20" height="30">
    <Obstacles><Obstacle><Point x="2" y="1"/><Point x="4" y="1"/><Point x="3" y="3"/></Obstacle></Obstacles>
  </World>
  <Policies>
    <Policy id="0" OptimizationMethod="global"><costfunction name="ORCA" range="4"/></Policy>
  </Policies>
  <Agents>
    <Agent id="5" rad="0.3" remove_at_goal="true"><pos x="0" y="0"/><goal x="9" y="0"/><Policy id="0"/></Agent>
    <Agent><pos x="1" y="2"/><vel x="3" y="4"/><color r="5" g="6" b="7"/><Policy id="0"/></Agent>
  </Agents>
</Simulation>
"""  # noqa: E501
EXPECTED = Scenario(
    delta_time=0.1,
    end_time=60,
    world=ToricWorld(width=20, height=30),
    obstacles=[[(2, 1), (4, 1), (3, 3)]],
    policies=[PolicySpec(id=0, optimisation_method="global", cost_functions=[ORCA(range=4)])],
    agents=[
        AgentSpec(id=5, radius=0.3, remove_at_goal=True, position=(0, 0), goal=(9, 0)),
        AgentSpec(id=6, position=(1, 2), velocity=(3, 4), colour=(5, 6, 7)),
    ],
)


@pytest.fixture
def load(tmp_path):
    def load(content, **others):
        for name, text in {"main": content, **others}.items():
            file = tmp_path / f"{name}.xml"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_scenario(tmp_path / "main.xml")

    return load


@pytest.fixture
def errors(load):
    def errors(content, **others):
        with pytest.raises(FileError) as caught:
            load(content, **others)
        return [f"{p.file.name}:{p.line}: {p.message}" for p in caught.value.problems]

    return errors


def block(tag):
    return re.search(f"<{tag}>.*</{tag}>", CLEAN, re.DOTALL)[0]


FORMS = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "one line": CLEAN.replace("\n", ""),
    "blank lines first": "\n\n" + CLEAN,
    "comment first": "<!-- mine -->\n" + CLEAN,
    "UTF-16": CLEAN.replace("utf-8", "utf-16").encode("utf-16"),
    "UTF-16 that claims UTF-8": CLEAN.encode("utf-16"),
    "UTF-16 big-endian": ("\ufeff" + CLEAN.replace("utf-8", "utf-16")).encode("utf-16-be"),
    "Latin-1": (CLEAN.replace("utf-8", "ISO-8859-1") + "<!-- é -->").encode("latin-1"),
    "comment of hyphens": CLEAN.replace("<Agent>", "<!------- a -- b ------><Agent>"),
    "commented-out agent": CLEAN.replace("<Agent>", "<!-- <Agent>\n</Agent> --><Agent>"),
    "upper case": CLEAN.partition("\n")[2].upper(),
    "padded": CLEAN.replace('"0.3"', '" +3.0e-1 "')
    .replace('"true"', '" 1"')
    .replace('"5"', '"5.0"'),
    "doctype": CLEAN.replace("<Simulation", '<!DOCTYPE Simulation SYSTEM "no.dtd"><Simulation'),
    "agents first": CLEAN.replace(block("Agents"), "").replace(
        "<World", block("Agents") + "<World"
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it(load, form):
    scenario = load(FORMS[form])
    assert (scenario, scenario.warnings) == (EXPECTED, [])


def test_defaults(load):
    scenario = load(re.sub("<World.*</World>", "", CLEAN, flags=re.DOTALL))
    agent, policy = scenario.agents[1], scenario.policies[0]
    assert (agent.radius, agent.preferred_speed, agent.max_speed) == (0.24, 1.4, 1.8)
    assert (agent.max_acceleration, agent.mass, agent.start_time, agent.goal) == (5, 1, 0, None)
    assert (policy.contact_force_scale, policy.random_samples) == (62.5, 100)
    assert scenario.world.torus == (0, 0)


def test_includes_start_at_the_main_file_and_may_share_their_file(load):
    real = CLEAN
    for tag, path in [
        ("Obstacles", r"pärts ü\all.xml"),
        ("Policies", "pärts ü/all.xml"),
        ("Agents", "pärts ü/on.xml"),
    ]:
        real = real.replace(block(tag), f'<{tag} file="{path}"/>')
    files = {
        "real/scene": real,
        "real/pärts ü/all": '<Simulation delta_time="9"/>'
        + "".join(map(block, ["Agents", "Policies", "Obstacles"])),
        "real/pärts ü/on": '<Agents file="pärts ü/all.xml"/>',
    }
    scenario = load('<configPath path="real/scene.xml"/>', **files)
    assert (scenario, scenario.warnings, len(scenario.origin.files)) == (EXPECTED, [], 4)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('rad="0.3"', 'rad="-1"', "10: <Agent> rad='-1' must be more than 0"),
        ('rad="0.3"', 'rad="0,3"', "10: .*'0,3' has a comma; write a decimal point"),
        ('rad="0.3"', 'rad="30cm"', "10: .*'30cm' is not a number.* in m, without a unit"),
        ('rad="0.3"', 'rad="nan"', "10: .*'nan' is not a number"),
        ('rad="0.3"', 'rad="1e999"', "10: .*finite"),
        ('rad="0.3"', 'rad="1_0"', "10: .*not a number"),
        ('rad="0.3"', 'rad=""', "10: .*is empty"),
        ('rad="0.3"', 'rad="1" RAD="2"', "10: .*rad twice"),
        ('"true"', '"yes"', "10: .*'yes' is neither true nor false"),
        ('id="5"', 'id="1.5"', "10: .*whole number"),
        ("<Agent>", '<Agent id="5">', "11: agent id 5 is taken"),
        ('<pos x="1" y="2"/>', "", "11: <Agent> has no position"),
        ('<pos x="1" y="2"/>', '<pos x="1"/>', "11: <pos> has no y"),
        ('<vel x="3"', '<pos x="3"', "11: .*second <pos>"),
        (
            'b="7"/><Policy id="0"/>',
            'b="7"/><Policy id="3"/>',
            "11: there is no policy 3; use one of: 0",
        ),
        ('b="7"', 'b="256"', "11: .*at most 255"),
        ('"ORCA"', '"OCRA"', "7: .*'OCRA' is not known; did you mean 'ORCA'"),
        ('name="ORCA"', "", "7: <costfunction> has no name"),
        ('"global"', '"globl"', "7: .*did you mean 'global'"),
        ('"global"', '"global" SpeedSamples="999" AngleSamples="999"', "7: .*limit is 100,000"),
        ('id="0" Opt', "Opt", "7: <Policy> has no id"),
        ('<costfunction name="ORCA" range="4"/>', "", "7: <Policy> has no cost"),
        ('"Toric"', '"Torus"', "3: .*did you mean 'Toric'"),
        (' height="30"', "", "3: <World> has no height"),
        ('range="4"', 'range="4000"', "2: the range of policy 0 reaches more than 50 times"),
        ('<Point x="3" y="3"/>', "", "4: an obstacle needs 3 or more points"),
        ('delta_time="0.1"', "", "2: <Simulation> has no delta_time"),
        ('end_time="60"', 'end_time="1e11"', "2: .*the limit is 1,000,000,000"),
        ("<Policies>", '<Policies file="main.xml">', "7: .*both a file and content"),
        ('end_time="60"', 'format_version="2"', "2: .*upgrade ecs_umans"),
        ("</Agents>", "</Agents><Agents/>", "12: .*second <Agents>"),
        ("</Agents>", "<SpawnRectangle/></Agents>", "12: <SpawnRectangle> has no xmin"),
        ("</Agents>", "", "13: this is not well-formed XML .*Agents line 9"),
        ("</Simulation>", "", "2: <Simulation> is never closed"),
        ("<Agents>", "<!-- <Agents>", "9: this comment never ends"),
        ("Simulation", "Scenario", "2: there is no top-level <Simulation>, only <Scenario>"),
    ],
)
def test_an_error_has_its_line_value_and_hint(errors, old, new, expected):
    assert any(re.match("main.xml:" + expected, error) for error in errors(CLEAN.replace(old, new)))


def test_all_errors_come_at_once_and_none_is_a_consequence_of_another(errors):
    main = CLEAN.replace(block("Agents"), '<Agents file="crowd.xml"/>').replace("ORCA", "OCRA")
    crowd = block("Agents").replace("0.3", "big").replace('x="1"', 'x=""')
    places = [error.partition(": ")[0] for error in errors(main.replace("0.1", "0"), crowd=crowd)]
    assert places == ["main.xml:2", "main.xml:7", "crowd.xml:2", "crowd.xml:3"]


def test_a_line_beyond_65535_is_reported_rightly(errors):
    far = CLEAN.replace("<Agent>", "<!--" + "\n" * 70_000 + '--><Agent mass="0">')
    assert errors(far) == ["main.xml:70011: <Agent> mass='0' must be more than 0"]


def test_bad_includes(errors):
    main = CLEAN.replace(block("Policies"), '<Policies file="rule.xml"/>')
    (missing,) = errors(main, rules=block("Policies"))
    assert re.match("main.xml:6: .*did you mean 'rules.xml'", missing)
    assert "did you mean 'pedestrian'" in errors(main.replace("rule.xml", "pedestrain"))[0]
    assert "rule.xml → rule.xml" in errors(main, rule='<Policies file="rule.xml"/>')[0]
    assert "include each other" in errors('<configPath path="main.xml"/>')[0]


def test_no_entity_is_ever_loaded(errors, tmp_path):
    (tmp_path / "secret.txt").write_text("0.3")
    doctype = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{(tmp_path / "secret.txt").as_uri()}">]>'
    text = CLEAN.replace("<Simulation", doctype + "<Simulation").replace("<Agent>", "<Agent>&e;")
    assert "2: a DOCTYPE with entities is not read" in errors(text)[0]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("rad=", "radius=", "10: .*unknown attribute radius; did you mean 'rad'"),
        ("<goal", "<gaol", "10: .*element <gaol>; did you mean 'goal'"),
        ("<goal", "goal", "10: the text 'goal x=.*is a < missing"),
        ("<Agents>", "<Obstacles/><Agents>", "9: .*belongs directly inside <World>"),
        ("<pos", '<pos z="0"', r"10: .*attribute z.*\(and 1 more time\)"),
        ("</Simulation>", "</Simulation><Agents/>", "13: <Agents> is ignored outside <Simulation>"),
    ],
)
def test_what_is_not_understood_gets_a_warning(load, old, new, expected):
    (warning,) = load(CLEAN.replace(old, new)).warnings
    assert re.search("main.xml:" + expected, warning)


@settings(max_examples=400)
@given(
    st.integers(0, len(CLEAN)),
    st.integers(0, 30),
    st.binary(max_size=3) | st.sampled_from([b"<", b'"', b"</file>", b"<a>", b"&"]),
)
def test_damage_never_ends_in_another_kind_of_exception(load, place, length, patch):
    data = CLEAN.encode()
    try:
        outcome = load(data[:place] + patch + data[place + length :])
    except FileError as error:
        outcome = error
    assert isinstance(outcome, Scenario) or outcome.problems


def test_a_policy_option_replaces_every_policy():
    scenario = load_scenario("staggered", policy="rvo")
    assert scenario.policies == (load_policy("RVO"), load_policy("RVO", id=1))
    with pytest.raises(InputError, match="did you mean 'Moussaid'"):
        load_scenario("staggered", policy="Mousaid")


@given(
    st.integers(0, 99),
    st.sampled_from([EXPECTED.world, PlanarWorld(xmin=-1, xmax=1, ymin=0, ymax=1e-3)]),
)
def test_a_saved_scenario_loads_as_an_equal_one(tmp_path, seed, world):
    everything = [kind(coeff=seed / 7, obstacles=False) for kind in cost_functions().values()]
    policies = [load_policy(name, id=index) for index, name in enumerate(POLICIES)]
    scenario = replace(
        EXPECTED,
        world=world,
        obstacles=[box(0, 0, 1 / 3, seed + 0.1)],
        policies=[*policies, replace(policies[0], id=99, cost_functions=everything)],
        agents=[*random_crowd(seed, 5, side=9), replace(EXPECTED.agents[1], id=2**53)],
    )
    save_scenario(scenario, tmp_path / "saved.xml")
    assert load_scenario(tmp_path / "saved.xml") == scenario
