"""The `ecs-umans` command. Each subcommand parses its arguments, calls the library and prints.

The library is imported inside the functions that need it, so that `--help` is instant.
"""

from ecs_umans.cli.main import main

__all__ = ["main"]
