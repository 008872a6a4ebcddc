"""The report as one web page. Each function is one of its sections."""

from collections.abc import Iterator, Mapping
from importlib import resources
from typing import Any

import numpy as np
import pyarrow.compute

from ecs_umans.errors import counted
from ecs_umans.reports import pictures
from ecs_umans.reports.cells import WINDOW
from ecs_umans.reports.levels import BANDS, CONGESTED, LETTERS
from ecs_umans.reports.markup import (
    MISSING,
    Column,
    bullets,
    element,
    number,
    paragraph,
    picture,
    section,
    table,
)
from ecs_umans.reports.site import Site
from ecs_umans.reports.survey import SLOW
from ecs_umans.reports.tables import PEAK_SPAN
from ecs_umans.results.tables import Table
from ecs_umans.studies.percentiles import FEWEST_FOR_P95

Tables = Mapping[str, Table]

_MOST_DOORS, _MOST_QUEUES, _MOST_LINES = 40, 20, 6
_LEFT_OUT = "This is left out, since the stored run lacks some of the positions."


def page_of(name: str, tables: Tables, site: Site) -> str:
    style = resources.files(__package__).joinpath("report.css").read_text("utf-8")
    page = _Page(tables, site)
    parts = [
        "<!DOCTYPE html>",
        '<html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        element("title", f"{name}: crowd simulation report"),
        f"<style>{style}</style></head><body>",
        element("p", "Crowd simulation report", "kicker"),
        element("h1", name),
        *page.summary(),
        section("Time to clear", *page.clearing()),
        section("Evacuation curve", *page.curve()),
        section(
            "Exits, floors and sources" if site.layers else "Exits and sources", *page.groups()
        ),
        section("Flows at doors and stairs" if site.layers else "Flows at doors", *page.flows()),
        section("Queues", *page.queues()),
        section("Levels of service and congestion", *page.crowding()),
        section("Settings", table("settings", tables["settings"], _texts("name", "value"), 500)),
        section("Warnings", *page.warnings()),
        section("Limits of the model", bullets(list(tables["limits"]["limit"]))),
        "</body></html>\n",
    ]
    return "\n".join(parts)


def headline(tables: Tables) -> dict[str, str]:
    """The few figures that sum a report up, by their labels."""
    (row,), runs = tables["clearing"].arrow.to_pylist(), tables["runs"]
    failed = any(runs["error"]) or not np.isfinite(runs["stopped"]).any()

    def seconds(name: str) -> str:
        if row[name] is not None:
            return f"{row[name]:,.1f} s"
        if failed:
            return "unknown"
        # Even a median between a run that cleared and one that did not has a least value.
        least = np.fmin(runs["cleared"], runs["stopped"])
        return f"over {np.median(least) if name == 'median' else np.nanmin(runs['stopped']):,g} s"

    if row["runs"] == 1:
        left = f"{runs['left'][0]:,} of {runs['people'][0]:,}"
        return {"Time to clear": seconds("max"), "People who left": left}
    return {
        "95th percentile" if row["runs"] >= FEWEST_FOR_P95 else "Slowest run": seconds("p95"),
        "Median": seconds("median"),
        "Fastest run": seconds("min"),
        "Runs that cleared": f"{row['cleared']:,} of {row['runs']:,}",
    }


