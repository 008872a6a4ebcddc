"""A page for a client: how long a place takes to clear, where people queue, and how dense it gets.

A `Survey` watches the states of one run, live or stored, and leaves a small `RunRecord`. The
records of all runs make the tables, and the page shows nothing but those. Read `reporting.py`
first, then `survey.py` and `tables.py`.
"""

from ecs_umans.reports.reporting import Report, report

__all__ = ["Report", "report"]
