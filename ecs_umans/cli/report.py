"""Write a page on the time to clear, the queues and the densities, for a scenario or a run."""

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING

from ecs_umans.cli.options import (
    add_plugin_option,
    add_quiet_option,
    add_scenario_changes,
    chosen_scenario,
    outline,
)
from ecs_umans.cli.study_options import add_seeds_and_jobs, execution
from ecs_umans.cli.terminal import Status, complain, say, show_table
from ecs_umans.errors import InputError, counted
from ecs_umans.files.names import STUDY

if TYPE_CHECKING:
    from ecs_umans.reports import Report

_FOR_A_SCENARIO = "seeds seed jobs scheduler policy end_time set route system plugin".split()  # noqa: SIM905
_MOST_WARNINGS = 8


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "scenario",
        metavar="SCENARIO|FOLDER",
        help="an XML file, the name of a shipped scenario, or the result folder of a run",
    )
    parser.add_argument(
        "-o", "--output", metavar="FILE", default="report.html", help="(default: report.html)"
    )
    parser.add_argument("--tables", metavar="DIR", help="write each table there too, as CSV")
    add_seeds_and_jobs(parser, "runs of the scenario (default: 20)")
    add_scenario_changes(parser)
    add_plugin_option(parser)
    add_quiet_option(parser)


def execute(options: argparse.Namespace) -> Status:
    from ecs_umans.cli.progress import spinner
    from ecs_umans.reports.page import headline
    from ecs_umans.reports.reporting import PAGE_SUFFIXES, is_result_folder
    from ecs_umans.reports.small_print import ONE_RUN
    from ecs_umans.views.files import require_suffix

    require_suffix(Path(options.output), PAGE_SUFFIXES)
    _require_room(Path(options.output), is_folder=False)
    if options.tables is not None:
        _require_room(Path(options.tables), is_folder=True)
    found = (_of_folder if is_result_folder(options.scenario) else _of_scenario)(options)
    with spinner("Drawing", quiet=options.quiet):
        found.save(options.output)
        if options.tables is not None:
            found.save_tables(options.tables)

    # That one run has no spread is no surprise to whoever asked for one, so it is only mentioned.
    warnings = [row for row in found["warnings"].arrow.to_pylist() if row["warning"] != ONE_RUN]
    for row in warnings[:_MOST_WARNINGS]:
        runs = f"in {counted(row['runs'], 'run')}: " if row["runs"] else ""
        complain("warning", runs + row["warning"])
    if len(warnings) > _MOST_WARNINGS:
        complain("warning", f"the page has {len(warnings) - _MOST_WARNINGS:,} more")
    if not options.quiet:
        show_table(f"{found.name}: time to clear", headline(found).items())
        if len(found["runs"]) == 1:
            say(f"Note that {ONE_RUN}.")
        tables = "" if options.tables is None else f" The tables are in {options.tables}."
        say(f"Open {options.output} in a browser, or print it from there.{tables}")
    return Status.FAILED if any(found["runs"]["error"]) else Status.DONE


def _of_folder(options: argparse.Namespace) -> "Report":
    from ecs_umans.cli.progress import frame_progress
    from ecs_umans.reports.reporting import report_on_folder

    for name in (name for name in _FOR_A_SCENARIO if getattr(options, name)):
        raise InputError(
            f"{options.scenario} holds one finished run; leave out --{name.replace('_', '-')}, or "
            "name the scenario"
        )
    with frame_progress(options.quiet) as progress:
        return report_on_folder(Path(options.scenario), progress)


def _of_scenario(options: argparse.Namespace) -> "Report":
    from ecs_umans.reports.reporting import USUAL_SEEDS, report_on_seeds
    from ecs_umans.studies.runner import Runner
    from ecs_umans.studies.sweeping import seeds_from

    scenario = chosen_scenario(options)
    seeds = seeds_from(options.seed, options.seeds or USUAL_SEEDS)
    if not options.quiet:
        say(outline(scenario))
    with execution(options, if_stopped="no report was written") as common:
        how = {name: common[name] for name in common.keys() - {"output", "seed", "seeds"}}
        return report_on_seeds(scenario, seeds, Runner("report", **how))


def _require_room(path: Path, *, is_folder: bool) -> None:
    """Before the runs, which may take hours."""
    if path.exists() and path.is_dir() != is_folder:
        kind = "file" if is_folder else "folder"
        raise InputError(f"cannot write {path}: it is a {kind}; choose another name")
    folders = [path, *path.absolute().parents][not is_folder :]
    home = next(each for each in folders if each.exists())
    if not (home.is_dir() and os.access(home, os.W_OK)):
        raise InputError(f"cannot write into {home}; choose another place for {path}")
    if is_folder and (path / STUDY).exists():
        raise InputError(f"{path} holds a study, whose runs.csv would be lost; choose another")
