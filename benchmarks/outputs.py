"""What measuring costs: memory over a long run, writing positions, and Voronoi density.

python benchmarks/outputs.py [memory] [writing] [--recording FILE --geometry WKT --area BOX]
"""

import argparse
import functools
import multiprocessing
import resource
import statistics
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

from scenes import Scene
from timing import seconds

from ecs_umans import PolicySpec, Simulation, load_scenario, measure
from ecs_umans import processors as p
from ecs_umans.costs import GoalReachingForce

AGENTS = 10_000
REPEATS = 3


def cheap_crowd():
    """Its steps take almost no time, so that the outputs are what is measured."""
    straight_on = PolicySpec(
        id=0,
        optimisation_method="gradient",
        contact_force_scale=0,
        cost_functions=[GoalReachingForce()],
    )
    with tempfile.TemporaryDirectory() as folder:
        scenario = load_scenario(Scene(agents=AGENTS).write(Path(folder, "crowd.xml")))
    return replace(scenario, policies=[straight_on], end_time=None)


def peak_megabytes(steps):
    area = (-20, -20, 20, 20)
    processors = [p.PedestrianVelocity(), p.FundamentalDiagramC(area=area), p.EvacuationTime()]
    with (
        tempfile.TemporaryDirectory() as folder,
        Simulation(cheap_crowd(), threads=1, output=folder, processors=processors) as sim,
    ):
        sim.step(steps)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def memory():
    fresh = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, fresh, max_tasks_per_child=1) as pool:
        _compiling, short, long = pool.map(peak_megabytes, [1, 1000, 10_000])
    print(f"peak memory: {short:.0f} MB over 1,000 steps, {long:.0f} MB over 10,000")


def writing(steps=500):
    scenario = cheap_crowd()

    def run(**options):
        with Simulation(scenario, threads=1, **options) as sim:
            sim.step()
            return seconds(lambda: (sim.step(steps), sim.close()))

    for format_ in ("table", "csv", "parquet", "pedpy"):
        rates = []
        for _ in range(REPEATS):
            with tempfile.TemporaryDirectory() as folder:
                rates.append(AGENTS * steps / 1e6 / (run(output=folder, formats=[format_]) - run()))
        print(
            f"{format_:<8}{statistics.median(rates):.1f} million rows a second "
            f"({min(rates):.1f}-{max(rates):.1f})"
        )


def voronoi(options):
    """Both sides start from the file, and end with the density of every frame."""
    import pedpy
    import shapely

    area = [float(number) for number in options.area.split(",")]
    units = {"m": pedpy.TrajectoryUnit.METER, "cm": pedpy.TrajectoryUnit.CENTIMETER}
    facts = {"unit": options.unit, "frame_rate": options.frame_rate, "geometry": options.geometry}

    def ours():
        return measure(options.recording, [p.FundamentalDiagramD(area=area)], **facts)["steps"]

    def theirs():
        tracks = pedpy.load_trajectory(
            trajectory_file=options.recording,
            default_unit=units.get(options.unit),
            default_frame_rate=options.frame_rate,
        )
        cells = pedpy.compute_individual_voronoi_polygons(
            traj_data=tracks, walkable_area=pedpy.WalkableArea(options.geometry)
        )
        pedpy.compute_voronoi_density(
            individual_voronoi_data=cells,
            measurement_area=pedpy.MeasurementArea(shapely.box(*area)),
        )

    ours()  # compiles
    times = [(seconds(ours), seconds(theirs)) for _ in range(REPEATS)]
    ratios = [slow / fast for fast, slow in times]
    fast, slow = map(statistics.median, zip(*times, strict=True))
    print(
        f"Voronoi density of {options.recording.name}: {fast:.2f} s, PedPy {slow:.2f} s; "
        f"{statistics.median(ratios):.1f} times as fast ({min(ratios):.1f}-{max(ratios):.1f})"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="memory|writing")
    parser.add_argument("--recording", type=Path, help="in PedPy's text format")
    parser.add_argument("--geometry", help="its walkable area, as WKT")
    parser.add_argument("--area", help="XMIN,YMIN,XMAX,YMAX")
    parser.add_argument("--unit")
    parser.add_argument("--frame-rate", type=float)
    options = parser.parse_args()
    parts = {"memory": memory, "writing": writing, "voronoi": functools.partial(voronoi, options)}
    for part in options.parts or (["voronoi"] if options.recording else ["memory", "writing"]):
        parts[part]()


if __name__ == "__main__":
    main()
