"""From an <Outputs> element to `Outputs`."""

from typing import Any

from ecs_umans.declarations.attributes import Attribute
from ecs_umans.errors import InputError
from ecs_umans.geometry.shapes import Area, Line
from ecs_umans.geometry.space import Space
from ecs_umans.processors import OutputFile, OutputProcessor, Outputs, output_processors
from ecs_umans.processors.plan import check_outputs
from ecs_umans.processors.wiring import ProcessorName
from ecs_umans.scenario.checking import Checker, Form, form_of
from ecs_umans.scenario.elements import Element
from ecs_umans.scenario.includes import FILE, Files

_ID = Attribute(name="id", xml="id", kind=str)
_NAME = Attribute(name="name", xml="name", kind=ProcessorName)
_SIDES = [
    Attribute(name=side, xml=side, kind=float, default=None, unit="m")
    for side in ("xmin", "ymin", "xmax", "ymax")
]
_FORMS = {Area: Form([_ID, *_SIDES]), Line: Form([_ID])}


class OutputsReader:
    def __init__(self, checker: Checker, files: Files) -> None:
        self.outputs = Outputs()
        self._checker, self._files = checker, files

    def read(self, element: Element) -> None:
        with self._checker.strictly():  # or a typing mistake could switch an assertion off
            for block in self._files.block(element, "Outputs"):
                self._read_block(block)

    def check(self, space: Space) -> None:
        """Report, at their elements, the errors that only show once everything is wired up."""
        with self._checker.about(self.outputs):
            check_outputs(self.outputs, space)

    def _read_block(self, block: Element) -> None:
        checker, errors_before = self._checker, len(self._checker.errors)
        settings = checker.values(block, form_of(Outputs, FILE))
        processors: list[OutputProcessor] = []
        files: list[OutputFile] = []
        areas: dict[str, Area] = {}
        lines: dict[str, Line] = {}
        tags = ["MeasurementArea", "MeasurementLine", "Processor", "OutputFile"]
        for tag, child in checker.children(block, many=tags):
            if tag == "MeasurementArea":
                self._read_shape(child, Area, areas)
            elif tag == "MeasurementLine":
                self._read_shape(child, Line, lines)
            elif tag == "Processor":
                processors.append(checker.build_chosen(child, _NAME, output_processors()))
                checker.expect_no_children(child)
            else:
                files.append(checker.build(child, OutputFile))
                checker.expect_no_children(child)
        if len(checker.errors) == errors_before:
            with checker.about(block):
                self.outputs = Outputs(
                    **settings, processors=processors, files=files, areas=areas, lines=lines
                )

    def _read_shape(self, element: Element, kind: Any, shapes: dict[str, Any]) -> None:
        errors_before = len(self._checker.errors)
        sides = self._checker.values(element, _FORMS[kind])
        points = self._checker.points(element)
        if len(self._checker.errors) > errors_before:
            return
        name = sides.pop("id")
        try:
            if name in shapes or kind.coerce(name) != name:
                raise InputError("needs an id of its own, of one word")
            if sides and (points or len(sides) < len(_SIDES)):
                raise InputError("takes either <Point>s, or all of xmin, ymin, xmax and ymax")
            shapes[name] = Area.rectangle(**sides) if sides else kind(points)
        except InputError as error:
            self._checker.error(element, f"<{element.tag}> {name!r} {error}")
