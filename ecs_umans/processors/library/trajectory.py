"""Each person's whole path in one cell. The paths wait on disk until their table is written."""

import json
import sqlite3
import weakref
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ecs_umans.compiled.arrays import Doubles, Integers
from ecs_umans.processors.output_processor import OutputProcessor
from ecs_umans.processors.state import Moves, State
from ecs_umans.results.rows import Key

_MOVES_IN_MEMORY = 500_000
_STEPS_IN_MEMORY = 1000


class PedestrianTrajectory(OutputProcessor):
    """All of a person's moves, as a JSON list with `startTime`, `endTime`, `start` and `end`."""

    key = Key.AGENT
    columns: ClassVar = {"trajectory": str}

    def start(self, state: State) -> None:
        self._spool = _Spool()

    def update(self, state: State) -> None:
        self._spool.add(state.moves, state.time)
        for agent_id in state.entered.ids.tolist():
            self.write(agent_id, _Trajectory(self._spool, agent_id))


class _Spool:
    def __init__(self) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)  # a temporary file
        self._database.execute("CREATE TABLE stretches (id INTEGER, moves BLOB)")
        self._database.execute("CREATE INDEX by_id ON stretches (id)")
        weakref.finalize(self, self._database.close)
        self._recent: list[tuple[Integers, Doubles]] = []
        self._count = 0

    def add(self, moves: Moves, time: float) -> None:
        times = moves.start_times, np.full(len(moves), time)
        self._recent.append((moves.ids, np.column_stack([*times, moves.starts, moves.ends])))
        self._count += len(moves)
        if self._count >= _MOVES_IN_MEMORY or len(self._recent) >= _STEPS_IN_MEMORY:
            self._store()

    def moves_of(self, agent_id: int) -> Doubles:
        self._store()
        query = "SELECT moves FROM stretches WHERE id = ? ORDER BY rowid"
        data = b"".join(blob for (blob,) in self._database.execute(query, [agent_id]))
        return np.frombuffer(data).reshape(-1, 6)

    def save_state(self) -> dict[str, Any]:
        self._store()
        ids = self._database.execute("SELECT DISTINCT id FROM stretches").fetchall()
        return {"paths": [(agent_id, self.moves_of(agent_id)) for (agent_id,) in ids]}

    def load_state(self, state: dict[str, Any]) -> None:
        paths = state["paths"]
        self._recent = [(np.full(len(moves), agent_id), moves) for agent_id, moves in paths]
        self._store()

    def _store(self) -> None:
        if not self._recent:
            return
        ids, moves = map(np.concatenate, zip(*self._recent, strict=True))
        self._recent, self._count = [], 0
        order = ids.argsort(kind="stable")
        distinct, starts = np.unique(ids[order], return_index=True)
        stretches = (stretch.tobytes() for stretch in np.split(moves[order], starts[1:]))
        with self._database:
            rows = zip(distinct.tolist(), stretches, strict=False)
            self._database.executemany("INSERT INTO stretches VALUES (?, ?)", rows)


@dataclass(frozen=True)
class _Trajectory:
    """A cell that becomes its text only when it is written."""

    spool: _Spool
    agent_id: int

    def __str__(self) -> str:
        moves = [
            {"startTime": t0, "endTime": t1, "start": {"x": x0, "y": y0}, "end": {"x": x1, "y": y1}}
            for t0, t1, x0, y0, x1, y1 in self.spool.moves_of(self.agent_id).tolist()
        ]
        return json.dumps(moves, separators=(",", ":"))
