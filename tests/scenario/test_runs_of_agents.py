"""Reading agents by the thousand gives what reading them one by one does, errors included."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from ecs_umans import FileError, load_scenario
from ecs_umans.scenario.agents_reader import AgentsReader
from ecs_umans.specs.agent import AgentNumbering

OWN = ["", "", ' rad="0.3"', ' id="7"', ' id="40"', ' remove_at_goal="1"', ' mass=" 2 "']
CHILDREN = ["", '<goal x="1" y="-2e1"/>', '<color r="1" g="2" b="3"/>', '<vel y="1" x="0"/>']
MISTAKES = [
    *[("", "")] * 30,
    *[('x="5"', f'x="{text}"') for text in ("nan", "1_0", "1,5", "", "1e99", "５")],
    ('x="5"', 'X="5"'),
    ('x="5"', ""),
    ('x="5"', 'x="5" z="1"'),
    ('<Policy id="0"/>', ""),
    ('id="0"', 'id="3"'),
    ("</Agent>", '<pos x="1" y="1"/></Agent>'),
    ("</Agent>", "<goal/></Agent>"),
    ("</Agent>", "oops</Agent>"),
    ("</Agent>", "</Agent><Other/>"),
    ("</Agent>", "</Agnet>"),
    ("<Agent", '<Agent start_time="-1"\n'),
    ("<Agent", '<![CDATA[\n<Agent><pos x="1" y="1"/><Policy id="0"/></Agent>\n]]><Agent'),
]
AGENT = st.builds(
    lambda own, child, mistake: (
        f'<Agent{own}><pos x="5" y="6"/>{child}\n<Policy id="0"/></Agent>'.replace(*mistake)
    ),
    *map(st.sampled_from, (OWN, CHILDREN, MISTAKES)),
)


def written(folder, agents):
    (file := folder / "scene.xml").write_text(
        '<Simulation delta_time="0.1"><Policies><Policy id="0" OptimizationMethod="global">'
        '<costfunction name="ORCA"/></Policy></Policies><Agents>\n'
        + "\n".join(agents)
        + "\n</Agents></Simulation>",
        "utf-8",
    )
    return file


def outcome(file):
    try:
        scenario = load_scenario(file)
    except FileError as error:
        return str(error)
    return list(scenario.agents), scenario.warnings


@settings(max_examples=500)
@given(st.lists(AGENT, max_size=6))
def test_both_ways_agree(tmp_path, monkeypatch, agents):
    file = written(tmp_path, agents)
    with monkeypatch.context() as patch:
        patch.setattr(AgentsReader, "take_run", lambda self, run: False)
        one_by_one = outcome(file)
    assert outcome(file) == one_by_one


def test_an_error_after_many_runs_has_its_line(tmp_path):
    good = '<Agent><pos x="5" y="6"/><Policy id="0"/></Agent>'
    for bad in good.replace("5", "five"), good.replace("</Agent>", "</Agnet>"):
        assert "scene.xml:70002: " in outcome(written(tmp_path, [*[good] * 70_000, bad, good]))


@given(
    st.lists(
        st.sampled_from([-1, -1, 0]) | st.integers(0, 500),
        unique_by=lambda n: n if n >= 0 else object(),
    )
)
def test_numbering_many_is_numbering_each(wanted):
    def ids(claim):
        try:
            return list(claim(AgentNumbering()))
        except ValueError:
            return None

    at_once = ids(lambda numbering: numbering.claim_all(np.array(wanted, np.int64)))
    assert at_once == ids(
        lambda numbering: [numbering.claim(n if n >= 0 else None) for n in wanted]
    )
