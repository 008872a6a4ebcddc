import esper
import pytest

from ecs_umans import InputError
from ecs_umans.ecs import Schedule, System, World


class Note(System):
    def __init__(self, log, word):
        self.log, self.word = log, word

    def process(self):
        self.log.append(self.word)


class Writer(Note):
    writes = (int,)


def run(kind=Note, **places):
    """The order in which esper runs systems that are all of one class, and the warnings."""
    log, warnings = [], []
    schedule = Schedule(world := World(warn=warnings.append))
    with world:
        for name, place in places.items():
            schedule.prepare() if name == "late" else None
            schedule.add(kind(log, name), name=name, **place)
        schedule.prepare()
        esper.process()
    assert log == schedule.names
    return " ".join(log), warnings


def test_phases_then_constraints_then_the_order_of_adding():
    order, _ = run(
        a={"phase": "act"}, b={"phase": "act"}, c={"before": "a"}, d={"phase": "spawn"}, e={}
    )
    assert order == "d e b c a"


def test_a_system_can_join_a_schedule_that_is_in_use():
    assert run(a={}, b={}, late={"before": ["a", "b"]})[0] == "late a b"


@pytest.mark.parametrize(
    ("places", "message"),
    [
        ({"a": {"after": "b"}, "b": {"after": "a"}}, "cycle: a before b before a"),
        ({"Movement": {}, "b": {"after": "Movment"}}, "b is ordered .* did you mean 'Movement'"),
        ({"a": {"phase": "act"}, "b": {"phase": "sense", "after": "a"}}, "cannot run before b"),
        ({"a": {"phase": "sence"}}, "did you mean 'sense'"),
    ],
)
def test_impossible_orders_name_the_parties(places, message):
    with pytest.raises(InputError, match=message):
        run(**places)


def test_only_writers_in_no_declared_order_get_a_warning():
    (warning,) = run(Writer, a={}, b={})[1]
    assert "a and b both write int" in warning
    assert run(Writer, a={}, b={"after": "a"}, c={"after": "b"}, d={"phase": "act"})[1] == []


class NeedsTime(esper.Processor):
    def process(self, dt):
        pass


@pytest.mark.parametrize(
    ("system", "message"),
    [(Note, "not the class"), (object(), "no system"), (NeedsTime(), "no arguments")],
)
def test_mistakes_are_caught_when_adding(system, message):
    with pytest.raises(InputError, match=message):
        Schedule(World()).add(system)
