import os
import re
import select
import subprocess
import sys
import time

import pytest

pty = pytest.importorskip("pty", reason="it needs a POSIX terminal")


def test_pause_step_and_quit():
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "ecs_umans", "run", "corridor", "--live"]
    environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": "100", "LINES": "20"}
    process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment)

    def after(keys, pattern):
        os.write(ours, keys.encode())
        screen, deadline = b"", time.monotonic() + 120
        while not (found := re.search(pattern, screen.decode(errors="ignore"))):
            assert select.select([ours], [], [], max(0, deadline - time.monotonic()))[0], screen[
                -999:
            ]
            assert time.monotonic() < deadline
            screen += os.read(ours, 2**16)
        return found

    try:
        after("", "[⠁-⣿]")
        paused_at = float(after(" ", r": ([\d.]+) of 60.0 s \S+, paused")[1])
        after("n", rf": {paused_at + 0.1:.1f} of 60.0 s \S+, paused")
        assert int(after("q", r"interrupted after step (\d+) of")[1]) == round(10 * paused_at) + 1
        assert process.wait(60) == 130
    finally:
        process.kill()


def test_it_needs_a_terminal(cli):
    status, _, errors = cli("run", "circle", "--live")
    assert (status, "needs a terminal" in errors) == (2, True)