class _Page:
    def __init__(self, tables: Tables, site: Site) -> None:
        self._tables, self._site = tables, site
        (self._clearing,) = tables["clearing"].arrow.to_pylist()
        self._runs: int = self._clearing["runs"]
        self._is_one = self._runs == 1
        self._people: Column = "people", 0 if self._is_one else 1
        self._last: dict[str, Column] = {"last_mean": ("last (s)", 1)}
        if not self._is_one:
            high = "95th" if self._runs >= FEWEST_FOR_P95 else "slowest"
            self._last = {"last_mean": ("last, mean (s)", 1), "last_p95": (f"last, {high} (s)", 1)}
        self._flows: dict[str, Column] = {
            "people": self._people,
            "first": ("first (s)", 1),
            **self._last,
            "flow": ("flow (1/s)", 2),
            "peak_flow": ("peak (1/s)", 2),
        }
        self._has_gaps = bool(np.isnan(tables["people"]["queued"]).any())

    def summary(self) -> Iterator[str]:
        people = np.nanmax(self._tables["runs"]["people"])
        floors = f" on {counted(len(self._site.floors), 'floor')}" * bool(self._site.layers)
        yield paragraph(
            f"{counted(int(people), 'person', 'people')}{floors}, in {counted(self._runs, 'run')}. "
            "The time to clear runs from the start of the simulation until the last person has "
            "left."
        )
        cards = (
            f"<div>{element('dt', label)}{element('dd', text)}</div>"
            for label, text in headline(self._tables).items()
        )
        yield f"<dl class=cards>{''.join(cards)}</dl>"
        warnings = self._tables["warnings"].arrow.to_pylist()
        doubts = [_sentence(row["warning"]) for row in warnings if row["runs"] is None]
        if others := len(warnings) - len(doubts):
            doubts.append(f"The simulation gave {counted(others, 'warning')}, listed at the end.")
        if doubts:
            yield f"<aside>{element('strong', 'Read with care')}{bullets(doubts)}</aside>"

    def clearing(self) -> Iterator[str]:
        runs = self._tables["runs"]
        counts: dict[str, Column] = {name: (name, 0) for name in ("people", "left", "remaining")}
        times: dict[str, Column] = {"cleared": ("cleared (s)", 1), "stopped": ("stopped (s)", 1)}
        each_run = {"seed": ("seed", 0), **counts, **times, **_texts("error")}
        if self._is_one:
            yield table("runs", runs, each_run)
            return
        yield paragraph(
            "The runs differ only in their seed, which decides all that is drawn at random. Of n "
            "runs, the 95th percentile is the one whose rank is 0.95 × (n + 1), rounded up. With "
            f"{FEWEST_FOR_P95} runs or more, a further run takes longer at most one time in "
            "twenty. The true percentile is below its bound with 95% confidence, and it takes 59 "
            "runs to have a bound. A run that did not clear counts as the slowest, and a figure "
            f"that depends on its time is shown as {MISSING}."
        )
        headings = {
            "min": "fastest",
            "median": "median",
            "mean": "mean",
            "sd": "standard deviation",
        }
        headings |= {"p95": "95th percentile", "p95_bound": "its bound", "max": "slowest"}
        columns: dict[str, Column] = {key: (f"{text} (s)", 1) for key, text in headings.items()}
        yield table("clearing", self._tables["clearing"], {"runs": ("runs", 0), **columns})
        if self._clearing["cleared"]:
            p95 = self._clearing["p95"] if self._runs >= FEWEST_FOR_P95 else None
            caption = "Each run that cleared, from the fastest up. Table “runs”."
            yield picture(pictures.spread_chart(runs, p95), caption)
        if self._clearing["cleared"] < self._runs:
            yield paragraph("These runs did not clear:")
            yield table("runs", Table(runs.arrow.filter(runs.arrow["cleared"].is_null())), each_run)

    def curve(self) -> Iterator[str]:
        people = np.nanmax(self._tables["runs"]["people"])
        chart = pictures.curve_chart(self._tables["curve"], people, self._is_one)
        yield picture(chart, "How many have left by each time. Table “curve”.")

    def groups(self) -> Iterator[str]:
        yield paragraph(
            "Times count from the start, and say when people left by an exit. "
            + self._over_the_runs("Counts and first times are means over the runs. ")
            + "The flow is the mean from the first person to the last, and the peak is that of the "
            f"busiest {PEAK_SPAN:g} s."
        )
        yield element("h3", "By exit")
        yield self._table("exits", _texts("exit") | self._flows, "Nobody left.")
        columns = {
            "people": self._people,
            "remaining": ("remaining", self._people[1]),
            "median": ("half have left (s)", 1),
            **self._last,
        }
        if self._site.layers:
            yield element("h3", "By the floor that people start on")
            yield self._table("floors", _texts("floor") | columns, "Nobody came.")
        yield element("h3", "By source")
        yield self._table("sources", _texts("source") | columns, "Nobody came.")

    def flows(self) -> Iterator[str]:
        flows: dict[str, Column] = {"width": ("width (m)", 2), **self._flows}
        flows["specific_flow"] = "flow per metre", 2
        if self._has_gaps:
            yield paragraph(_LEFT_OUT)
        else:
            yield paragraph(
                "Each person counts once, on last passing. An opening is a narrow place in the "
                "plan that was not named as a door, and goes by its position. The busiest come "
                "first."
            )
            doors = self._tables["doors"].arrow.sort_by(
                [("kind", "ascending"), ("people", "descending")]
            )
            columns = _texts("kind", "name", "floor") | flows
            yield (
                table("doors", Table(doors), columns, _MOST_DOORS)
                if len(doors)
                else paragraph("Nobody passed a door or a narrow opening.")
            )
        if len(self._tables["stairs"]):
            yield element("h3", "Stairs and escalators")
            yield paragraph("A person counts on stepping off onto the next floor.")
            ends: dict[str, Column] = {"floor": ("from", None), "to": ("to", None)}
            yield table("stairs", self._tables["stairs"], _texts("name") | ends | flows, 200)
        if len(self._tables["services"]):
            yield element("h3", "Service points")
            yield paragraph("A person counts when their service ends.")
            columns = _texts("name", "floor") | {"servers": ("servers", 0)} | self._flows
            yield table("services", self._tables["services"], columns)

    def queues(self) -> Iterator[str]:
        queues = self._tables["queues"]
        yield paragraph(
            f"Whoever is in congestion, or has set out and is slower than {SLOW:g} m/s, is in the "
            "queue for the next door, opening, stair or exit that they pass. Their wait is the "
            "time that they spend so, and the figures are of those who wait at all. At a service "
            "point the wait runs from joining the queue until being served, and everyone counts. "
            "The queues that cost the most time come first."
        )
        if self._has_gaps:
            yield paragraph("Only service points are shown: the stored run lacks some positions.")
        if not len(queues):
            yield "" if self._has_gaps else paragraph("Nobody had to queue.")
            return
        yield self._caution()
        longest: dict[str, Column] = {"longest_max": ("longest queue", 0)}
        if not self._is_one:
            longest = {"longest_mean": ("longest, mean", 1), "longest_max": ("longest, any run", 0)}
        columns = _texts("kind", "name", "floor", "to") | {"people": self._people} | longest
        columns |= {"wait_mean": ("mean wait (s)", 1), "wait_p95": ("95th (s)", 1)}
        yield table("queues", queues, columns | {"wait_max": ("longest wait (s)", 1)}, _MOST_QUEUES)
        series = {
            _label(row): self._lengths_at(row) for row in queues.arrow[:_MOST_LINES].to_pylist()
        }
        mean = self._over_the_runs(", as the mean over the runs")
        caption = f"The lengths of the costliest queues{mean}. Table “queue_lengths”."
        yield picture(pictures.queue_chart(self._tables["curve"]["time"], series), caption)

    def _lengths_at(self, queue: Mapping[str, Any]) -> tuple[Any, Any]:
        lengths = self._tables["queue_lengths"]
        for name in "kind", "name", "floor", "to":
            lengths = _where(lengths, name, queue[name])
        return lengths["time"], lengths["mean"]

    def crowding(self) -> Iterator[str]:
        cells, site = self._tables["cells"], self._site
        if not len(cells):
            yield paragraph(
                _LEFT_OUT if self._has_gaps else "Nobody stayed long enough to be seen."
            )
            return
        yield paragraph(
            f"The density at a spot is that of the walkable part of the {WINDOW:g} × {WINDOW:g} m "
            "around it. Its level of service, from Fruin's A (free) to F (jammed), goes by its "
            "worst ten seconds. The stair's bands hold on flights, the queue's in places that are "
            "meant for waiting, and the walkway's everywhere else. Congestion is a density of over "
            f"{CONGESTED:g} people per m², where a walkway's level F begins. Nobody on an "
            "escalator counts as congested."
            + self._over_the_runs(" Densities and times are means over the runs.")
        )
        yield _bands_key()
        yield self._caution()
        areas: dict[str, Column] = {letter: (f"{letter} (m²)", 0) for letter in LETTERS}
        yield table("levels", self._tables["levels"], _texts("floor", "bands") | areas)
        yield element("h3", "Time in congestion")
        yield paragraph(
            "Person-seconds are summed over everyone"
            + (
                " on a floor, or on the stairs that rise from it. The other figures are of the "
                "people who start on that floor, wherever they meet congestion."
                if site.layers
                else ". The mean and the 95th percentile are of all the people."
            )
        )
        columns = _texts("floor") | {"on_floor": ("person-seconds", 0)}
        columns |= {"on_stairs": ("on its stairs", 0)} if site.layers else {}
        columns |= {"people": ("people affected", self._people[1]), "time_mean": ("mean (s)", 1)}
        columns |= {"time_p95": ("95th (s)", 0), "time_max": ("longest (s)", 0)}
        yield table("congestion", self._tables["congestion"], columns)
        bounds, longest = pictures.map_bounds(site, cells), cells["congested"].max()
        for layer in reversed(site.floors):
            name = site.surfaces[layer].name
            maps = pictures.floor_maps(site, layer, _where(cells, "floor", name), bounds, longest)
            which = f"Floor {name}, with any stairs that rise from it. " * bool(site.layers)
            yield picture(
                maps,
                f"{which}White ground was not used, or never congested. Table “cells”.",
                is_map=True,
            )

    def warnings(self) -> Iterator[str]:
        texts = [
            _sentence(row["warning"])
            + (f" (In {counted(row['runs'], 'run')}.)" if row["runs"] and not self._is_one else "")
            for row in self._tables["warnings"].arrow.to_pylist()
        ]
        yield bullets(texts) if texts else paragraph("There were none.")

    def _table(self, name: str, columns: Mapping[str, Column], otherwise: str) -> str:
        whole = self._tables[name]
        return table(name, whole, columns, 200) if len(whole) else paragraph(otherwise)

    def _over_the_runs(self, text: str) -> str:
        return "" if self._is_one else text

    def _caution(self) -> str:
        if self._clearing["cleared"] == self._runs:
            return ""
        return element("aside", "Not everyone had left, so the true figures may be higher.")


def _texts(*names: str) -> dict[str, Column]:
    return {name: (name, None) for name in names}


def _where(whole: Table, column: str, value: str) -> Table:
    return Table(whole.arrow.filter(pyarrow.compute.equal(whole.arrow[column], value)))


def _sentence(message: str) -> str:
    return f"{message[:1].upper()}{message[1:].rstrip('.')}."


def _label(queue: Mapping[str, Any]) -> str:
    floors = " to ".join(filter(None, (queue["floor"], queue["to"])))
    return f"{queue['kind']} {queue['name']}" + f", {floors}" * bool(floors)


def _bands_key() -> str:
    head = "".join(
        f'<th class=n><i style="background:{colour}"></i>{letter}</th>'
        for letter, colour in zip(LETTERS, pictures.LEVEL_COLOURS, strict=True)
    )
    rows = "".join(
        f"<tr>{element('td', name)}"
        + "".join(element("td", f"to {number(limit, 2)}", "n") for limit in limits)
        + f"{element('td', 'more', 'n')}</tr>"
        for name, limits in BANDS.items()
    )
    return f"<table class=short><thead><tr><th>people per m²</th>{head}</tr></thead>{rows}</table>"
