"""Registers the candidate readers."""

from importlib import import_module
from typing import TYPE_CHECKING

from elute.hooks import Provider, Setup, hookimpl

if TYPE_CHECKING:
    from elute.interfaces import CandidateReader


def _reader(name: str, summary: str, module: str, reader: str) -> Provider[CandidateReader]:
    def load(_: Setup) -> CandidateReader:
        loaded: CandidateReader = getattr(import_module(f"{__package__}.{module}"), reader)()
        return loaded

    return Provider(name, summary, load)


@hookimpl
def elute_candidate_readers() -> list[Provider[CandidateReader]]:
    return [
        _reader("table", "any table with a feature id and a structure in each row", "tables", "PlainReader"),
        _reader("gnps", "GNPS library hits", "tables", "GnpsReader"),
        _reader("msdial", "MS-DIAL alignment results, with their spectra", "tables", "MsDialReader"),
        _reader("mzmine", "MZmine feature tables with library hits", "tables", "MzmineReader"),
        _reader(
            "metfrag", "MetFrag results: one list, a folder of them, or Galaxy's table", "metfrag", "MetFragReader"
        ),
        _reader("mztab", "mzTab-M evidence, and OpenMS's mzTab 1.0", "mztab", "MzTabReader"),
        _reader("sirius", "SIRIUS 4, 5 and 6 summaries, and project folders, zipped or not", "sirius", "SiriusReader"),
    ]
