"""A stream of XML elements with their line numbers, from files as UMANS accepts them.

UMANS's parser is lenient in two ways that real files rely on: a comment may contain `--`, and a
file may have several top-level elements. Both are mended here, before lxml sees the text.

No tree is built, since that of a million agents takes gigabytes. A reader visits each element
once, in order, through `Element.children`.
"""

import codecs
import json
import re
from collections import deque
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from lxml import etree

from ecs_umans.errors import FileError, Problem

_WRAPPER = "file"
_COMMENT = re.compile(r"<!--.*?(-->|\Z)", re.DOTALL)
_DECLARATION = re.compile(r"\s*(<\?xml\s[^<>]*\?>)")
_DOCTYPE = re.compile(r"<!DOCTYPE[^<>\[]*(>|\[)")
_PIECE = re.compile(r"[^\n]{0,65536}\n?")
_POSITION = re.compile(r", line \d+, column \d+$")


class Element:
    __slots__ = ("_depth", "_stream", "attributes", "line", "tag")

    tag: str
    attributes: Mapping[str, str]
    line: int
    _depth: int
    _stream: "_Stream"

    @property
    def file(self) -> Path:
        return self._stream.file

    def children(self) -> Iterator["Element"]:
        """Each child, once. Whatever of a child was not read is skipped."""
        pending, feed = self._stream.pending, self._stream.feed
        while (pending or feed()) and pending[0]._depth > self._depth:
            if (element := pending.popleft())._depth == self._depth + 1:
                yield element

    def shape_and_values(self) -> tuple[object, list[str]]:
        """Look ahead: what tags and attributes it has, all the way down; and their values."""
        stream, depth = self._stream, self._depth
        while not (stream.pending and stream.pending[-1]._depth <= depth) and stream.feed():
            pass
        shape: list[object] = [*self.attributes]
        values = [*self.attributes.values()]
        for element in stream.pending:
            if element._depth <= depth:
                break
            shape += element._depth, element.tag, *element.attributes
            values += element.attributes.values()
        return tuple(shape), values


def top_level_elements(file: Path, data: bytes, strays: list[Problem]) -> Iterator[Element]:
    """Raises FileError at the first thing that is not XML. Text between tags goes to `strays`."""
    stream = _Stream(file, data, strays)
    if stream.feed():
        yield from stream.pending.popleft().children()


class _Stream:
    """Feeds lxml a line at a time, because its own line numbers stop at 65,535."""

    def __init__(self, file: Path, data: bytes, strays: list[Problem]) -> None:
        self.file = file
        self.line = 1
        self.pending: deque[Element] = deque()
        self.open_elements: list[Element] = []
        self._strays = strays
        self._feeding = self._feed(data)

    def feed(self) -> bool:
        """Read on until there is another element. Returns False at the end of the file."""
        return next(self._feeding, False)

    def _feed(self, data: bytes) -> Iterator[bool]:
        # The text goes back to the very same bytes, so what they mean is still lxml's decision.
        codec = json.detect_encoding(data)
        encode = codecs.getincrementalencoder(codec)("surrogateescape").encode
        target: Any = self  # lxml needs only some of a target's methods
        parser = etree.XMLParser(target=target, resolve_entities=False, no_network=True)
        try:
            text = self._well_formed(data.decode(codec, "surrogateescape"))
            for piece in map(re.Match.group, _PIECE.finditer(text)):
                known = len(self.pending)
                parser.feed(encode(piece))
                self.line += piece[-1:] == "\n"
                if len(self.pending) > known:
                    yield True
            if len(self.open_elements) > 1:
                unclosed = self.open_elements[-1]
                raise self._fault(unclosed.line, f"<{unclosed.tag}> is never closed; close it")
            parser.feed(encode(f"</{_WRAPPER}>"))
            parser.close()
        except UnicodeError:
            raise self._fault(None, "this is not text; save it as UTF-8") from None
        except etree.XMLSyntaxError as error:
            raise self._fault(error.lineno, _explain(error)) from None

    def _well_formed(self, text: str) -> str:
        """Without comments, and inside one element. Every line keeps its number."""

        def blank_comment(comment: re.Match[str]) -> str:
            if not comment[1]:
                raise self._fault(_line_of(comment), "this comment never ends; close it with -->")
            return _blank(comment)

        def blank_doctype(doctype: re.Match[str]) -> str:
            if doctype[1] == "[":
                message = (
                    "a DOCTYPE with entities is not read; write their values out and remove it"
                )
                raise self._fault(_line_of(doctype), message)
            return _blank(doctype)

        text = text.replace("\r\n", "\n").replace("\r", "\n")
        text = _DOCTYPE.sub(blank_doctype, _COMMENT.sub(blank_comment, text))
        if declaration := _DECLARATION.match(text):
            head, rest = declaration[1].replace("\n", " "), text[declaration.end() :]
            return f"{head}<{_WRAPPER}>{_blank(declaration)}{rest}"
        return f"<{_WRAPPER}>{text}"

    def _fault(self, line: int | None, message: str) -> FileError:
        return FileError([Problem(self.file, line, message)])

    # lxml calls these four.

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        element = Element()  # no __init__: this runs four million times for a million agents
        element.tag = tag.rpartition("}")[2] if "}" in tag else tag
        element.attributes, element.line = attributes, self.line
        element._depth, element._stream = len(self.open_elements), self
        self.pending.append(element)
        self.open_elements.append(element)

    def end(self, tag: str) -> None:
        self.open_elements.pop()

    def data(self, text: str) -> None:
        if not text.isspace():
            line = self.line - text.lstrip().count("\n")
            message = f"the text {text.strip()[:40]!r} is ignored; is a < missing?"
            self._strays.append(Problem(self.file, line, message))

    def close(self) -> None:
        pass


def _blank(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")


def _line_of(match: re.Match[str]) -> int:
    return 1 + match.string.count("\n", 0, match.start())


def _explain(error: etree.XMLSyntaxError) -> str:
    reason = _POSITION.sub("", error.msg).strip().replace(f"{_WRAPPER} line 1", "nothing is open")
    if "encoding" in reason.lower():
        return f"{reason}; save the file as UTF-8, or declare its encoding in the first line"
    return f"this is not well-formed XML ({reason}); check the tags and quotes up to here"
