"""A user's code from the time of the samples, with state of every kind that a checkpoint keeps."""

import collections
import enum
from dataclasses import dataclass, field

import esper
import numpy as np

from ecs_umans import Agents, AgentSpec, Clock, Component, System, attribute, load_policy
from ecs_umans.components import Identity, Kinematics, Neighbourhood, Position
from ecs_umans.inspection import Diagnosis, explain, trace
from ecs_umans.navigation import Doors, Journeys
from ecs_umans.processors import Area, Key, OutputProcessor, PedestrianTargetId
from ecs_umans.systems import Jitter


class Ticket(Component):
    price: float = 0.0
    checks: int = 0


class Mood(enum.Enum):
    CALM, CROSS = range(2)


@dataclass
class Diary:
    mood: Mood = Mood.CALM
    entries: list = field(default_factory=list)


class Inspector(System):
    """It slows those with a ticket down by chance, and keeps much of what the library gave it."""

    before = "CostEvaluation"
    reads = (Neighbourhood,)

    fine: float = attribute(1.0)

    def __post_init__(self):
        super().__post_init__()
        self.generator, self.recent = np.random.default_rng(1), collections.deque(maxlen=3)
        self.zone, self.visitor = Area.rectangle(0, 0, 6, 8), AgentSpec(position=(1, 1), radius=0.2)
        self.kept, self.events = [], []

    def process(self):
        self.near, self.clock = self.world.resource(Neighbourhood), self.world.resource(Clock)
        self.recent.append(self.generator.random())
        agents = esper.get_components(Ticket, Kinematics, Position)
        for _, (ticket, body, at) in agents:
            ticket.checks += bool(self.zone.contains(np.array([[at.x, at.y]]))[0])
            body.max_speed = 1.0 + sum(self.recent) / self.fine
        for _, diary in esper.get_component(Diary):
            diary.entries.append(len(agents))


class Shaker(Jitter):
    """A built-in system's private state lives in its subclass too."""

    after = "Jitter"


class CountedTargets(PedestrianTargetId):
    def start(self, state):
        super().start(state)
        self.updates = 0

    def update(self, state):
        super().update(state)
        self.updates += 1


class Takings(OutputProcessor):
    key, columns = Key.STEP, ("takings", "checks", "moved")

    def start(self, state):
        self.previous = state

    def update(self, state):
        tickets, earlier = state.component(Ticket), self.previous
        moved = np.abs(earlier.moves.ends - earlier.moves.starts).sum() + len(earlier.left)
        self.write(tickets["price"].sum(), tickets["checks"].sum(), moved + earlier.time)
        self.previous, self.rows_seen = state, list(state.agents)[:1]


def setup(sim):
    if "Inspector" in sim.systems:
        for event in "spawn", "arrival", "removal":
            sim.on(event, lambda who, e=event: sim.system("Inspector").events.append((e, who)))


def processors():
    return [Takings(), CountedTargets(id="counted")]


def meddle(sim):
    """All that a host program can do between two steps."""
    sim.add_system(Diagnosis())
    sim.add_system(Shaker(distance=0.02))
    sim.add_system(Jitter(), name="Gone", after="Shaker")
    sim.remove_system("Gone")
    sim.run(until=2)
    sim.add_policy(load_policy("ORCA", id=7))
    sim.add_obstacle([(9.5, 5), (10.5, 5), (10, 5.6)])
    sim.agents.set_policy(44, 7)
    with sim.entities() as world:
        world.set_resource(shared := Diary(Mood.CROSS))
        world.attach(sim.agents.entity(42), shared)
        esper.create_entity(Diary(entries=["no agent"]), Position(3, 4))
        sim.system("Inspector").favourite = esper.component_for_entity(
            sim.agents.entity(42), Identity
        )
    sim.system("Inspector").kept += [
        explain(sim, 44),
        trace(sim, 44),
        sim.system("Diagnosis").findings(),
        sim.schedule[:1],
        sim.scenario,
        sim.world.resource(Agents),
    ]
    sim.run(until=7)
    sim.world.resource(Doors).close("lower")
    sim.pause_system("Perturbation")
    sim.run(until=7.5)
    yield "shut"
    sim.resume_system("Perturbation")
    sim.world.resource(Doors).open("lower")
    sim.run(until=11.3)
    sim.agents.remove(int(sim.agents.ids[10]))
    sim.agents.add(AgentSpec(position=(12, 5), goal=(12, 6), radius=0.2, remove_at_goal=True))
    sim.agents.add(AgentSpec(position=(2, 1), journey="kiosk", start_time=12, radius=0.2))
    sim.world.resource(Journeys).send(40, "shop", reaction_time=0.5)
    sim.world.columns(Kinematics)["force_x"] += 0.3
    sim.world.columns(Kinematics)["force_y"] -= 0.2
    yield "busy"
    sim.run(until=17.0)
    yield "late"
