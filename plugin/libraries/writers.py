"""MSP, MGF and mzSpecLib."""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

import elute
from elute.arrays import Array
from elute.chem.collisions import Collision
from elute.interfaces import LibraryWriter
from elute.libraries.text import decimal_fields, formula_fields, joined, worded_field
from elute.records.libraries import Heading, LibraryRecords

_SOURCE = f"predicted by elute {elute.__version__}"
_INSTRUMENT_TYPES = {"orbitrap": "LC-ESI-QFT", "tof": "LC-ESI-QTOF", "trap": "LC-ESI-IT"}
_FOR_OPENMS = "HMDB_ID: null\nInchi_String: null\n"  # MetaboliteSpectralMatcher 3.6 stops at a hit that lacks either
_ION_MODES = {1: "positive", -1: "negative"}


def _peak_fields(library: LibraryRecords, separator: bytes) -> list[Array | bytes]:
    return [*decimal_fields(library.mz, 5), separator, *decimal_fields(library.intensity, 1)]


def _isotope_field(library: LibraryRecords) -> Array:
    return worded_field(library.isotopes, {0: "", 1: "+i", 2: "+2i"} if library.isotopes.any() else {0: ""})


def _with_peaks(library: LibraryRecords, fields: list[Array | bytes]) -> Iterator[tuple[Heading, int, str]]:
    """Each record's heading, number of peaks, and lines of peaks."""
    return zip(library.headings, np.diff(library.start).tolist(), joined(fields, library.start), strict=True)


@lru_cache(maxsize=1024)
def _conditions(collision: Collision, assign: str) -> str:
    energy = f"COLLISION_ENERGY{assign}{collision.energy_text}\n" if collision.energies else ""
    return energy + (
        f"INSTRUMENT_TYPE{assign}{_INSTRUMENT_TYPES[collision.instrument]}\n" if collision.instrument else ""
    )


def _time(heading: Heading, pattern: str, per_minute: int = 1) -> str:
    return "" if math.isnan(heading.rt_min) else pattern.format(heading.rt_min * per_minute)


def _charge(charge: int) -> str:
    return f"{abs(charge)}{'-' if charge < 0 else '+'}"


class Msp:
    def opening(self, name: str) -> str:
        return ""

    def records(self, library: LibraryRecords) -> str:
        most = int(np.abs(library.charges).max(initial=1))
        signs = {n: f" {_charge(n)}" if abs(n) > 1 else _charge(n)[-1] for n in range(-most, most + 1)}
        notation = [*formula_fields(library.formulas), worded_field(library.charges, signs), _isotope_field(library)]
        fields = [*_peak_fields(library, b"\t"), b'\t"', *notation, b'"\n']
        return "".join(self._record(*record) for record in _with_peaks(library, fields))

    def _record(self, heading: Heading, count: int, peaks: str) -> str:
        time = _time(heading, "RETENTIONTIME: {:.3f} min\n")
        return (
            f"NAME: {heading.name}\nPRECURSORMZ: {heading.precursor_mz:.5f}\nPRECURSORTYPE: {heading.adduct.name}\n"
            f"IONMODE: {_ION_MODES[heading.adduct.polarity]}\nFORMULA: {heading.formula}\nSMILES: {heading.smiles}\n"
            f"{_conditions(heading.collision, ': ')}{time}COMMENT: {_SOURCE}\n{_FOR_OPENMS}"
            f"Num Peaks: {count}\n{peaks}\n"
        )


class Mgf:
    def opening(self, name: str) -> str:
        return ""

    def records(self, library: LibraryRecords) -> str:
        fields = [*_peak_fields(library, b" "), b"\n"]
        return "".join(self._record(heading, peaks) for heading, _, peaks in _with_peaks(library, fields))

    def _record(self, heading: Heading, peaks: str) -> str:
        time = _time(heading, "RTINSECONDS={:.2f}\n", 60)
        charge = str(heading.adduct.charge) + "+" * (heading.adduct.charge > 0)  # OpenMS cannot read "1-"
        return (
            f"BEGIN IONS\nTITLE={heading.name}\nNAME={heading.name}\nPEPMASS={heading.precursor_mz:.5f}\n"
            f"CHARGE={charge}\nMSLEVEL=2\nADDUCT={heading.adduct.name}\n"
            f"IONMODE={_ION_MODES[heading.adduct.polarity]}\nFORMULA={heading.formula}\nSMILES={heading.smiles}\n"
            f"{_conditions(heading.collision, '=')}{time}SCANS={heading.number}\nCOMMENT={_SOURCE}\n{peaks}END IONS\n\n"
        )


class MzSpecLib:
    def opening(self, name: str) -> str:
        return (
            f"<mzSpecLib>\nMS:1003186|library format version=1.0\nMS:1003188|library name={name}\n"
            f"MS:1003189|library description={_SOURCE}\n"
        )

    def records(self, library: LibraryRecords) -> str:
        counts = np.abs(library.charges)
        powers = {count: f"^{count}" if count > 1 else "" for count in range(1, int(counts.max(initial=1)) + 1)}
        suffixes = [_isotope_field(library), worded_field(counts, powers)]
        fields = [*_peak_fields(library, b"\t"), b"\tf{", *formula_fields(library.formulas), b"}", *suffixes, b"\n"]
        return "".join(self._record(*record) for record in _with_peaks(library, fields))

    def _record(self, heading: Heading, count: int, peaks: str) -> str:
        scan = "MS:1000130|positive scan" if heading.adduct.charge > 0 else "MS:1000129|negative scan"
        time = _time(heading, "[1]MS:1000897|predicted retention time={:.3f}\n[1]UO:0000000|unit=UO:0000031|minute\n")
        return (
            f"<Spectrum={heading.number}>\nMS:1003061|library spectrum name={heading.name}\n"
            "MS:1003072|spectrum origin type=MS:1003074|predicted spectrum\n"
            f"MS:1000511|ms level=2\nMS:1000465|scan polarity={scan}\n"
            f"MS:1000744|selected ion m/z={heading.precursor_mz:.5f}\nMS:1000041|charge state={heading.adduct.charge}\n"
            f"{time}{self._energies(heading)}MS:1003059|number of peaks={count}\n"
            f"<Analyte=1>\nMS:1000866|molecular formula={heading.formula}\nMS:1000868|SMILES string={heading.smiles}\n"
            f"MS:1002813|adduct ion formula={heading.adduct.name}\n<Peaks>\n{peaks}\n"
        )

    def _energies(self, heading: Heading) -> str:
        collision = heading.collision
        unit, single, *ends = _ENERGY_TERMS.get(collision.unit, ("", ""))
        terms = ends if collision.is_ramp else [single] * len(collision.energies)
        return "".join(
            f"[{group}]{term}={energy:g}\n[{group}]UO:0000000|unit={unit}\n"
            for group, (term, energy) in enumerate(zip(terms, collision.energies, strict=True), 2)
        )


# The unit, the term for one energy, and those for the ends of a ramp.
_ENERGY_TERMS = {
    "eV": (
        "UO:0000266|electronvolt",
        "MS:1000045|collision energy",
        "MS:1002013|collision energy ramp start",
        "MS:1002014|collision energy ramp end",
    ),
    "NCE": (
        "UO:0000187|percent",
        "MS:1000138|normalized collision energy",
        "MS:1002218|percent collision energy ramp start",
        "MS:1002219|percent collision energy ramp end",
    ),
}

WRITERS: dict[str, LibraryWriter] = {"msp": Msp(), "mgf": Mgf(), "mzspeclib": MzSpecLib()}
