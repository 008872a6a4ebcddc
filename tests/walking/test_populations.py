"""Populations, and the distributions that they are made of."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from ecs_umans import InputError, Simulation, load_scenario, with_settings
from ecs_umans.components import Kinematics
from ecs_umans.navigation import Population, Populations
from ecs_umans.plugins import Distribution
from ecs_umans.specs.population import SHIPPED
from ecs_umans.validation.layouts import crowd, scene

from support import saved

HALL = 0, 0, 60, 60


def hall(source, *populations):
    scenario = scene([HALL], {"north": (0, 59, 60, 60)})
    plugins = [Populations(populations=populations)] if populations else []
    return replace(scenario, sources=[source], plugins=plugins)


def bodies_in(scenario):
    with Simulation(scenario) as sim:
        sim.step()
        return sim.agents.component(Kinematics)


@given(st.floats(0.01, 0.99), st.floats(0.2, 5), st.floats(0.5, 1.5))
def test_the_laws_are_those_of_scipy(share, first, second):
    laws = {
        "lognormal": stats.lognorm(second, scale=np.exp(first)),
        "weibull": stats.weibull_min(second, scale=first),
    }
    for name, law in laws.items():
        low, high = law.ppf([0.1, 0.7])
        cut = Distribution.coerce(f"{name}({first}, {second}, {low}, {high})")
        assert cut.quantile(share) == pytest.approx(law.ppf(0.1 + 0.6 * share))
        assert Distribution.coerce(f"{name}({first}, {second})").quantile(0.5) == pytest.approx(
            law.median()
        )


def test_imo_has_the_mean_speed_of_its_table():
    """0.07·(1.24 + 0.95 + 1.48 + 1.295) + 0.16·(0.75 + 1.12) + 0.1·(0.57 + 0.49 + 0.85 + 0.73)"""
    speeds = bodies_in(hall(crowd(2000, HALL, population="imo")))["preferred_speed"]
    assert speeds.mean() == pytest.approx(0.911, abs=0.02)


def test_a_mixture_keeps_each_body_with_its_own_speed():
    slow = Population(id="slow", of="adults", preferred_speed=0.6)
    mixed = Population(id="mixed", of="slow wheelchair", shares="3 1")
    bodies = bodies_in(hall(crowd(800, HALL, population="mixed"), slow, mixed))
    assert set(bodies[["radius", "preferred_speed"]].tolist()) == {(0.2, 0.6), (0.38, 0.8)}
    assert np.mean(bodies["radius"] > 0.3) == pytest.approx(0.25, abs=0.05)


def test_what_a_source_gives_itself_wins_even_if_it_is_the_default(tmp_path):
    scenario = hall(crowd(5, HALL, population="wheelchair", preferred_speed=1.4))
    for each in scenario, load_scenario(saved(scenario, tmp_path)):
        assert set(bodies_in(each)[["radius", "preferred_speed"]].tolist()) == {(0.38, 1.4)}


def test_a_population_is_saved_and_swept_like_any_block(tmp_path):
    own = Population(id="own", radius=0.2, preferred_speed="lognormal(0.2, 0.1)")
    scenario = load_scenario(saved(hall(crowd(5, HALL, population="own"), own), tmp_path))
    faster = with_settings(scenario, {"population.own.pref_speed": "1.7"})
    assert set(bodies_in(faster)["preferred_speed"]) == {1.7}


@pytest.mark.parametrize("name", SHIPPED)
def test_every_shipped_population_can_be_used(name):
    assert len(bodies_in(hall(crowd(3, HALL, population=name)))) == 3


@pytest.mark.parametrize(
    ("populations", "message"),
    [
        ([], "no population 'own'"),
        ([{"id": "own", "of": "adlts"}], "did you mean 'adults'"),
        ([{"id": "own", "of": "other"}, {"id": "other", "of": "own"}], "mixed from itself"),
        ([{"id": "adults", "of": "imo"}], "is a shipped population"),
        ([{"id": "own", "radius": 0.2}], "needs rad and pref_speed"),
        ([{"id": "own", "of": "adults imo", "shares": "1"}], "give 2 shares"),
        ([{"id": "own", "of": "adults", "reaction_time": "normal(5, 5)"}], "negative"),
    ],
)
def test_a_mistake_is_named(populations, message):
    with pytest.raises(InputError, match=message):
        hall(crowd(1, HALL, population="own"), *(Population(**each) for each in populations))
