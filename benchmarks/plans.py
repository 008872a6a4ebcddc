"""How the time of a routed run grows with its plan. Each pair of sizes is timed in turns.

python benchmarks/plans.py              all the ratios, and the time until a stand is ready
python benchmarks/plans.py doors 200    print that scenario
"""

import argparse
import math
import statistics
import tempfile
import time
import warnings
from pathlib import Path

from timing import ratio

from ecs_umans import Simulation, SimulationWarning, load_scenario

PAIRS = {  # the two sizes, and how many times as long the larger may take
    "pillars": (1000, 10000, 12),
    "doors": (20, 200, 12),
    "exits": (40, 400, 12),
    "sources": (40, 400, 12),
    "goals": (200, 2000, 12),
    "radii": (1, 10, 2),
}
SEATS, SECONDS_TO_BE_READY = 5000, 10
PEOPLE = 200


def ring(x, y, size):
    corners = (x, y), (x + size, y), (x + size, y + size), (x, y + size), (x, y)
    return "(" + ", ".join(f"{x:.4f} {y:.4f}" for x, y in corners) + ")"


def hall(kind, n):
    """Its width, and its holes. Unless pillars or seats are counted, it has 1,000 corners."""
    if kind == "seats":  # in blocks of 20, too close for anyone to pass between
        spots = ((4 + i % 100 * 0.55 + i % 100 // 20 * 2, 4 + i // 100 * 1.2) for i in range(n))
        return max(110, 8 + n // 100 * 1.2), [ring(x, y, 0.45) for x, y in spots]
    count = n // 4 if kind == "pillars" else 250
    side = math.ceil(math.sqrt(count))
    return 3 * side + 6, [ring(4 + 3 * (i % side), 4 + 3 * (i // side), 0.5) for i in range(count)]


def exits(count, width):
    for i in range(count):
        west, east = ((i + share) * width / count for share in (0.4, 0.6))
        yield f'<Place id="e{i}" area="{west:.3f},0,{east:.3f},1"/>'
    yield f'<Journey id="out"><Go to="{" ".join(f"e{i}" for i in range(count))}"/></Journey>'


def doors(count):
    """Between pillars. Each closes once and opens once."""
    for i in range(count):
        x, y, when = 4.5 + 3 * (i % 15), 4.25 + 3 * (i // 15 % 15), 5 * i / count
        times = f'close_at="{when:.2f}" open_at="{5 + when:.2f}"'
        yield f'<Door id="d{i}" line="{x},{y},{x + 2.5},{y}" {times}/>'


def inflows(count):
    for i in range(count):
        x, y = 2 + i % 40, 2 + i // 40 % 40
        timing = f'rate="{40 / count}" start_time="{i / 40:.3f}"'
        yield f'<Source area="{x},{y},{x + 3},{y + 3}" {timing} journey="out" rad="0.1"/>'


def loners(count, width):
    """Each has a goal of their own."""
    for i in range(count):
        x, y = 1 + i % 100 * 0.5, 2.6 + i // 100 % 16 * 3 + i // 1600 * 0.3
        ends = f'<pos x="{x:g}" y="{y:g}"/><goal x="{width - x:g}" y="{50.2 - y:g}"/>'
        yield f'<Agent rad="0.1">{ends}<Policy id="0"/></Agent>'


def crowd(kind, n, width):
    if kind == "goals":
        return f"<Agents>{''.join(loners(n, width))}</Agents>"
    if kind == "sources":
        return f"<Sources>{''.join(inflows(n))}</Sources>"
    radius = f"uniform(0.1, {0.099 + 0.02 * n:.3f})" if kind == "radii" else 0.1
    source = f'<Source area="0,2,{width},{width}" count="{PEOPLE}" journey="out" rad="{radius}"/>'
    return f"<Sources>{source}</Sources>"


def scenario_text(kind, n):
    width, holes = hall(kind, n)
    navigation = *exits(n if kind == "exits" else 4, width), *doors(n if kind == "doors" else 0)
    return f"""<Simulation delta_time="0.1" end_time="10">
<World><FloorPlan wkt="POLYGON ({", ".join([ring(0, 0, width), *holes])})"/></World>
<Policies file="pedestrian"/>
<Navigation>{"".join(navigation)}</Navigation>
{crowd(kind, n, width)}
</Simulation>"""


def cpu_seconds(kind, n):
    """From reading the file to the end of the first step, and to the end of the run."""
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "plan.xml")).write_text(scenario_text(kind, n))
        start = time.process_time()
        with Simulation(load_scenario(file), threads=1, seed=1) as sim:
            sim.step()
            ready = time.process_time() - start
            sim.run()
        return ready, time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("kind", nargs="?", choices=[*PAIRS, "seats"])
    parser.add_argument("size", nargs="?", type=int)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if options.kind and options.size:
        print(scenario_text(options.kind, options.size))
        return
    warnings.simplefilter("ignore", SimulationWarning)  # the runs are cut short
    cpu_seconds("doors", 2)  # loads the kernels
    print("| Plan | Sizes | CPU seconds | Ratio | At most |\n|---|---|---|---|---|")
    for kind, (*sizes, most) in PAIRS.items():
        if options.kind in (None, kind):
            rounds = [[cpu_seconds(kind, n)[1] for n in sizes] for _ in range(options.rounds)]
            small, large = zip(*rounds, strict=True)
            times = " to ".join(f"{statistics.median(each):.2f}" for each in (small, large))
            print(
                f"| {kind} | {sizes[0]} to {sizes[1]} | {times} | {ratio(large, small)} | {most} |"
            )
    if options.kind in (None, "seats"):
        ready, whole = cpu_seconds("seats", SEATS)
        print(
            f"\n{SEATS} seats are ready in {ready:.1f} s (at most {SECONDS_TO_BE_READY}), "
            f"and have run in {whole:.1f} s."
        )


if __name__ == "__main__":
    main()
