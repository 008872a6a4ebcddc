"""Paths, against the same change made in the file."""

import json
import re

import pytest

from ecs_umans import Component, InputError, System, attribute, load_scenario, with_settings
from ecs_umans.scenario.parameters import parameters_of

SCENARIO = """
<Simulation delta_time="0.1" end_time="10">
  <Policies>
    <Policy id="0" OptimizationMethod="global"><costfunction name="ORCA" timeHorizon="3"/></Policy>
    <Policy id="4" OptimizationMethod="global" RelaxationTime="0.2">
      <costfunction name="ORCA" timeHorizon="6"/>
    </Policy>
  </Policies>
  <Agents>
    <Agent rad="0.21"><pos x="0" y="0"/><goal x="9" y="0"/><Policy id="0"/></Agent>
    <Agent id="7" rad="0.22">
      <pos x="0" y="2"/><Policy id="4"/><Component name="Bag" kilos="12"/>
    </Agent>
  </Agents>
  <Navigation>
    <Place id="exit" area="8,0,9,1" capacity="1.5"/>
    <Door id="main.north" line="5,0,5,1" close_at="4"/>
    <Journey id="out"><Go to="exit" wait="2"/></Journey>
  </Navigation>
  <Sources>
    <Source id="hall" area="0,3,2,5" count="5" journey="out" rad="0.23" pref_speed="normal(1.3, 0.1)">
      <Component name="Bag" kilos="13"/>
    </Source>
  </Sources>
  <Systems><System name="Breeze" strength="1" every="2"/></Systems>
  <Outputs><Processor name="PedestrianVelocity" backSteps="3"/></Outputs>
</Simulation>
"""  # noqa: E501


@pytest.fixture
def load(tmp_path):
    class Bag(Component):
        kilos: float = 0.0

    class Breeze(System):
        strength: float = attribute(0.0)

        def process(self):
            pass

    def load_edited(pattern="^$", replacement=""):
        (tmp_path / "scene.xml").write_text(re.sub(pattern, replacement, SCENARIO))
        return load_scenario(tmp_path / "scene.xml")

    return load_edited


@pytest.mark.parametrize(
    ("settings", "pattern", "replacement"),
    [
        ({"delta_time": 0.05}, 'delta_time="0.1"', 'delta_time="0.05"'),
        ({"policy.ORCA.timeHorizon": "2"}, 'timeHorizon="."', 'timeHorizon="2"'),
        ({" Policy.4.orca.time_horizon": 2}, 'timeHorizon="6"', 'timeHorizon="2"'),
        ({"policy.4.RelaxationTime": 1}, 'Time="0.2"', 'Time="1"'),
        ({"agent.rad": 0.3}, 'rad="0.2."', 'rad="0.3"'),
        ({"agent.7.rad": 0.3}, 'rad="0.22"', 'rad="0.3"'),
        ({"agent.0.goal.x": 4}, 'goal x="9"', 'goal x="4"'),
        ({"agent.7.policy": 0}, '<Policy id="4"/>', '<Policy id="0"/>'),
        ({"agent.Bag.kilos": 1}, 'kilos="1."', 'kilos="1"'),
        ({"agent.7.Bag.kilos": 1}, 'kilos="12"', 'kilos="1"'),
        ({"source.hall.count": "9"}, 'count="5"', 'count="9"'),
        ({"source.pref_speed.mean": 1.1}, r"normal\(1.3", "normal(1.1"),
        ({"source.pref_speed": "uniform(1, 2)"}, r"normal\(.*\)", "uniform(1,2)"),
        ({"place.exit.capacity": 3}, '"1.5"', '"3"'),
        (
            {"door.main.north.open": "false", "door.main.north.open_at": "1"},
            'close_at="4"',
            'close_at="4" open="false" open_at="1"',
        ),
        ({"journey.out.1.wait": 5}, 'wait="2"', 'wait="5"'),
        ({"system.Breeze.strength": 2}, 'strength="1"', 'strength="2"'),
        ({"system.Breeze.every": 3}, 'every="2"', 'every="3"'),
        ({"processor.PedestrianVelocity.backSteps": 1}, 'Steps="3"', 'Steps="1"'),
    ],
)
def test_a_setting_equals_an_edit_of_the_file(settings, pattern, replacement, load):
    base = load()
    assert with_settings(base, settings) == load(pattern, replacement) != base == load()


def test_every_listed_path_takes_its_own_value(load):
    base = load()
    own = {
        path: slots[0].declared.format(slots[0].value)
        for path, slots in parameters_of(base).items()
        if len(slots) == 1 and slots[0].value not in (None, ())
    }
    assert len(own) > 80
    assert with_settings(base, own) == base


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("policy.ORCA.timeHorizn", 1, "did you mean 'policy.ORCA.timeHorizon'"),
        ("timeHorizon", 1, "did you mean 'policy.ORCA.timeHorizon'"),
        ("agent.8.rad", 1, "has no parameter 'agent.8.rad'"),
        ("agent.rad", "0,3", "has a comma"),
        ("agent.rad", -1, "must be more than 0"),
        ("agent.policy", 9, "there is no policy 9"),
        ("agent.7.goal.x", 1, "only half"),
        ("source.pref_speed.sd", 0, "sd > 0"),
    ],
)
def test_a_mistake_is_named(path, value, message, load):
    with pytest.raises(InputError, match=message):
        with_settings(load(), {path: value})


def test_run_json_says_what_was_set(cli, tmp_path):
    assert cli("run", "circle", "--set", "agent.rad=0.3", "--end-time", 1, "-o", tmp_path)[0] == 0
    run = json.loads((tmp_path / "run.json").read_text())
    assert (run["settings"], run["changed_in_python"]) == ({"agent.rad": "0.3"}, False)
