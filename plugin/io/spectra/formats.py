"""Splits the text formats for spectra into blocks of fields and peak lines."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from elute.errors import InputError
from elute.io.spectra.blocks import MOST_PEAKS, Block, too_long

_PEAK_STARTS = frozenset("0123456789.(")
_PEAK_COUNT_KEYS = ("num peaks", "numpeaks", "num_peaks")
MOST_FIELDS = 10_000


def _add_field(block: Block, key: str, value: str, source: str) -> None:
    block.fields.setdefault(key, value.strip())
    if len(block.fields) > MOST_FIELDS:
        raise InputError(f"{source} has a spectrum with more than the limit of {MOST_FIELDS:,} fields")


def msp_blocks(lines: Iterable[str], source: str) -> Iterator[Block]:
    block, is_counted = Block({}, []), False
    for line in filter(None, map(str.strip, lines)):
        if line[0] in _PEAK_STARTS and (is_counted or not re.search("[A-Za-z]{2}", line.partition('"')[0])):
            block.peaks.append(line)
            if len(block.peaks) > MOST_PEAKS:
                raise too_long(source)
            continue
        key, colon, value = line.partition(":")
        if not colon or line[0] == "#":
            continue
        key = key.rstrip().lower()
        if block.peaks or is_counted or (key == "name" and key in block.fields):
            yield block
            block = Block({}, [])
        _add_field(block, key, value, source)
        is_counted = key in _PEAK_COUNT_KEYS
    if block.fields:
        yield block


def mgf_blocks(lines: Iterable[str], source: str) -> Iterator[Block]:
    """MZmine leaves MSLEVEL out of some MS1 blocks, so a block without it is judged by its feature's other blocks."""
    for feature_id, grouped in groupby(_mgf_blocks(lines, source), lambda block: block.fields.get("feature_id")):
        if feature_id is None:
            yield from grouped
            continue
        blocks = list(grouped)
        states_ms2 = any(block.fields.get("mslevel") == "2" for block in blocks)
        for block in blocks:
            if "mslevel" not in block.fields and (
                states_ms2 or block.fields.keys() & {"spectype", "featurelist_feature_id"}
            ):
                block.fields["mslevel"] = "1"
        fragmented = [block for block in blocks if block.is_ms2]
        yield from fragmented or [Block(blocks[0].fields | {"mslevel": "2", "num peaks": "0"}, [])]


def _mgf_blocks(lines: Iterable[str], source: str) -> Iterator[Block]:
    block = shared = Block({}, [])  # what stands before the first block holds for all
    is_open = False
    for line in filter(None, map(str.strip, lines)):
        if line[0] in _PEAK_STARTS:
            if is_open:
                block.peaks.append(line)
                if len(block.peaks) > MOST_PEAKS:
                    raise too_long(source)
        elif "=" in line:
            key, _, value = line.partition("=")
            if line[0] not in "#;!/" and (is_open or block is shared):
                _add_field(block, key.rstrip().lower(), value, source)
        elif line.upper() == "BEGIN IONS":
            if is_open:
                break
            block, is_open = Block({}, []), True
        elif line.upper() == "END IONS" and is_open:
            is_open = False
            yield Block(shared.fields | block.fields, block.peaks)
    if is_open:
        raise InputError(f"{source} is cut short: the block {block.id!r} has no END IONS; export it again")


def ms_blocks(lines: Iterable[str], source: str) -> Iterator[Block]:
    """SIRIUS's own format, in which a compound's fields are followed by several lists of peaks."""
    compound = Block({}, [])
    sections: list[Block] = []
    peaks: list[str] | None = None
    for line in filter(None, map(str.strip, lines)):
        if line[0] in _PEAK_STARTS:
            if peaks is not None:
                peaks.append(line)
                if len(peaks) > MOST_PEAKS:
                    raise too_long(source)
        elif line[0] in ">#":
            key, value = [*line.lstrip(">#").split(maxsplit=1), "", ""][:2]
            key = key.lower()
            if key == "compound" and line[0] == ">":
                yield from _ms_compound(compound, sections)
                compound, sections, peaks = Block({"name": value}, []), [], None
            elif key in ("ms2", "ms2peaks", "collision"):
                peaks = []
                sections.append(Block({"collision_energy": value} if key == "collision" else {}, peaks))
            elif key.startswith("ms1"):
                peaks = None
            else:
                _add_field(compound, _MS_KEYS.get(key, key), value, source)
    yield from _ms_compound(compound, sections)


