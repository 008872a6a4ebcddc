"""A tower of 20 floors with 5,000 people, beside the flat office. One thread, by CPU time.

python benchmarks/buildings.py [tower.xml]      With a file name, it only writes the tower there.
"""

import resource
import sys
import time

import shapely
from timing import apart

from ecs_umans import Scenario, Simulation, load_policy, load_scenario, save_scenario
from ecs_umans.building import Building, Floor, Stair
from ecs_umans.navigation import Go, Journey, Navigation, Place, Source, load_floor_plan

FLOORS, PEOPLE, SIDE = 20, 5000, 40
CORE = shapely.box(15, 15, 25, 25)


def tower():
    """Open offices with columns around a core, and a stair of 1.5 m at each of two sides."""
    spots = [(x, y) for x in range(5, SIDE, 10) for y in range(5, SIDE, 10)]
    columns = shapely.union_all([shapely.box(x - 0.3, y - 0.3, x + 0.3, y + 0.3) for x, y in spots])
    plan = shapely.box(0, 0, SIDE, SIDE) - CORE - columns
    floors = [
        Floor(id=f"f{number}", elevation=3.2 * number, obstacles=load_floor_plan(plan))
        for number in range(FLOORS)
    ]
    stairs = [
        Stair(
            id=name,
            lower="f0",
            upper=floors[-1].id,
            bottom=(18, y, 19.5, y),
            top=(19.6, y, 21.1, y),
            landing=shapely.box(18, y + 2.7 * out, 21.1, y + 4.2 * out),
        )
        for name, y, out in (("south", 0, -1), ("north", SIDE, 1))
    ]
    exits = [Place(id="west", area=(0, 18, 1, 22)), Place(id="east", area=(39, 18, 40, 22))]
    people = {"area": (0, 0, SIDE, SIDE), "journey": "leave", "population": "laboratory"}
    return Scenario(
        delta_time=0.1,
        end_time=3600,
        policies=[load_policy("pedestrian")],
        navigation=Navigation(
            places=exits, journeys=[Journey(id="leave", legs=[Go(to="west east")])]
        ),
        sources=[Source(floor=floor.id, count=PEOPLE // FLOORS, **people) for floor in floors],
        plugins=[Building(floors=floors, stairs=stairs)],
    )


def evacuate(name):
    """Agent-seconds for each CPU second, set-up included; the time to clear; and the peak in MB."""
    for is_timed in False, True:  # the first round loads the kernels
        start, agent_steps = time.process_time(), 0
        scenario = tower() if name == "tower" else load_scenario(name)
        with Simulation(scenario, threads=1) as sim:
            while not sim.steps or (
                len(sim.agents) and sim.steps < (scenario.steps if is_timed else 20)
            ):
                sim.step()
                agent_steps += len(sim.agents)
    pace = agent_steps * scenario.time_step / (time.process_time() - start)
    return pace, sim.cleared, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


if __name__ == "__main__":
    if sys.argv[1:]:
        sys.exit(save_scenario(tower(), sys.argv[1]))
    paces = []
    for name in "office", "tower", "office":
        pace, cleared, megabytes = apart(evacuate, name)
        print(f"{name}: {pace:,.0f} agent-s per CPU s, cleared at {cleared} s, {megabytes:.0f} MB")
        paces.append(pace)
    print(f"tower / office: {2 * paces[1] / (paces[0] + paces[2]):.2f}")
