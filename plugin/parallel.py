"""One ordered map over chunks of work, on local cores or on a Dask cluster."""

import multiprocessing
import os
import pickle
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from contextvars import Context
from functools import lru_cache, partial
from itertools import chain, islice
from typing import Any

from threadpoolctl import ThreadpoolController

from elute import notes
from elute.errors import InputError
from elute.options.groups import ParallelOptions
from elute.processes import Start, worker_processes

type Total = int | Callable[[], int | None] | None  # a call is made only if a bar is shown

_CONNECT_SECONDS = 10
_CHUNKS_A_WORKER = 3  # under way at once


def map_chunks[Chunk, Result](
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
    should take under a second, since the first is computed alone. The progress bar counts `size` of each chunk.
    """
    sizes: deque[int] = deque()

    def measured(chunk: Chunk) -> Chunk:
        sizes.append(size(chunk))
        return chunk

    if options.scheduler:
        results = _on_cluster(function, map(measured, chunks), options.scheduler)
    else:
        results = _on_cores(function, map(measured, chunks), _local_jobs(options))
    with closing(results), _progress(label, total, options.progress) as advance:
        for result in results:
            advance(sizes.popleft())
            yield result


def _local_jobs(options: ParallelOptions) -> int:
    # CUDA does not survive a fork, and a daemon may have no children.
    if options.device != "cpu" or multiprocessing.current_process().daemon:
        return 1
    return options.jobs or os.process_cpu_count() or 1


@lru_cache(maxsize=1)
def _blas(_modules: int) -> Any:
    """Any import may bring another BLAS, as SciPy's does."""
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    """For small matrices, BLAS's threads cost more than they save, and make sums depend on the number of cores."""
    limit: AbstractContextManager[object] = _blas(len(sys.modules)).limit(limits=1)
    return limit


def _here[Chunk, Result](function: Callable[[Chunk], Result], chunk: Chunk) -> Result:
    with one_thread():
        return function(chunk)


def _elsewhere[Chunk, Result](function: Callable[[Chunk], Result], chunk: Chunk) -> tuple[Result, list[str]]:
    def listened() -> tuple[Result, list[str]]:
        with notes.listening() as said:
            return _here(function, chunk), said

    return Context().run(listened)


def _in_order(start: Start, chunks: Iterator[Any], window: Callable[[], int]) -> Iterator[Any]:
    """`window` is how many chunks may be under way."""
    under_way: deque[Callable[[], Any]] = deque()

    def finish(left: int) -> Iterator[Any]:
        while len(under_way) > left:
            result, said = under_way.popleft()()
            for note in said:
                notes.say(note)
            yield result

    for chunk in chunks:
        under_way.append(start(chunk))
        yield from finish(window() - 1)
    yield from finish(0)


def _on_cores(function: Callable[[Any], Any], chunks: Iterator[Any], jobs: int) -> Generator[Any]:
    """The first chunk is computed here, so that models are loaded and kernels compiled once, not in every worker."""
    here = partial(_here, function)
    yield from map(here, islice(chunks, 1))
    ahead = list(islice(chunks, jobs))
    if len(ahead) <= 1:
        yield from map(here, chain(ahead, chunks))
        return
    with worker_processes(partial(_elsewhere, function), len(ahead)) as start:
        yield from _in_order(start, chain(ahead, chunks), lambda: _CHUNKS_A_WORKER * len(ahead))


def _on_cluster(function: Callable[[Any], Any], chunks: Iterator[Any], address: str) -> Generator[Any]:
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'elute[dask]'") from None
    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except OSError, ValueError:
        raise InputError(f"no Dask scheduler answers at {address}") from None

    def window() -> int:
        threads: int = sum(client.nthreads().values())
        if not threads:
            notes.say("waiting for the cluster's workers")
        return _CHUNKS_A_WORKER * max(threads, 1)

    # Submitted, not scattered, so that the scheduler can make it again when its worker dies. Pickled, so that
    # Dask does not search the arguments for tasks.
    shared = client.submit(pickle.loads, pickle.dumps(function), pure=False)

    def start(chunk: object) -> Any:
        return client.submit(_unpack, shared, pickle.dumps(chunk), pure=False).result

    try:
        with client:
            yield from _in_order(start, chunks, window)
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
