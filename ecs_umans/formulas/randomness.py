"""Keep generators of random numbers out of code that threads share."""

import inspect
import itertools
import random
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ecs_umans.errors import FileError, Problem
from ecs_umans.formulas.snapshot import Function, instructions


def refuse_generators(name: str, functions: Iterable[Function]) -> None:
    """numba compiles `random.random()`, but each thread would draw numbers of its own."""
    for function in functions:
        variables = function.__globals__ | dict(inspect.getclosurevars(function).nonlocals)
        for step, following in itertools.pairwise(instructions(function.__code__)):
            if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF") and step.positions:
                value = variables.get(step.argval)
                if _is_generator(value) or (value is np and following.argval == "random"):
                    message = (
                        f"{name} draws from a generator, so the seed would not repeat the run; "
                        "use noise(agent, index), from ecs_umans.costs.blocks"
                    )
                    file = Path(function.__code__.co_filename)
                    raise FileError([Problem(file, step.positions.lineno, message)])


def _is_generator(value: object) -> bool:
    generators = random.Random, np.random.RandomState, np.random.Generator
    is_module = value is random or value is np.random
    return is_module or isinstance(getattr(value, "__self__", value), generators)
