"""A whole crowd simulator in plain esper: social forces, with the engine's systems."""

import math
from dataclasses import dataclass

import esper

DT, RADIUS, RANGE = 0.1, 0.24, 5.0
SPEED, MAX_SPEED, MAX_ACCELERATION = 1.4, 1.8, 5.0
RELAXATION_TIME, STIFFNESS = 0.5, 62.5


# Components are data. A complex number serves as a vector.
@dataclass
class Position:
    at: complex


@dataclass
class Goal:
    at: complex


@dataclass
class Kinematics:
    velocity: complex = 0j
    acceleration: complex = 0j
    push: complex = 0j


@dataclass
class Policy:
    neighbours: tuple = ()  # each as its offset and its velocity
    preferred: complex = 0j
    gradient: complex = 0j


def unit(vector):
    return vector / abs(vector) if vector else 0j


def limited(vector, longest):
    return unit(vector) * min(abs(vector), longest)


def repulsion(offset, own_velocity, other_velocity):
    """Helbing and Molnár's: it fades outside an ellipse around the other's next two seconds."""
    stride = 2 * (other_velocity - own_velocity)
    now, later = -offset, -offset - stride
    width = math.sqrt(max((abs(now) + abs(later)) ** 2 - abs(stride) ** 2, 1e-12)) / 2
    size = 2.1 / 0.3 * math.exp(-width / 0.3) * (abs(now) + abs(later)) / (4 * width)
    is_behind = (unit(offset) * unit(own_velocity).conjugate()).real < math.cos(math.radians(100))
    return size * (unit(now) + unit(later)) * (0.5 if is_behind else 1)


# Systems are behaviour. Each does one thing, to every entity that has what it asks for.
class Spawning(esper.Processor):
    def __init__(self, walkers):
        self.walkers, self.step = walkers, 0

    def process(self):
        for start_step, start, goal in self.walkers:
            if start_step == self.step:
                esper.create_entity(Position(start), Goal(goal), Kinematics(), Policy())
        self.step += 1


class NeighbourSearch(esper.Processor):
    def process(self):
        for entity, (position, policy) in esper.get_components(Position, Policy):
            policy.neighbours = [
                (place.at - position.at, body.velocity)
                for other, (place, body) in esper.get_components(Position, Kinematics)
                if other != entity and abs(place.at - position.at) <= RANGE
            ]


class PreferredVelocity(esper.Processor):
    def process(self):
        for _, (position, goal, policy) in esper.get_components(Position, Goal, Policy):
            policy.preferred = SPEED * unit(goal.at - position.at)


class CostEvaluation(esper.Processor):
    def process(self):
        for _, (body, policy) in esper.get_components(Kinematics, Policy):
            pull = (policy.preferred - body.velocity) / RELAXATION_TIME
            push = sum(repulsion(offset, body.velocity, v) for offset, v in policy.neighbours)
            policy.gradient = -(pull + push)


class Optimisation(esper.Processor):
    def process(self):
        for _, (body, policy) in esper.get_components(Kinematics, Policy):
            body.acceleration = -policy.gradient


class ContactForces(esper.Processor):
    def process(self):
        for _, (body, policy) in esper.get_components(Kinematics, Policy):
            overlaps = (unit(to) * max(0, 2 * RADIUS - abs(to)) for to, _ in policy.neighbours)
            body.push = -STIFFNESS * sum(overlaps)


class AccelerationClamping(esper.Processor):
    def process(self):
        for _, body in esper.get_component(Kinematics):
            body.acceleration = limited(body.acceleration, MAX_ACCELERATION)


class Movement(esper.Processor):
    def process(self):
        for _, (position, body) in esper.get_components(Position, Kinematics):
            body.velocity = limited(body.velocity + body.acceleration * DT, MAX_SPEED)
            body.velocity += body.push * DT
            position.at += body.velocity * DT


class GoalRemoval(esper.Processor):
    def process(self):
        for entity, (position, goal) in esper.get_components(Position, Goal):
            if abs(goal.at - position.at) <= RADIUS:
                esper.delete_entity(entity, immediate=True)


def simulate(walkers, steps):
    """Each walker is (start step, start, goal). Yields the positions after each step."""
    systems = [Spawning(walkers), NeighbourSearch(), PreferredVelocity(), CostEvaluation()]
    systems += [Optimisation(), ContactForces(), AccelerationClamping(), Movement(), GoalRemoval()]
    for place, system in enumerate(systems):
        esper.add_processor(system, priority=-place)
    for _ in range(steps):
        esper.process()
        yield [position.at for _, position in sorted(esper.get_component(Position))]


WALKERS = [(0, -4 + 0.1j, 4), (0, 4, -4 + 0.3j), (5, -3j, 4j), (5, 0.3 - 3.1j, 1 + 4j)]

if __name__ == "__main__":
    for step, positions in enumerate(simulate(WALKERS, 80), 1):
        if step % 10 == 0:
            print(f"{step * DT:.0f} s:", *(f"({p.real:5.2f}, {p.imag:5.2f})" for p in positions))
