"""What a run says aloud: its assumptions and fallbacks, and each row's status."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

OK = "ok"

_said: ContextVar[list[str] | None] = ContextVar("said", default=None)


def say(note: str) -> None:
    """Tell the user, once in a run."""
    said = _said.get()
    if said is not None:
        if note in said:
            return
        said.append(note)
    logging.getLogger("elute").warning(note)


@contextmanager
def listening() -> Iterator[list[str]]:
    """Collect what is said inside the block. Nested blocks share one list."""
    outer = _said.get()
    said = [] if outer is None else outer
    token = _said.set(said)
    try:
        yield said
    finally:
        _said.reset(token)


def status(*remarks: str) -> str:
    """A row's status from its remarks, of which any may be empty."""
    return "; ".join(filter(None, remarks)) or OK
