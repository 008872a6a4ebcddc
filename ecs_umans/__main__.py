"""`python -m ecs_umans` is the `ecs-umans` command."""

import sys

from ecs_umans.cli import main

sys.exit(main())
