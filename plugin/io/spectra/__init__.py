"""Measured spectra from MGF, MSP, mzML, mzSpecLib, SIRIUS .ms and MassBank files."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from elute.errors import InputError
from elute.io.numbers import TimeUnit
from elute.io.spectra.blocks import Block, to_spectra
from elute.io.spectra.formats import massbank_blocks, mgf_blocks, ms_blocks, msp_blocks, mzspeclib_blocks
from elute.io.spectra.mzml import read_mzml
from elute.io.text import format_suffix, read_lines
from elute.records.spectra import Spectrum

__all__ = ["read_spectra"]

_SIGNS = (
    (r"^<mzSpecLib", mzspeclib_blocks),
    (r"^\s*BEGIN IONS", mgf_blocks),
    (r"^>(compound|parentmass)", ms_blocks),
    (r"^(CH\$NAME|RECORD_TITLE):", massbank_blocks),
    (r"^\s*(name|num ?peaks|precursor_?mz)\s*:", msp_blocks),
)


def read_spectra(path: Path, rt_unit: TimeUnit | None = None) -> Iterator[Spectrum]:
    """The MS2 spectra in a file, gzipped or not. One that lists no peaks, or a feature with only MS1, has no peaks.

    `rt_unit` is the unit of its times, where the file states none or a wrong one.
    """
    if format_suffix(path) == ".mzml":
        return read_mzml(path)
    return to_spectra(_blocks(path), str(path), rt_unit)


def _blocks(path: Path) -> Iterator[Block]:
    lines = read_lines(path, errors="replace")
    head = list(islice(lines, 300))
    text = "\n".join(line[:100].strip() for line in head)
    for sign, blocks in _SIGNS:
        if re.search(sign, text, re.MULTILINE | re.IGNORECASE):
            return blocks(chain(head, lines), str(path))
    raise InputError(f"{path} holds no spectra that can be read: MGF, MSP, .mzML, mzSpecLib, SIRIUS .ms or MassBank")
