"""Buildings for the tests, and an account of who walks where that uses none of the library's."""

import numpy as np
import shapely
import shapely.affinity

from ecs_umans import Scenario, load_policy
from ecs_umans.building import Building, Escalator, Floor, Stair
from ecs_umans.navigation import Navigation, Place, Source, load_floor_plan

STOREY = 3.0
HALL = shapely.box(0, 0, 16, 10)
STRAIGHT = {"bottom": (11, 1, 11, 3), "top": (6, 1, 6, 3)}
TURNING = {"bottom": (2, 10, 3.5, 10), "top": (3.6, 10, 5.1, 10), "landing": (2, 12.5, 5.1, 14)}
EXIT = Place(id="out", area=(15, 6, 16, 9))


def floors_of(*plans):
    return [
        Floor(id=f"f{number}", elevation=STOREY * number, obstacles=load_floor_plan(plan))
        for number, plan in enumerate(plans)
    ]


def tower(storeys=2, *stairs, escalators=(), policy="pedestrian", navigation=None, **settings):
    """Halls above each other. Each stair and escalator is given by its lines."""
    ends = {"lower": "f0", "upper": f"f{storeys - 1}"}
    building = Building(
        floors=floors_of(*[HALL] * storeys),
        stairs=[Stair(id=f"s{n}", **ends | each) for n, each in enumerate(stairs)],
        escalators=[Escalator(id=f"e{n}", **ends | each) for n, each in enumerate(escalators)],
    )
    return Scenario(
        **{"delta_time": 0.1, "end_time": 300} | settings,
        policies=[load_policy(policy)],
        navigation=navigation or Navigation(places=[EXIT]),
        plugins=[building],
    )


def people(count, floor, journey="out", area=HALL, **settings):
    settings.setdefault("population", "laboratory")
    return Source(area=area, count=count, floor=floor, journey=journey, **settings)


def history(sim):
    """By agent id: the (x, y, z, name of the layer) of each step, until all have left."""
    tracks = {}
    while sim.steps < sim.scenario.steps and (not sim.steps or len(sim.agents)):
        sim.step()
        agents = sim.agents
        columns = *agents.positions.T.tolist(), agents.heights.tolist(), agents.floors.tolist()
        for agent_id, *row in zip(agents.ids.tolist(), *columns, strict=True):
            tracks.setdefault(agent_id, []).append(tuple(row))
    return tracks


def layers_visited(track):
    names = [name for *_, name in track]
    return [name for name, before in zip(names, [None, *names], strict=False) if name != before]


def random_building(seed):
    """Turned by any angle, with pillars, and stairs of both kinds that serve different floors."""
    rng = np.random.default_rng(seed)
    angle, shift, storeys = rng.uniform(0, 360), rng.uniform(-500, 500, 2), int(rng.integers(2, 5))

    def placed(shape):
        return shapely.affinity.translate(shapely.affinity.rotate(shape, angle, (0, 0)), *shift)

    def lines(x, y, end_x, end_y):
        ends = [(x, y), (end_x, end_y)]
        return placed(shapely.LineString(ends[:: rng.choice([1, -1])]))

    def plan():
        spots = np.column_stack([rng.uniform(1, 13, 3), rng.uniform(5, 7.5, 3)])
        pillars = shapely.union_all([shapely.box(x, y, x + 0.5, y + 0.5) for x, y in spots])
        return placed(HALL - pillars)

    plans = [plan() for _ in range(storeys)]
    width, run, middle = rng.uniform(1, 2), rng.uniform(3.5, 6), int(rng.integers(storeys))
    stairs = [
        Stair(
            id="straight",
            lower="f0",
            upper=f"f{max(middle, 1)}",
            bottom=lines(11, 1, 11, 1 + width),
            top=lines(11 - run, 1, 11 - run, 1 + width),
        )
    ]
    if middle < storeys - 1:
        stairs.append(
            Stair(
                id="turning",
                lower=f"f{middle}",
                upper=f"f{storeys - 1}",
                bottom=lines(2, 10, 2 + width, 10),
                top=lines(2.1 + width, 10, 2.1 + 2 * width, 10),
                landing=placed(shapely.box(2, 10 + run / 2, 2.1 + 2 * width, 11.5 + run / 2)),
            )
        )
    escalators = []
    if rng.random() < 0.5:
        ends = {"bottom": lines(18, 1, 18, 2), "top": lines(23, 1, 23, 2)}
        way = str(rng.choice(["up", "down"]))
        escalators.append(Escalator(id="belt", lower="f0", upper="f1", direction=way, **ends))
        plans[0] |= placed(shapely.box(15, 0.5, 18, 2.5))
        plans[1] |= placed(shapely.box(23, 0.5, 25, 5) | shapely.box(15, 3, 25, 5))
    exit_area = placed(shapely.box(15, 6, 16, 9))
    way_out = Place(id="out", area=exit_area, floor=f"f{rng.integers(storeys)}")
    scenario = Scenario(
        delta_time=float(rng.choice([0.1, 0.2])),
        end_time=240,
        policies=[load_policy("pedestrian")],
        navigation=Navigation(places=[way_out]),
        sources=[people(8, f"f{number}", area=placed(HALL)) for number in range(storeys)],
        plugins=[Building(floors=floors_of(*plans), stairs=stairs, escalators=escalators)],
    )
    return scenario, {f"f{number}": each for number, each in enumerate(plans)}
