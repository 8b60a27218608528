"""Terminals, clusters' home folders and full disks."""

import os
import resource
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

ELUTE = [sys.executable, "-m", "elute.adapters.cli"]
SPECTRA = ["predict-spectra", "many.tsv", "--spectrum-predictor", "methylenes", "--out", "out.msp"]


def on_a_terminal(*arguments):
    import pty
    import termios

    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    with subprocess.Popen([*ELUTE, *arguments], stderr=terminal, env=os.environ | {"TOYS_PAUSE_S": "0.25"}) as run:
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # Linux's way to say that the other end has closed
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)
    assert run.returncode == 0
    return shown.decode()


def test_a_terminal_shows_progress_unless_told_not_to(many, timed_flags):
    arguments = ["predict-rt", many, *timed_flags, "--jobs", "2", "--out", "out.tsv"]
    assert "/3.00k [" in on_a_terminal(*arguments)
    assert "Retention times" not in on_a_terminal(*arguments, "--no-progress")


@pytest.mark.parametrize("command", ["predict-rt", "predict-spectra"])
def test_a_full_disk_gives_one_message_and_leaves_nothing(command, many, timed_flags):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    arguments = SPECTRA if command == "predict-spectra" else [command, many, *timed_flags, "--out", "out.tsv"]
    run = subprocess.run([*ELUTE, *arguments], preexec_fn=fill_the_disk, capture_output=True, text=True)
    assert run.returncode == 1
    assert run.stderr.splitlines()[-1].startswith("elute: error: ")
    assert "File too large" in run.stderr
    assert "Traceback" not in run.stderr
    assert {path.name for path in Path().iterdir()} == {many, "method.yaml"}


def test_a_first_run_explains_its_wait_and_the_next_has_none(monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(Path("cache").resolve()))
    script = "from elute.models.spectra.selection import empty_table; print(len(empty_table(100)))"
    first, second = (subprocess.run([sys.executable, "-c", script], capture_output=True, text=True) for _ in range(2))
    assert first.stdout == second.stdout == "256\n"
    assert first.stderr.count("compiling") == 1
    assert not second.stderr
