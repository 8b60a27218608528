"""The command line."""

import atexit
import gc
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from signal import SIGINT, SIGTERM, Signals, signal
from typing import Any, NoReturn

from elute.adapters.cli.parser import build_parser
from elute.errors import InputError
from elute.options.catalogue import Entry


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command. Returns 0, 1 for a fault that a message has named, or 128 plus an interrupting signal."""
    if arguments is None:
        arguments = sys.argv[1:]
        spare_the_collector()
    given = vars(build_parser(arguments).parse_args(arguments))
    entry: Entry = given.pop("entry")
    try:
        with _as_a_program():
            _run(entry, entry.options(**given))
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except InputError as error:
        return _failed(f"error: {error}", 1)
    except OSError as error:
        return _failed(f"error: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}", 1)
    except MemoryError:
        return _failed("error: out of memory; try fewer --jobs", 1)
    except KeyboardInterrupt as interrupt:
        return _failed("stopped", 128 + (interrupt.args[0] if interrupt.args else SIGINT))
    return 0


def spare_the_collector() -> None:
    """Searching the libraries' objects for cycles, while they load and again at exit, takes a fifth of a short run."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def _run(entry: Entry, options: object) -> None:
    if not entry.prints:
        return entry.load().write(options)
    result = entry.load().run(options)
    return print(_aligned(result.to_dict("split")) if hasattr(result, "to_dict") else result, flush=True)


def _aligned(table: dict[str, list[Any]]) -> str:
    rows = [[str(cell) for cell in row] for row in (table["columns"], *table["data"])]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows)


@contextmanager
def _as_a_program() -> Iterator[None]:
    """Print the notes, and let a batch system's SIGTERM clean up as Ctrl-C does."""

    def interrupt(number: int, _frame: object) -> NoReturn:
        raise KeyboardInterrupt(Signals(number))

    handler, logger = logging.StreamHandler(), logging.getLogger("elute")
    over_the_progress_bar = "\r\x1b[K" if sys.stderr.isatty() else ""
    handler.setFormatter(logging.Formatter(f"{over_the_progress_bar}elute: %(message)s"))
    logger.addHandler(handler)
    previous = signal(SIGTERM, interrupt)
    try:
        yield
    finally:
        signal(SIGTERM, previous)
        logger.removeHandler(handler)


def _failed(message: str, status: int) -> int:
    print(f"elute: {message}", file=sys.stderr)
    return status
