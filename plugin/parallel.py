"""One ordered map over chunks of work, on local cores or on a Dask cluster."""

import gc
import logging
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import Context
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, islice
from typing import Any, TypeAlias, TypeVar

from threadpoolctl import ThreadpoolController

from elute import notes
from elute.errors import InputError
from elute.options.groups import ParallelOptions

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")

Total: TypeAlias = int | Callable[[], int | None] | None  # a call is made only if a bar is shown

_CONNECT_SECONDS = 10


@dataclass(frozen=True)
class _Workers:
    start: Callable[[Any], Callable[[], Any]]  # takes a chunk, and gives the call that waits for its result
    window: Callable[[], int]  # how many chunks may be under way


def map_chunks(
    function: Callable[[Chunk], Result],
    chunks: Iterable[Chunk],
    options: ParallelOptions,
    *,
    label: str,
    total: Total = None,
    size: Callable[[Any], int] = len,
) -> Iterator[Result]:
    """`function` of each chunk, in order. What it says aloud is said here, and what it raises is raised here.

    Chunks are drawn only as workers come free. The function, the chunks and the results must pickle; a chunk
    should take under a second, since Ctrl-C waits for those under way. The progress bar counts `size` of each chunk.
    """
    remaining = iter(chunks)
    first = list(islice(remaining, _local_jobs(options)))
    workers = _cluster(function, options.scheduler) if options.scheduler else _local(function, len(first))
    with workers as pool, _progress(label, total, options.progress) as advance:
        under_way: deque[tuple[Callable[[], Any], int]] = deque()

        def finish(left: int) -> Iterator[Result]:
            while len(under_way) > left:
                wait, count = under_way.popleft()
                result, said = wait()
                for note in said:
                    notes.say(note)
                advance(count)
                yield result

        for chunk in chain(first, remaining):
            under_way.append((pool.start(chunk), size(chunk)))
            yield from finish(pool.window() - 1)
        yield from finish(0)


def _local_jobs(options: ParallelOptions) -> int:
    # CUDA does not survive a fork, and a daemon may have no children.
    if options.device != "cpu" or multiprocessing.current_process().daemon:
        return 1
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return options.jobs or cores or 1


@cache
def _blas() -> Any:
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    """For small matrices, BLAS's threads cost more than they save, and make sums depend on the number of cores."""
    limit: AbstractContextManager[object] = _blas().limit(limits=1)
    return limit


def _here(function: Callable[[Chunk], Result], chunk: Chunk) -> tuple[Result, list[str]]:
    with one_thread():
        return function(chunk), []


def _elsewhere(function: Callable[[Chunk], Result], chunk: Chunk) -> tuple[Result, list[str]]:
    def listened() -> tuple[Result, list[str]]:
        with notes.listening() as said:
            return _here(function, chunk)[0], said

    return Context().run(listened)


@contextmanager
def _local(function: Callable[[Any], Any], jobs: int) -> Iterator[_Workers]:
    if jobs <= 1:
        yield _Workers(lambda chunk: partial(_here, function, chunk), lambda: 1)
        return
    # A fork shares the loaded models. On other systems it is not safe.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(jobs, context, _become_worker, (function,))
    try:
        yield _Workers(lambda chunk: pool.submit(_work, chunk).result, lambda: 3 * jobs)
    except BrokenExecutor:
        unguarded = ", or, in a script, put the call under `if __name__ == '__main__':`" * (sys.platform != "linux")
        raise ChildProcessError(f"a worker died, perhaps for lack of memory; try fewer --jobs{unguarded}") from None
    finally:
        pool.shutdown(cancel_futures=True)


_function: Callable[[Any], Any]  # in a local worker


def _become_worker(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function
    gc.freeze()  # else the collector writes to every page that the worker shares with its parent
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    logging.getLogger("elute").disabled = True
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(chunk: object) -> tuple[object, list[str]]:
    return _elsewhere(_function, chunk)


@contextmanager
def _cluster(function: Callable[[Any], Any], address: str) -> Iterator[_Workers]:
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'elute[dask]'") from None
    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"no Dask scheduler answers at {address}") from None

    def window() -> int:
        threads: int = sum(client.nthreads().values())
        if not threads:
            notes.say("waiting for the cluster's workers")
        return 3 * max(threads, 1)

    # Submitted, not scattered, so that the scheduler can make it again when its worker dies. Pickled, so that
    # Dask does not search the arguments for tasks.
    shared = client.submit(pickle.loads, pickle.dumps(function), pure=False)
    try:
        with client:
            yield _Workers(lambda chunk: client.submit(_unpack, shared, pickle.dumps(chunk), pure=False).result, window)
    except (dask.KilledWorker, dask.CancelledError, dask.comm.CommClosedError) as error:
        raise ConnectionError(f"the Dask cluster failed: {str(error).splitlines()[0]}") from None


def _unpack(function: Callable[[Any], Any], pickled_chunk: bytes) -> tuple[object, list[str]]:
    return _elsewhere(function, pickle.loads(pickled_chunk))


@contextmanager
def _progress(label: str, total: Total, wanted: bool) -> Iterator[Callable[[int], object]]:
    if not (wanted and sys.stderr.isatty()):
        yield lambda count: None
        return
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # its thread would be running when the workers fork
    count = total() if callable(total) else total
    with tqdm(desc=label, total=count, unit="", unit_scale=True, leave=False, delay=0.5) as bar:
        yield bar.update
