"""The options that say what to measure and how to write it, shared by `run` and `measure`."""

import argparse
import re
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ecs_umans.cli.options import number
from ecs_umans.cli.settings import class_and_settings
from ecs_umans.cli.terminal import Status, as_text, complain, say
from ecs_umans.errors import InputError
from ecs_umans.files.names import FORMATS

if TYPE_CHECKING:
    from ecs_umans.processors import OutputProcessor, Outputs
    from ecs_umans.results.tables import Results

_THINNING = {"every": "every", "start_time": "from_time", "end_time": "until_time"}

_MEANINGS_OF_MINUS_ONE = {
    "evacuationTime": "some never left; is the end_time too early?",
    "flow": "nobody crossed the line",
}


def add_format_option(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--format",
        action="append",
        type=str.lower,
        choices=FORMATS,
        help=f"how to write the results; may be repeated (default: {default})",
    )
    parser.set_defaults(default_format=default)


def add_measuring_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("measuring (see: ecs-umans list processors)")
    repeated: dict[str, Any] = {"action": "append", "default": []}
    group.add_argument(
        "-p",
        "--processor",
        metavar="'NAME [ATTRIBUTE=VALUE ...]'",
        help="add an output processor; may be repeated",
        **repeated,
    )
    group.add_argument(
        "--area", metavar="NAME=XMIN,YMIN,XMAX,YMAX", help="name an area; WKT works too", **repeated
    )
    group.add_argument("--line", metavar="NAME=X1,Y1,X2,Y2", help="name a line", **repeated)
    group.add_argument(
        "--outputs", metavar="FILE", help="an <Outputs> file, in place of the scenario's own"
    )
    group.add_argument(
        "--every", metavar="N", type=number(int, at_least=1), help="write only every n-th step"
    )
    seconds = number(float, unit="seconds")
    group.add_argument(
        "--from", dest="from_time", metavar="S", type=seconds, help="write no earlier step"
    )
    group.add_argument(
        "--until", dest="until_time", metavar="S", type=seconds, help="write no later step"
    )


def chosen_formats(options: argparse.Namespace) -> list[str]:
    if options.format and options.output is None:
        raise InputError("--format needs a folder to write to; add -o DIR")
    return options.format or [options.default_format]


def chosen_outputs(options: argparse.Namespace, outputs: "Outputs") -> "Outputs":
    """`outputs`, or the --outputs file in their place, with what the other options add."""
    from ecs_umans.scenario import load_outputs

    if options.outputs is not None:
        outputs = load_outputs(options.outputs)
    thinning = {name: getattr(options, option) for name, option in _THINNING.items()}
    return replace(
        outputs,
        processors=[*outputs.processors, *map(_processor, options.processor)],
        areas={**outputs.areas, **dict(_named(text, "--area") for text in options.area)},
        lines={**outputs.lines, **dict(_named(text, "--line") for text in options.line)},
        **{name: value for name, value in thinning.items() if value is not None},
    )


def report(results: "Results | None", options: argparse.Namespace) -> Status:
    """Print the values that describe the whole run, and any assertion that failed."""
    if not options.quiet:
        for name, value in results.summary.items() if results else ():
            meaning = _MEANINGS_OF_MINUS_ONE.get(name.partition("-PID")[0]) if value == -1 else None
            say(f"{name}: {as_text(value)}" + (f" ({meaning})" if meaning else ""))
        if results and options.output:
            say(
                f"Results are in {options.output}: "
                f"{', '.join(file.path.name for file in results.files)}"
            )
        else:
            say("No results were written; add -o DIR for that.")
    failures = results.failures if results else []
    for failure in failures:
        complain("failed", failure)
    return Status.FAILED if failures else Status.DONE


def _named(text: str, option: str) -> tuple[str, Any]:
    name, equals, shape = text.partition("=")
    if not equals or not re.fullmatch(r"[^\s,()]+", name.strip()):
        raise InputError(f"{option} {text!r} needs a name of one word; write {option} NAME=…")
    return name.strip(), shape


def _processor(text: str) -> "OutputProcessor":
    from ecs_umans.processors import output_processors
    from ecs_umans.processors.wiring import ProcessorName

    kind, settings = class_and_settings(
        "--processor", text, lambda name: output_processors()[ProcessorName.coerce(name)]
    )
    processor: OutputProcessor = kind(**settings)
    return processor
