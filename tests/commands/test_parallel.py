import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from itertools import count, islice
from multiprocessing.connection import Connection
from pathlib import Path

import psutil
import pytest
from threadpoolctl import threadpool_info

import elute
from elute import notes
from elute.adapters.cli import main
from elute.options.groups import ParallelOptions
from elute.parallel import map_chunks

SPECTRA = ["predict-spectra", "many.tsv", "--spectrum-predictor", "methylenes"]
JOURNAL = Path(".out.msp.resume")
forks = pytest.mark.skipif(sys.platform != "linux", reason="its workers run functions that only a fork can inherit")


def mapped(function, chunks, jobs=2):
    return map_chunks(function, chunks, ParallelOptions(jobs=jobs), label="", size=lambda chunk: 1)


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def running(*arguments, pause_s=0.3, **settings):
    environment = os.environ | {"TOYS_PAUSE_S": str(pause_s)}
    hear_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background jobs inherit deafness
    command = [sys.executable, "-m", *arguments]
    with subprocess.Popen(command, env=environment, preexec_fn=hear_ctrl_c, **settings) as process:
        try:
            yield process
        finally:
            process.kill()


def has_begun():
    return JOURNAL.exists() and JOURNAL.stat().st_size > 0


@forks
def test_results_come_in_order_from_an_endless_source():
    def slow_at_first(number):
        time.sleep(0.1 * (number == 1))
        return number, os.getpid()

    source = count()
    numbers, processes = zip(*islice(mapped(slow_at_first, source), 20), strict=True)
    assert numbers == tuple(range(20))
    assert len(set(processes) - {os.getpid()}) == 2
    assert next(source) < 30


def test_one_chunk_needs_no_worker_and_blas_gets_one_thread():
    ((process, pools),) = mapped(lambda _: (os.getpid(), threadpool_info()), [0])
    assert process == os.getpid()
    assert {pool["num_threads"] for pool in pools} == {1}


@forks
def test_notes_and_errors_reach_the_caller():
    def complain(number):
        notes.say("the same for each")
        if number == 4:
            raise elute.InputError("four")

    with notes.listening() as said, pytest.raises(elute.InputError, match="four"):
        list(mapped(complain, range(9)))
    assert said == ["the same for each"]


@forks
@pytest.mark.parametrize("while_sending", [False, True])
def test_a_dead_worker_gives_a_message(while_sending, monkeypatch):
    parent, write = os.getpid(), Connection._send

    def write_half(pipe, content):
        write(pipe, content if os.getpid() == parent else content[: len(content) // 2])
        return os.getpid() == parent or os._exit(1)

    monkeypatch.setattr(Connection, "_send", write_half)
    with pytest.raises(ChildProcessError, match="a worker died"):
        list(mapped(lambda _: while_sending or os.getpid() == parent or os._exit(1), range(3)))


@forks
def test_the_first_chunk_readies_what_all_workers_share():
    first_user = cache(os.getpid)
    assert set(mapped(lambda _: first_user(), range(6))) == {os.getpid()}


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_leaves_no_output_and_no_worker_and_resumes(stop, many, capsys):
    arguments = [*SPECTRA, "--jobs", "2", "--out", "out.msp"]
    with running("elute.adapters.cli", *arguments, stderr=subprocess.PIPE, text=True, start_new_session=True) as run:
        wait_until(lambda: has_begun() and len(psutil.Process(run.pid).children()) >= 2)
        # A terminal signals the whole group.
        (os.kill if stop == signal.SIGKILL else os.killpg)(run.pid, stop)
        said = run.communicate(timeout=60)[1]  # returns only when the workers, too, have closed the pipe
    assert "Traceback" not in said
    assert run.returncode == (-stop if stop == signal.SIGKILL else 128 + stop)
    assert [path.name for path in Path().glob("[!.]*")] == [many]
    JOURNAL.write_bytes(JOURNAL.read_bytes() + b"half a frame")
    assert main(arguments) == main([*SPECTRA, "--jobs", "1", "--out", "whole.msp"]) == 0
    assert capsys.readouterr().err.count("resuming") == 1
    for suffix in (".msp", ".msp.status.tsv"):
        assert Path(f"out{suffix}").read_bytes() == Path(f"whole{suffix}").read_bytes()
    assert not JOURNAL.exists()


@pytest.mark.parametrize("change", ["option", "row", "damage"])
def test_nothing_stale_is_resumed(change, many, monkeypatch):
    from elute_toys import MethyleneLosses

    arguments, calls, predict = [*SPECTRA, "--jobs", "1"], count(), MethyleneLosses.predict

    def interrupted_once(*given):
        if next(calls) == 5:
            raise KeyboardInterrupt
        return predict(*given)

    monkeypatch.setattr(MethyleneLosses, "predict", interrupted_once)
    assert main([*arguments, "--out", "out.msp"]) == 130
    if change == "option":
        arguments += ["--isotopes"]
    elif change == "row":
        Path(many).write_text(Path(many).read_text().replace("c600\t", "c600\tCC"))
    else:
        JOURNAL.write_bytes(JOURNAL.read_bytes().replace(b"NAME: c600", b"NAME: xxxx"))
    assert main([*arguments, "--out", "out.msp"]) == main([*arguments, "--out", "whole.msp"]) == 0
    assert Path("out.msp").read_bytes() == Path("whole.msp").read_bytes()


def test_a_cluster_gives_the_local_output_though_a_worker_is_killed(many, timed_flags):
    distributed = pytest.importorskip("distributed")
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:
        stack.enter_context(running("dask", "scheduler", *loopback, "--port", "0", "--scheduler-file", "s.json"))
        worker = ["dask", "worker", *loopback, "--scheduler-file", "s.json", "--no-nanny", "--nthreads", "1"]
        workers = [stack.enter_context(running(*worker, pause_s=0.15)) for _ in range(2)]
        with distributed.Client(scheduler_file="s.json", timeout=90) as client:
            client.wait_for_workers(2, timeout=90)
            cluster = ["--scheduler", client.scheduler.address]
        with running("elute.adapters.cli", *SPECTRA, *timed_flags, *cluster, "--out", "out.msp") as run:
            wait_until(has_begun)
            workers[0].kill()
            assert not Path("out.msp").exists()
            assert run.wait(90) == 0
        assert main(["predict-rt", many, *timed_flags, *cluster, "--out", "out.tsv"]) == 0
    assert main([*SPECTRA, *timed_flags, "--out", "local.msp"]) == 0
    assert main(["predict-rt", many, *timed_flags, "--out", "local.tsv"]) == 0
    for suffix in (".msp", ".tsv"):
        assert Path(f"out{suffix}").read_bytes() == Path(f"local{suffix}").read_bytes()
