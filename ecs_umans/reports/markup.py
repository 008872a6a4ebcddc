"""The pieces that the page is made of. Each takes plain text, and gives HTML."""

import base64
import io
import warnings
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

from ecs_umans.results.tables import Table

Column = tuple[str, int | None]
"""Its heading, and its decimals. Text has None."""

MISSING = "–"
_MOST_ROWS = 60
_SHORT_NAME = 18  # characters, which are kept on one line
_DPI = 170


def element(tag: str, text: str, style: str = "") -> str:
    return f"<{tag}{f' class={style}' if style else ''}>{escape(text)}</{tag}>"


def paragraph(text: str) -> str:
    return element("p", text)


def bullets(items: Sequence[str]) -> str:
    return f"<ul>{''.join(element('li', each) for each in items)}</ul>"


def section(title: str, *parts: str) -> str:
    return "\n".join(["<section>", element("h2", title), *parts, "</section>"])


def number(value: float | None, decimals: int) -> str:
    return MISSING if value is None else f"{value:,.{decimals}f}"


def table(name: str, whole: Table, columns: Mapping[str, Column], most: int = _MOST_ROWS) -> str:
    """A column of text that is empty throughout is left out, as the floor is in a flat world."""
    rows = whole.arrow.slice(0, most).to_pylist()
    shown = {
        key: column
        for key, column in columns.items()
        if column[1] is not None or any(row[key] for row in rows)
    }
    head = "".join(element("th", text, "" if d is None else "n") for text, d in shown.values())
    body = "\n".join(
        "<tr>"
        + "".join(_cell(row[key], decimals) for key, (_, decimals) in shown.items())
        + "</tr>"
        for row in rows
    )
    part = f" These are {most} of its {len(whole):,} rows." if len(whole) > most else ""
    caption = element("caption", f"Table “{name}”.{part}")
    style = "long" if len(rows) > 12 else "short"
    return (
        f"<table class={style} data-name={name}>{caption}<thead><tr>{head}</tr></thead>"
        f"<tbody>\n{body}\n</tbody></table>"
    )


def _cell(value: Any, decimals: int | None) -> str:
    if decimals is not None:
        return element("td", number(value, decimals), "n")
    return element("td", value or "", "name" if len(value or "") <= _SHORT_NAME else "")


def picture(figure: Any, caption: str, *, is_map: bool = False) -> str:
    """A chart stays sharp at any size. A map may have too many walls for that."""
    kind, media = ("png", "png") if is_map else ("svg", "svg+xml")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the tables have the name in full
        figure.savefig(memory := io.BytesIO(), format=kind, dpi=_DPI, bbox_inches="tight")
    data = base64.b64encode(memory.getvalue()).decode()
    image = f'<img alt="{escape(caption)}" src="data:image/{media};base64,{data}">'
    return f"<figure>{image}{element('figcaption', caption)}</figure>"
