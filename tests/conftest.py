import gc

import pytest
from hypothesis import HealthCheck, settings

from ecs_umans import sph, systems  # noqa: F401 (which define the built-in ones)
from ecs_umans.cli import main
from ecs_umans.costs import cost_function
from ecs_umans.costs.optimisers import optimiser
from ecs_umans.declarations.blocks import SHIPPED_PLUGINS
from ecs_umans.ecs import component, plugin, system
from ecs_umans.processors import output_processor

# The same examples every run, and no deadline, since the first example may have to compile.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.register_profile("long", settings.get_profile("seeded"), max_examples=2000)
settings.register_profile("short", settings.get_profile("seeded"), max_examples=10)  # for Wine
settings.load_profile("seeded")

gc.set_threshold(50_000)  # compiling makes millions of objects, and each search walks them all


@pytest.fixture(autouse=True, scope="module")
def _spare_the_collector_what_earlier_files_left():
    """That is mostly compiled code, which would make each `gc.collect()` take a second."""
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True)
def _forget_classes_defined_in_a_test(monkeypatch):
    modules = component, cost_function, output_processor, system
    registries = optimiser.OWN_OPTIMISERS, plugin._BY_TAG, *(each._BY_NAME for each in modules)
    for tag in SHIPPED_PLUGINS:  # or these would be forgotten too
        plugin.plugin_class(tag)
    for registry in registries:
        monkeypatch.setattr(registry, "_by_lower_case", dict(registry._by_lower_case))


@pytest.fixture
def cli(capsys):
    """Run the command in this process. Returns its exit status, its output and its errors."""

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as leaving:
            status = leaving.code
        return (status, *capsys.readouterr())

    return run
