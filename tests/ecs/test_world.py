import gc

import esper
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecs_umans.ecs import Component, World


class Level(Component):
    value: float = 1.0
    count: int = 0


class Mark(Component):
    on: bool = True


def spawn(world, *values):
    return world.spawn({Level: {Level.dtype.names[0]: np.array(values)}})


@pytest.fixture
def world():
    with World() as world:
        yield world
    gc.collect()


def test_views_and_columns_are_one_state(world):
    first, second = spawn(world, 1, 2)
    esper.component_for_entity(first, Level).value += 10
    world.columns(Level)["value"] *= 2
    assert world.columns(Level)["value"].tolist() == [22, 4]
    assert repr(esper.component_for_entity(second, Level)) == "Level(value=4.0, count=0)"


@given(st.lists(st.one_of(st.integers(1, 9), st.sets(st.integers(0, 20))), max_size=12))
def test_a_held_view_keeps_its_entity_through_any_spawns_and_removals(changes):
    with World() as world:
        views, made = {}, 0
        for change in changes:
            if isinstance(change, int):
                for entity in spawn(world, *range(made, made + change)):
                    views[entity] = esper.component_for_entity(entity, Level), made
                    made += 1
            else:
                leaving = [entity for place, entity in enumerate(views) if place in change]
                world.remove(leaving)
                world.apply_removals()
                views = {entity: pair for entity, pair in views.items() if entity not in leaving}
            assert all(view.value == value for view, value in views.values())
            assert sorted(world.table.entities) == sorted(esper.get_entities()) == sorted(views)


def test_removal_is_deferred_and_the_view_then_says_so(world):
    (entity,) = spawn(world, 5)
    view = esper.component_for_entity(entity, Level)
    world.remove([entity])
    assert view.value == 5
    world.apply_removals()
    spawn(world, 6)
    with pytest.raises(LookupError, match="has been removed"):
        _ = view.value


def test_a_component_on_only_some_entities(world):
    _, second, _ = spawn(world, 1, 2, 3)
    mark = Mark(on=False)
    world.attach(second, mark)
    assert world.has(Mark).tolist() == [False, True, False]
    assert world.columns(Mark)["on"].tolist() == [True, False, True]
    world.columns(Mark)["on"] = True
    assert mark.on


def test_changes_made_through_esper_reach_the_columns(world):
    first, second, third = spawn(world, 1, 2, 3)
    esper.delete_entity(first)
    shared = Level(7.0)
    esper.add_component(second, shared)
    esper.add_component(third, shared)
    world.apply_removals()
    esper.component_for_entity(third, Level).value = 8
    assert sorted(world.columns(Level)["value"]) == [7, 8]


def test_a_mistyped_field_is_an_error():
    with pytest.raises(AttributeError, match="valeu"):
        Level().valeu = 3


def test_a_field_must_fit_a_column():
    with pytest.raises(TypeError, match="plain dataclass"):

        class Named(Component):
            name: str = ""
