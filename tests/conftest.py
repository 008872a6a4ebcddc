import pytest
from hypothesis import HealthCheck, settings

from ecs_umans.cli import main

# The same examples every run, and no deadline, since the first example may have to compile.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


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
