"""Worker processes that each have a pipe of their own.

Those of `ProcessPoolExecutor` share one, so it waits for ever if a worker is killed halfway through sending a result,
as a batch system may do.
"""

import gc
import logging
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from queue import SimpleQueue
from typing import Any

from elute.errors import InputError

type Start = Callable[[Any], Callable[[], Any]]  # takes an argument, and gives the call that waits for its result


@contextmanager
def worker_processes(function: Callable[[Any], Any], count: int) -> Iterator[Start]:
    """Each argument goes to the first worker that is free. Leaving the block kills the workers."""
    # A fork shares the loaded models. On other systems it is not safe.
    context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    free: SimpleQueue[Any] = SimpleQueue()
    with ExitStack() as pipes, ThreadPoolExecutor(count) as threads, ExitStack() as processes:
        for _ in range(count):
            ours, theirs = context.Pipe()
            free.put(pipes.enter_context(ours))
            process = context.Process(target=_serve, args=(function, theirs), daemon=True)
            with theirs, _interrupts_held():
                process.start()
                processes.callback(process.join)
                processes.callback(process.kill)
        yield lambda argument: threads.submit(_ask, free, pickle.dumps(argument)).result


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Until a new worker has its own handlers, Ctrl-C or SIGTERM would make it print a traceback."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _ask(free: SimpleQueue[Any], pickled_argument: bytes) -> object:
    pipe = free.get()
    try:
        pipe.send_bytes(pickled_argument)
        result, error = pipe.recv()
    except EOFError, OSError:
        unguarded = ", or, in a script, put the call under `if __name__ == '__main__':`" * (sys.platform != "linux")
        raise ChildProcessError(f"a worker died, perhaps for lack of memory; try fewer --jobs{unguarded}") from None
    finally:
        free.put(pipe)
    if error:
        raise error
    return result


def _serve(function: Callable[[Any], Any], pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGTERM})
    gc.freeze()  # else the collector writes to every page that the worker shares with its parent
    logging.getLogger("elute").disabled = True
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):  # the parent is gone
        while True:
            pipe.send(_outcome(function, pipe.recv()))


def _outcome(function: Callable[[Any], Any], argument: object) -> tuple[object, Exception | None]:
    try:
        return function(argument), None
    except Exception as error:
        if not isinstance(error, InputError):
            error.add_note(f"In a worker:\n{traceback.format_exc()}")
        return None, error


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
