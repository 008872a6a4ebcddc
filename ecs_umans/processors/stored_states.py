"""Turn stored positions, simulated or recorded, into the states that processors see."""

from collections.abc import Iterator

import numpy as np

from ecs_umans.compiled.arrays import Doubles, Integers
from ecs_umans.processors.state import Snapshot, State
from ecs_umans.processors.tracker import NO_IDS, NOBODY, Tracker
from ecs_umans.results.stored import Roster, Stored, frames_in


def states_of(stored: Stored) -> Iterator[State]:
    """The state before the first step, and then that of each step."""
    tracker, roster = (
        Tracker(stored.name, stored.delta_time, stored.space, stored.steps.step),
        stored.roster,
    )
    yield tracker.before_the_start(stored.steps.start - (roster.spawn_positions is not None))
    entering, leaving = _by_step(roster.first_steps), _by_step(roster.last_steps)
    frames = frames_in(stored.batches())
    frame = next(frames, None)
    for step in stored.steps:
        agents = entered = departed = NOBODY
        if frame is not None and frame.step == step:
            agents = _snapshot(
                roster, roster.ids.searchsorted(frame.ids), frame.positions, frame.layers
            )
            frame = next(frames, None)

        entry_step = step if roster.spawn_positions is None else step - 1
        if (new := entering.get(step)) is not None:
            entered = (
                agents.where(np.searchsorted(agents.ids, roster.ids[new]))
                if roster.spawn_positions is None
                else _snapshot(
                    roster, new, roster.spawn_positions[new], _of(new, roster.spawn_layers)
                )
            )
        gone = leaving.get(step, NO_IDS)
        if len(gone) and roster.exit_positions is not None:
            unlisted = gone[~np.isin(roster.ids[gone], agents.ids)]
            exits = roster.exit_positions[unlisted], _of(unlisted, roster.exit_layers)
            departed = _snapshot(roster, unlisted, *exits)
        yield tracker.advance(
            step, agents, entered, entry_step, departed, roster.ids[gone], derive_motion=True
        )


def _snapshot(
    roster: Roster, members: Integers, positions: Doubles, layers: Integers | None
) -> Snapshot:
    unknown = np.zeros((len(members), 2))
    goals, radii = roster.goals.take(members, axis=0), roster.radii[members]
    return Snapshot(roster.ids[members], positions, unknown, unknown, goals, radii, layers)


def _of(members: Integers, layers: Integers | None) -> Integers | None:
    return None if layers is None else layers[members]


def _by_step(steps: Doubles | Integers) -> dict[float, Integers]:
    order = steps.argsort(kind="stable")
    distinct, starts = np.unique(steps[order], return_index=True)
    return dict(zip(distinct.tolist(), np.split(order, starts[1:]), strict=False))
