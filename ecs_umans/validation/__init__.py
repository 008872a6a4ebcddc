"""Hold a policy against the standard tests, and against recordings of real crowds."""

from ecs_umans.validation.report import write_report
from ecs_umans.validation.suite import TESTS, validate

__all__ = ["TESTS", "validate", "write_report"]
