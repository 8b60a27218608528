"""Registers the built-in library writers."""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from elute.hooks import Provider, Setup, hookimpl

if TYPE_CHECKING:
    from elute.interfaces import LibraryWriter


def _load(name: str, _setup: Setup) -> LibraryWriter:
    from elute.libraries.writers import WRITERS

    return WRITERS[name]


@hookimpl
def elute_library_writers() -> Iterable[Provider[LibraryWriter]]:
    summaries = {
        "msp": "NIST's text format, with a formula for each peak",
        "mgf": "Mascot generic format, with GNPS's keys",
        "mzspeclib": "The PSI's mzSpecLib 1.0 text format, with mzPAF formulas",
    }
    return [Provider(name, summary, partial(_load, name)) for name, summary in summaries.items()]
