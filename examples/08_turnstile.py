"""A plug-in: turnstiles that count people, with an XML block and a picture of their own."""

import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import esper
import numpy as np

from ecs_umans import (
    Component,
    InputError,
    Plugin,
    Simulation,
    System,
    ToricWorld,
    attribute,
    load_scenario,
)
from ecs_umans.components import Position
from ecs_umans.plugins import Line, Mark, Spec, children
from ecs_umans.views import draw_plan


class Turnstile(Spec):
    """It counts those who cross its line."""

    id: str = attribute(meaning="its name in the results")
    line: Line = attribute(meaning="`x1,y1,x2,y2`", unit="m")

    def check(self, scenario):
        if self.line.length < 0.5:
            yield f"turnstile {self.id} is only {self.line.length:.2g} m wide"


@dataclass
class Counter:
    """It stands beside a Turnstile, on an entity that is no agent."""

    passages: int = 0


class LastPosition(Component):
    """Where an agent was before this step's move."""

    x: float = 0.0
    y: float = 0.0


class RememberPositions(System):
    before = "Movement"
    reads = (Position,)
    writes = (LastPosition,)

    def process(self):
        for axis in "xy":
            self.world.columns(LastPosition)[axis] = self.world.columns(Position)[axis]


class CountPassages(System):
    after = "Movement"
    reads = (Turnstile, LastPosition, Position)
    writes = (Counter,)

    def process(self):
        starts, ends = self.points(LastPosition), self.points(Position)
        for _, (turnstile, counter) in esper.get_components(Turnstile, Counter):
            has_crossed, _ = turnstile.line.crossed(starts, ends)
            counter.passages += int(has_crossed.sum())

    def points(self, kind):
        return np.column_stack([self.world.columns(kind)[axis] for axis in "xy"])


class Turnstiles(Plugin):
    """Count the people who pass some lines, in either direction."""

    turnstiles: Sequence[Turnstile] = children(Turnstile, required=True)

    def check(self, scenario):
        if isinstance(scenario.world, ToricWorld):  # a jump across its seam would count
            raise InputError("turnstiles need a flat world; leave one of the two out")

    def build(self, world, schedule):
        for turnstile in self.turnstiles:
            esper.create_entity(turnstile, Counter())
        world.require(LastPosition)
        schedule.add(RememberPositions())
        schedule.add(CountPassages())

    def facts(self, world):
        found = sorted(esper.get_components(Turnstile, Counter))
        return {turnstile.id: counter.passages for _, (turnstile, counter) in found}

    def summary(self, world):
        for name, passages in self.facts(world).items():
            yield f"Turnstile {name} counted {passages}."

    def shapes(self, world):
        for turnstile in self.turnstiles:
            yield Mark(turnstile.line, "turnstile", name=turnstile.id, colour="purple")


STATION = """<Simulation delta_time="0.1" end_time="40">
  <World>
    <FloorPlan wkt="POLYGON ((0 0, 6 0, 6 1, 7 1, 7 0, 12 0, 12 6, 7 6, 7 5, 6 5, 6 6, 0 6, 0 0),
                             (6 2, 7 2, 7 4, 6 4, 6 2))"/>
  </World>
  <Policies file="pedestrian"/>
  <Navigation><Place id="platform" area="11,0,12,6"/></Navigation>
  <Sources><Source area="0,1,4,6" count="30" population="adults" journey="platform"/></Sources>
  <Turnstiles>
    <Turnstile id="south" line="6.5,1,6.5,2"/>
    <Turnstile id="north" line="6.5,4,6.5,5"/>
  </Turnstiles>
</Simulation>
"""

if __name__ == "__main__":
    folder = Path(sys.argv[1] if sys.argv[1:] else tempfile.mkdtemp())
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "station.xml").write_text(STATION, "utf-8")
    scenario = load_scenario(folder / "station.xml")
    draw_plan(scenario, folder / "station.png")
    with Simulation(scenario, output=folder / "results") as sim:
        sim.run()
    print(sim.results.run["plugins"]["Turnstiles"], f"(the files are in {folder})")
