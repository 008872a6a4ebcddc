"""`run --live`: the crowd in the terminal, at the pace of real time."""

import contextlib
import threading
import time
from collections.abc import Iterator

import blessed
from rich.console import Group
from rich.live import Live
from rich.text import Text

from ecs_umans.cli.progress import Display, reading_of
from ecs_umans.cli.terminal import literal, out
from ecs_umans.simulation import Simulation
from ecs_umans.views.terminal_map import TerminalMap

_KEYS = "space: pause   n: one step   + -: speed   q: quit"
_FLOOR_KEYS = {"u": 1, "KEY_UP": 1, "KEY_PGUP": 1, "d": -1, "KEY_DOWN": -1, "KEY_PGDOWN": -1}
_FRAME = 1 / 20  # seconds
_SLOWEST, _FASTEST = 1 / 16, 1024


class _LiveMap(Display):
    def __init__(
        self, sim: Simulation, live: Live, keyboard: blessed.Terminal, stop: threading.Event
    ) -> None:
        super().__init__()
        self._map, self._live, self._keyboard, self._stop = TerminalMap(sim), live, keyboard, stop
        self._speed, self._is_paused = 1.0, False
        self._due = self._next_frame = 0.0

    def show_compiling(self) -> None:
        self._live.update(
            Text("Compiling for this machine; later runs start at once"), refresh=True
        )

    def update(self, sim: Simulation, steps: int) -> None:
        """Returns when the next step is due. After the last, it waits for the user to leave."""
        self._is_compiling, is_over = False, sim.steps >= steps
        self._due = max(self._due + sim.scenario.time_step / self._speed, time.monotonic() - _FRAME)
        while not self._stop.is_set():
            now, is_held = time.monotonic(), self._is_paused or is_over
            if now >= self._next_frame:
                self._draw(
                    sim, steps, "ended" if is_over else "paused" if is_held else f"{self._speed:g}×"
                )
                self._next_frame = time.monotonic() + max(_FRAME, 2 * (time.monotonic() - now))
            key = self._keyboard.inkey(_FRAME if is_held else min(max(self._due - now, 0), _FRAME))
            self._obey(key.name if key.name in _FLOOR_KEYS else key.lower())
            if not is_over and (key.lower() == "n" or (not self._is_paused and now >= self._due)):
                return

    def _obey(self, key: str) -> None:
        if key == "q":
            self._stop.set()
        elif key in (" ", "n"):
            self._is_paused, self._due = key == "n" or not self._is_paused, time.monotonic()
        elif key in ("+", "=", "-"):
            self._speed = min(max(self._speed * (0.5 if key == "-" else 2), _SLOWEST), _FASTEST)
        elif key in _FLOOR_KEYS:
            self._map.change_floor(_FLOOR_KEYS[key])

    def _draw(self, sim: Simulation, steps: int, state: str) -> None:
        caption = self._map.caption
        floor = [literal(caption) + Text("   u d: up, down", "dim")] if caption else []
        picture, metres = self._map.render(out.width, max(out.height - 2 - len(floor), 1))
        reading = reading_of(sim, steps, steps_per_second=None)
        status = literal(f"{sim.scenario.name}: {reading.pace}, {state}; {reading.crowd}", "bold")
        keys = Text(f"{_KEYS}   ({metres:.3g} m across)", "dim")
        for line in status, *floor, keys:
            line.truncate(out.width)
        self._live.update(Group(status, *floor, picture, keys), refresh=True)


@contextlib.contextmanager
def live_display(sim: Simulation, stop: threading.Event) -> Iterator[Display]:
    keyboard = blessed.Terminal()
    with keyboard.cbreak(), Live(console=out, screen=True, auto_refresh=False) as live:
        yield _LiveMap(sim, live, keyboard, stop)
