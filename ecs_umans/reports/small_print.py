"""What a reader needs in order to judge the figures: settings, warnings and the model's limits."""

from collections import Counter
from collections.abc import Iterator
from pathlib import PureWindowsPath

from ecs_umans.errors import counted
from ecs_umans.reports.site import Facts, Site
from ecs_umans.reports.tables import Failures, Records, table_of
from ecs_umans.results.tables import Table
from ecs_umans.studies.percentiles import FEWEST_FOR_P95

ONE_RUN = (
    "this is one run, which says nothing of the spread; for a 95th percentile, report on the "
    f"scenario with {FEWEST_FOR_P95} seeds or more"
)

_OF_ANY_PLACE = (
    "A simulation shows what follows from its inputs. The numbers of people, their speeds and "
    "their reaction times are assumptions, and the spread over the seeds does not cover them.",
    "Nobody tires, falls, helps another or goes back for something.",
    "There is no fire. Smoke is only a zone that slows people, or that they avoid.",
)
_OF_ROUTING = (
    "Everyone knows the quickest way. Real people often take the one that they came in by."
)
_OF_NO_ROUTING = "There is no routing: everyone heads straight for their goal."
_OF_A_BUILDING = (
    "There are no lifts.",
    "Wheelchair users take the stairs like anyone else.",
    "The tests of stairs and floors follow the guidelines at second hand, as others quote them.",
)
_OF_NO_CODE = (
    "No design code limits the flow. A door passes as many as in a laboratory, about 1.9 people "
    "per metre and second, where codes allow 1.3, unless it has a limit of its own."
)
_OF_WALKING = (
    "In a corridor, too many walk along the walls and too few in the middle.",
    "In dense counterflow, those who make way are pressed closer together than bodies allow. In a "
    "queue, too, two centres now and then come within 0.2 m.",
    "One stream tends to hold a door or a crossing while the other waits. This was not compared "
    "with any recording.",
    "Where three people wait on each square metre, up to a tenth of them keep looking for a spot.",
    "People who stand are never pushed aside.",
)
_OF_OTHER_MODELS = (
    "Not everyone follows the policy pedestrian, which is the one that was fitted to real crowds. "
    "Under other policies, the flow through a door can be several times too high or too low."
)


def limits_table(site: Site, run: Facts) -> Table:
    navigation = run.get("plugins", {}).get("Navigation", {})
    limits = [*_OF_ANY_PLACE]
    if "plugins" in run:
        limits.append(_OF_ROUTING if navigation else _OF_NO_ROUTING)
    if site.layers:
        limits += _OF_A_BUILDING
    walks = ['name="Walking"' in policy for policy in run.get("policies", ())]
    if not all(walks):
        limits.append(_OF_OTHER_MODELS)
    if any(walks):
        limits += [_OF_NO_CODE] * (navigation.get("limits", "none") == "none")
        limits += _OF_WALKING
    return table_of("limit:text", {"limit": limits})


def settings_table(site: Site, run: Facts, seeds: list[int]) -> Table:
    rows = ({"name": name, "value": str(value)} for name, value in _settings(site, run, seeds))
    return table_of("name:text value:text", rows)


def _settings(site: Site, run: Facts, seeds: list[int]) -> Iterator[tuple[str, object]]:
    plugins = run.get("plugins", {})
    yield "scenario", run["scenario"] + ", changed in Python" * run.get("changed_in_python", False)
    yield "ecs_umans", run["version"]
    yield "seeds", f"{seeds[0]} to {seeds[-1]}" if len(seeds) > 1 else seeds[0]
    yield "step", f"{run['delta_time']:g} s"
    if run.get("end_time"):
        yield "end time", f"{run['end_time']:g} s"
    for path, digest in run.get("input_files", {}).items():  # without the planner's own folders
        yield f"file {PureWindowsPath(path).name}", f"SHA-256 {digest}"
    for path, value in run.get("settings", {}).items():
        yield f"set {path}", value
    if limits := plugins.get("Navigation", {}).get("limits"):
        yield "design limits", limits
    if site.layers:
        floors = (site.surfaces[layer] for layer in site.floors)
        yield "floors", ", ".join(f"{each.name} at {each.elevation:g} m" for each in floors)
    for name, settings in plugins.get("Sources", {}).get("settings", {}).items():
        yield f"source {name}", settings
    yield from plugins.get("Building", {}).get("settings", {}).items()
    zones = plugins.get("Navigation", {}).get("zones", {})
    for kind, items in ("door", site.doors), ("place", site.places), ("zone", zones):
        for name, item in items.items():
            if item["settings"] not in ("", f'floor="{item["floor"]}"'):
                yield f"{kind} {name}", item["settings"]
    yield from (("policy", each) for each in run.get("policies", ()))
    yield from (("system", each) for each in run.get("systems", ()))


def warnings_table(records: Records, failures: Failures) -> Table:
    """Those about the report's own figures come first, and have no number of `runs`."""
    of_runs = Counter(f"the run failed: {error}" for _, error in sorted(failures.items()))
    for run in (each.run for each in records.values()):
        failed = [f"the run broke off: {run['error']}"] if run.get("error") else []
        of_runs.update(list(dict.fromkeys([*run["warnings"], *run["failures"], *failed])))
    own = dict.fromkeys(
        [*_doubts(records, failures), *(n for r in records.values() for n in r.notes)]
    )
    rows = ({"warning": text, "runs": runs} for text, runs in (own | of_runs).items())
    return table_of("warning:text runs:count", rows)


def _doubts(records: Records, failures: Failures) -> Iterator[str]:
    runs, stopped = len(records) + len(failures), [r for r in records.values() if r.cleared is None]
    if failures:
        yield (
            f"{len(failures)} of the {counted(runs, 'run')} failed; they count as not cleared, and "
            "the counts, flows, queues and maps are those of the others"
        )
    if stopped:
        yield (
            f"{f'{len(stopped)} of the {runs} runs' if runs > 1 else 'the run'} had not cleared by "
            f"{min(each.end for each in stopped):g} s, so times that depend on the last people are "
            f"unknown, and queues and congestion may be worse than shown; {_cure(stopped[0].run)}"
        )
    elif len(records) > 1 and len({r.people["left"].tobytes() for r in records.values()}) == 1:
        yield (
            "every seed gave the same run, as nothing in it is random, so there is no spread; draw "
            "people from a source, or add --system Jitter"
        )
    if runs == 1:
        yield ONE_RUN
    elif runs < FEWEST_FOR_P95:
        yield (
            f"{runs} seeds are too few for a 95th percentile: the slowest run stands in for it, "
            f"and the true one is higher with a chance of {0.95**runs:.0%}; use {FEWEST_FOR_P95} "
            "or more"
        )


def _cure(run: Facts) -> str:
    if not run["complete"]:
        return "the run was stopped before its end, so resume it or run again"
    if run.get("plugins", {}).get("Sources", {}).get("unfinished"):
        return "a source still had people to bring, so give it an end, or use a later --end-time"
    if run.get("arrived", 0) >= run["agents"] > 0:
        return "everyone arrived, but only those with remove_at_goal leave"
    return "use a later --end-time, or see with ecs-umans run whether anyone is stuck"
