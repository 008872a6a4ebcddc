"""One system twice: as a loop over entities, and as a line over columns."""

import esper
import numpy as np

from ecs_umans import AgentSpec, Scenario, Simulation, System, load_policy
from ecs_umans.components import Kinematics, Position


class MudLoop(System):
    def process(self):
        for _, (position, body) in esper.get_components(Position, Kinematics):
            body.max_speed = 0.5 if 20 < position.x < 40 else 1.8


class MudColumns(System):
    def process(self):
        x = self.world.columns(Position)["x"]
        self.world.columns(Kinematics)["max_speed"] = np.where((x > 20) & (x < 40), 0.5, 1.8)


def run(mud):
    crowd = [AgentSpec(position=(x, y), goal=(x + 99, y)) for x in range(100) for y in range(100)]
    with Simulation(Scenario(delta_time=0.1, policies=[load_policy("ORCA")], agents=crowd)) as sim:
        sim.add_system(mud, name="Mud")
        sim.step()  # which loads the kernels
        seconds = sim.profile()
        sim.step(10)
        mud_time, rest = 100 * seconds.pop("Mud"), 100 * sum(seconds.values())
        print(f"{type(mud).__name__:<11}{mud_time:6.2f} ms a step; all other systems {rest:.1f} ms")
        return sim.agents.positions


assert (run(MudLoop()) == run(MudColumns())).all()
