"""The base class of cost functions."""

from collections import namedtuple
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple

from ecs_umans.compiled.arrays import Doubles, Floats
from ecs_umans.compiled.float32 import f32
from ecs_umans.compiled.jit import helper
from ecs_umans.costs.body import Build
from ecs_umans.costs.perception import NEIGHBOUR_FIELDS, Agent
from ecs_umans.declarations.attributes import Declared, attribute, attributes_of
from ecs_umans.declarations.registry import Registry
from ecs_umans.ecs.bindings import bindings_of
from ecs_umans.formulas.views import as_kinds

_BY_NAME: Registry["CostFunction"] = Registry("cost function", shipped_in="ecs_umans.sph")
FORMS = ("cost", "force", "gradient", "half_planes")


class CostFunction(Declared):
    """How much one agent dislikes each velocity that it could take.

    A subclass declares its parameters as attributes, and is then known in XML by its class name.
    Its formula is one or more of these methods, which are compiled. There, `self` holds just the
    parameters, as float32.

    `cost(self, agent, nearby, candidates)`
        Fill `candidates.cost`. Infinity or NaN forbids a candidate.
    `gradient(self, agent, nearby) -> (x, y)`
        The gradient at the current velocity. Without it, `cost` is differenced.
    `half_planes(self, agent, nearby, planes) -> walls, total`
        The permitted velocities, for a cost that is least nearest to the preferred velocity.
    `force(self, agent, nearby) -> (x, y)`
        In place of all the above, which follow from it.
    """

    coeff: float = attribute(1.0, "weight in the policy's sum; 0 leaves it out")
    range: float = attribute(5.0, "how far it sees agents and walls", unit="m", at_least=0)
    obstacles: bool = attribute(True, "whether it sees walls")

    nan_is_an_error: ClassVar[bool] = False
    fitted_step: ClassVar[tuple[float, float] | None] = None
    """For a model that was fitted to recordings: the least and most delta_time it holds for."""
    radius_advice: ClassVar[str] = ""
    """For such a model: what the default radius does to it, and what to write instead."""
    function: ClassVar[Callable[..., Any] | None] = None
    """The plain function that it was made from, if any."""
    _Parameters: ClassVar[Any]
    _takes_bindings = True

    reads: ClassVar[Any] = ()
    """The components that `agent` and each of `nearby.agents` have as attributes."""
    first_pass: ClassVar[Any] = None
    """A `@system` that runs for its agents first, with its range and its like-named settings."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        taken = {*Agent._fields, *NEIGHBOUR_FIELDS}
        cls.reads = as_kinds(cls.reads, f"{cls.__name__}'s reads", taken)
        _BY_NAME.add(cls)
        cls._Parameters = _parameter_type(cls)

    def __post_init__(self) -> None:
        super().__post_init__()
        bindings_of(self)

    def body_build(self) -> Build:
        """How much room its agents need, for routing and for sources."""
        return Build()

    def compiled_self(self) -> tuple[Any, ...]:
        """What a compiled formula gets as `self`. A tuple lives in registers, unlike a record."""
        values = ((getattr(self, n), a.kind) for n, a in attributes_of(type(self)).items())
        parameters: tuple[Any, ...] = self._Parameters._make(
            f32(value) if kind is float and isinstance(value, float | int) else value
            for value, kind in values
        )
        return parameters


def _parameter_type(cls: type[CostFunction]) -> Any:
    make_type: Any = namedtuple
    kind = make_type(f"{cls.__name__}Parameters", attributes_of(cls), module=cls.__module__)
    # The compile cache refers to the type by this name, so the name has to lead to it.
    kind.__qualname__ = f"{cls.__qualname__}._Parameters"
    return kind


def forms_of(model: Any) -> tuple[str, ...]:
    """Which of the four methods a cost function has, in the order of `FORMS`."""
    defined = {name for base in model.__mro__ for name in vars(base)} - {*attributes_of(model)}
    return tuple(form for form in FORMS if form in defined)


def cost_functions() -> Mapping[str, type[CostFunction]]:
    """Every cost function, by its name in XML."""
    return _BY_NAME.classes()


class Candidates(NamedTuple):
    """The velocities that one agent considers."""

    vx: Floats
    vy: Floats
    cost: Doubles
    """In float64: a far goal adds so much to every cost that float32 could not rank them."""
    spare: Floats
    """`SPARE_ROWS` rows of working memory, with a place in each for every candidate."""
    ring: int
    """From candidate 1 on, directions repeat after this many. See `directions` and `alike`."""


SPARE_ROWS = 4


@helper
def directions(candidates: Candidates) -> int:
    """How many of the first candidates it takes to have one in each direction."""
    return min(candidates.ring + 1, len(candidates.cost))


@helper
def alike(candidates: Candidates, k: int) -> range:
    """One of those, and the later candidates that differ from it only in speed."""
    return range(k, len(candidates.cost), candidates.ring if k else len(candidates.cost))


Plane = tuple[float, float, float]
"""One of `HalfPlanes`: its normal's x and y, and its offset."""


class HalfPlanes(NamedTuple):
    """Plane k permits the velocities x with x·normal ≥ offset. Normals have length 1."""

    normal_x: Floats
    normal_y: Floats
    offset: Floats
