"""The scenes of the benchmarks, as plain UMANS files that every engine reads."""

import math
import random
from dataclasses import dataclass
from pathlib import Path

from lxml import etree

POLICIES = Path(__file__).resolve().parents[1] / "scenarios" / "policies"
DELTA_TIME = 0.1
GOAL_DISTANCE = 500


@dataclass(frozen=True)
class Scene:
    """A square crowd on a jittered grid, of which half walks east and half north."""

    policies: tuple[str, ...] = ("ORCA",)
    agents: int = 2000
    density: float = 1.0
    steps: int = 20
    pillars: int = 0
    """Small squares of four edges each, between the agents."""
    pillars_are_far: bool = False
    turnover: int = 0
    """So many agents appear in each step, and about as many leave."""

    @property
    def spacing(self):
        return self.density**-0.5

    @property
    def per_row(self):
        return math.ceil(math.sqrt(self.agents))

    def write(self, file):
        end_time = (self.steps - 0.5) * DELTA_TIME
        lines = [
            f'<Simulation delta_time="{DELTA_TIME}" end_time="{end_time:.2f}">',
            '<World type="Infinite"><Obstacles>',
            *map(self._pillar, range(self.pillars)),
            "</Obstacles></World>",
            "<Policies>",
            *(_policy(name, number) for number, name in enumerate(self.policies)),
            "</Policies>",
            "<Agents>",
            *self._crowd(),
            "</Agents>",
            "</Simulation>",
        ]
        file.write_text("\n".join(lines), "utf-8")
        return file

    def _grid_point(self, place, per_row, shift=0.0):
        return [(i - per_row / 2 + shift) * self.spacing for i in divmod(place, per_row)[::-1]]

    def _pillar(self, place):
        per_row = math.ceil(math.sqrt(self.pillars))
        x, y = self._grid_point(place, per_row, shift=0.5 + (per_row - self.per_row) % 2 / 2)
        if self.pillars_are_far:  # in a ring around the crowd, just out of its range
            radius = self.per_row * self.spacing * 0.75 + 10 + place % 5
            x, y = (radius * f(place * math.tau / self.pillars) for f in (math.cos, math.sin))
        corners = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
        points = (f'<Point x="{x + i / 200:.3f}" y="{y + j / 200:.3f}"/>' for i, j in corners)
        return f"<Obstacle>{''.join(points)}</Obstacle>"

    def _crowd(self):
        rng = random.Random(1)
        play = max(0.0, self.spacing / 2 - 0.25)  # keeps the discs apart
        visitors = self.turnover * self.steps
        chosen = random.Random(2).sample(range(self.agents), 2 * visitors)
        leavers = {place: turn // self.turnover for turn, place in enumerate(chosen[:visitors])}
        lines = []

        def add(x, y, distance=GOAL_DISTANCE, extra=""):
            goal_x, goal_y = (x + distance, y) if rng.random() < 0.5 else (x, y + distance)
            lines.append(
                f'<Agent pref_speed="{rng.uniform(1.1, 1.5):.3f}"{extra}>'
                f'<pos x="{x:.3f}" y="{y:.3f}"/><goal x="{goal_x:.3f}" y="{goal_y:.3f}"/>'
                f'<Policy id="{len(lines) % len(self.policies)}"/></Agent>'
            )

        for place in range(self.agents):
            x, y = (c + rng.uniform(-play, play) for c in self._grid_point(place, self.per_row))
            if place in leavers:
                add(x, y, 0.245 + 0.015 * leavers[place], ' remove_at_goal="true"')
            else:
                add(x, y)
        for turn, place in enumerate(chosen[visitors:]):
            start_time = turn // self.turnover * DELTA_TIME
            add(
                *self._grid_point(place, self.per_row, 0.5), extra=f' start_time="{start_time:.2f}"'
            )
        rng.shuffle(lines)  # so that the file's order is no help
        return lines


@dataclass(frozen=True)
class Circle(Scene):
    """Each agent walks to the opposite side, as in UMANS's Circle50."""

    agents: int = 50
    steps: int = 1000
    radius: float = 7.5

    def _crowd(self):
        angles = (place * math.tau / self.agents for place in range(self.agents))
        points = ((self.radius * math.cos(a), self.radius * math.sin(a)) for a in angles)
        return [
            f'<Agent rad="0.3" pref_speed="1.3" max_speed="1.6"><pos x="{x:g}" y="{y:g}"/>'
            f'<goal x="{-x:g}" y="{-y:g}"/><Policy id="0"/></Agent>'
            for x, y in points
        ]


def _policy(name, number):
    policy = etree.parse(POLICIES / f"{name}.xml").find("Policy")
    policy.set("id", str(number))
    return etree.tostring(policy, encoding="unicode")