_MS_KEYS = {"parentmass": "precursormz", "rt": "rtinseconds", "retention": "rtinseconds", "ionization": "adduct"}
_MS_KEYS |= {"fid": "feature_id", "instrumentation": "instrument"}


def _ms_compound(compound: Block, sections: list[Block]) -> Iterator[Block]:
    if "name" in compound.fields or "precursormz" in compound.fields:
        filled = [Block(compound.fields | section.fields, section.peaks) for section in sections if section.peaks]
        yield from filled or [compound]


_MASSBANK_KEYS = {"ch$name": "name", "ch$smiles": "smiles", "ch$iupac": "inchi", "precursor_m/z": "precursormz"}
_MASSBANK_KEYS |= {"ac$instrument": "instrument", "ac$instrument_type": "instrument_type", "ms_type": "spectrum_type"}


def massbank_blocks(lines: Iterable[str], source: str) -> Iterator[Block]:
    block, key = Block({}, []), ""
    for line in lines:
        if line.startswith("//"):
            yield block
            block, key = Block({}, []), ""
        elif line.startswith(" "):
            if key == "pk$peak":
                block.peaks.append(line.strip())
                if len(block.peaks) > MOST_PEAKS:
                    raise too_long(source)
        elif ":" in line:
            key, value = line.split(":", 1)
            if key in ("AC$MASS_SPECTROMETRY", "AC$CHROMATOGRAPHY", "MS$FOCUSED_ION"):
                key, _, value = value.strip().partition(" ")
            key = key.lower()
            _add_field(block, _MASSBANK_KEYS.get(key, key), value, source)
    if block.peaks:
        yield block


_MZSPECLIB_KEYS = {
    "MS:1003061": "name",
    "MS:1000744": "precursormz",
    "MS:1003208": "precursormz",
    "MS:1003053": "precursor_mz",  # the theoretical one, if there is no other
    "MS:1000041": "charge",
    "MS:1000465": "polarity",
    "MS:1000511": "mslevel",
    "MS:1000868": "smiles",
    "MS:1003403": "inchi",
    "MS:1002813": "adduct",
    "MS:1000894": "rt",
    "MS:1000897": "rt",
}
_MZSPECLIB_ENERGIES = {"MS:1000045": "eV", "MS:1002013": "eV", "MS:1002014": "eV ramp"}
_MZSPECLIB_ENERGIES |= {"MS:1000138": "NCE", "MS:1002218": "NCE", "MS:1002219": "NCE ramp"}
_MZSPECLIB_TERM = re.compile(r"(\[\d+\])?(\w+:\d+)\|[^=]*=(?:\w+:\d+\|)?(.*)")


def mzspeclib_blocks(lines: Iterable[str], source: str) -> Iterator[Block]:
    """The PSI's text format. The attribute sets named `all` hold for every spectrum."""
    block = shared = Block({}, [])
    section = time_group = ""
    for line in filter(None, map(str.strip, lines)):
        if line[0] == "<":
            section = line
            if line.startswith("<Spectrum="):
                yield from [Block(shared.fields | block.fields, block.peaks)] * (block is not shared)
                block, time_group = Block({}, []), ""
        elif section == "<Peaks>" and line[0] in _PEAK_STARTS:
            block.peaks.append(" ".join(line.split()[:2]))
            if len(block.peaks) > MOST_PEAKS:
                raise too_long(source)
        elif (term := _MZSPECLIB_TERM.fullmatch(line)) and (block is not shared or section.endswith("=all>")):
            group, accession, value = term.groups()
            if unit := _MZSPECLIB_ENERGIES.get(accession):
                block.fields["ce"] = f"{block.fields.get('ce', '')[:200]} {value} {unit}"
            elif key := _MZSPECLIB_KEYS.get(accession):
                time_group = group if key == "rt" and key not in block.fields else time_group
                _add_field(block, key, value, source)
            elif accession == "UO:0000000" and group and group == time_group:
                block.fields["rt"] += f" {value}"
                time_group = ""
    yield from [Block(shared.fields | block.fields, block.peaks)] * (block is not shared)
