"""The report: one web page, with the pictures in it."""

import base64
from collections.abc import Mapping
from os import PathLike
from pathlib import Path

from lxml import html
from lxml.html import builder as tag

from ecs_umans.validation.judgement import Judgement
from ecs_umans.validation.suite import TESTS
from ecs_umans.version import __version__
from ecs_umans.views.files import writing

_STYLE = """body { max-width: 62em; margin: 2em auto; font: 15px system-ui, sans-serif }
td, th { padding: 3px 14px 3px 0; text-align: left; vertical-align: top }
img { max-width: 100% }
.FAILED { color: #c00; font-weight: bold } .passed { color: #070 }"""
_CAVEAT = (
    "The RiMEA tests follow the public suites of JuPedSim and Vadere, not the guideline's text. "
    "The recordings are from the Pedestrian Dynamics Data Archive, Forschungszentrum Jülich."
)


def write_report(
    file: str | PathLike[str], subject: str, judgements: Mapping[str, Judgement]
) -> None:
    from ecs_umans.views.figures import new_figure, png_bytes

    title = f"Validation of {subject}"
    table, sections = tag.TABLE(tag.TR(*map(tag.TH, ("Test", "", "Found", "Required")))), []
    for name, judgement in judgements.items():
        verdict = tag.TD(judgement.verdict, tag.CLASS(judgement.verdict))
        link = tag.TD(tag.A(TESTS[name], href=f"#{name}"))
        table.append(tag.TR(link, verdict, tag.TD(judgement.found), tag.TD(judgement.required)))
        judgement.draw((figure := new_figure(3.4, 6)).subplots())
        picture = f"data:image/png;base64,{base64.b64encode(png_bytes(figure)).decode()}"
        summary = (
            f"{judgement.verdict.capitalize()}: {judgement.found}. Required: {judgement.required}."
        )
        sections += [
            tag.H2(TESTS[name], id=name),
            tag.P(summary),
            tag.IMG(src=picture, alt=TESTS[name]),
        ]
    page = tag.HTML(
        tag.HEAD(tag.META(charset="utf-8"), tag.TITLE(title), tag.STYLE(_STYLE)),
        tag.BODY(tag.H1(title), tag.P(f"By ecs_umans {__version__}. {_CAVEAT}"), table, *sections),
    )
    with writing(Path(file), (".html", ".htm")):
        Path(file).write_bytes(html.tostring(page, doctype="<!doctype html>", encoding="utf-8"))
