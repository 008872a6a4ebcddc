"""Test a policy on the standard cases, and on replicas of recorded experiments."""

import argparse
from pathlib import Path

from ecs_umans.cli.options import add_plugin_option, number
from ecs_umans.cli.terminal import Status, say

_STYLES = {"passed": "green", "FAILED": "bold red", "plotted": ""}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--policy", metavar="NAME|FILE", default="pedestrian", help="(default: pedestrian)"
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        type=Path,
        default=Path("validation.html"),
        help="the report (default: validation.html)",
    )
    parser.add_argument(
        "--test",
        metavar="NAME",
        action="append",
        default=[],
        help="only this, such as 12b, kretz-1.0 or imo-4; may be repeated",
    )
    parser.add_argument(
        "--seeds",
        metavar="N",
        type=number(int, at_least=1),
        default=5,
        help="runs of each replica (default: 5)",
    )
    parser.add_argument(
        "--radius",
        metavar="M",
        type=number(float, above=0, unit="m"),
        help="of everyone (default: their population's)",
    )
    add_plugin_option(parser)


def execute(options: argparse.Namespace) -> Status:
    from ecs_umans.cli.progress import spinner
    from ecs_umans.validation import TESTS, validate, write_report
    from ecs_umans.validation.report import total_of
    from ecs_umans.views.files import require_suffix

    require_suffix(options.output, (".html", ".htm"))
    judgements = {}
    with spinner("Simulating"):
        for name, judgement in validate(
            options.policy, tests=options.test, seeds=options.seeds, radius=options.radius
        ):
            judgements[name] = judgement
            required = f" (required: {judgement.required})" if judgement.passed is False else ""
            say(
                f"{judgement.verdict:<8}{TESTS[name]:<35} {judgement.found}{required}",
                _STYLES[judgement.verdict],
            )
        write_report(
            options.output, options.policy, judgements, seeds=options.seeds, radius=options.radius
        )
    say(f"{total_of(judgements)} The report is in {options.output}.")
    if any(TESTS[name].startswith(("RiMEA", "IMO", "ISO")) for name in judgements):
        say("The tests of RiMEA, IMO and ISO are second-hand, and do not follow those texts.")
    has_failed = any(each.passed is False for each in judgements.values())
    return Status.FAILED if has_failed else Status.DONE
