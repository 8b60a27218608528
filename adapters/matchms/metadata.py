"""What matchms's spectra say, in elute's terms."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from elute.adapters.matchms.versions import COLLECTIONS
from elute.arrays import Floats
from elute.errors import InputError
from elute.io.numbers import MINUTES_IN, TimeUnit, is_missing, parse_number, split_time
from elute.io.output import cell_texts
from elute.io.spectra.blocks import Block, to_spectra
from elute.io.tables import Table
from elute.records.spectra import Spectrum

_KEYS = ("smiles", "inchi", "batch", "injection_order", "retention_time", "rtinminutes")
_KEYS_OF_IONS = ("precursor_mz", "adduct", "charge", "ionmode", "collision_energy", "instrument_type", "instrument")


def table_of(spectra: Any, keys: Sequence[str] = _KEYS) -> Table:
    """Some of the metadata of a list or a collection, as texts."""
    if isinstance(spectra, COLLECTIONS):
        metadata = spectra.metadata
        columns = [cell_texts(metadata[key]) if key in metadata else [""] * len(spectra) for key in keys]
    else:
        records = [spectrum.metadata for spectrum in spectra]
        columns = [_texts(records, key) for key in keys]
    return Table("the spectra", list(keys), columns)


def _texts(records: Iterable[Mapping[str, object]], key: str) -> list[str]:
    return ["" if (value := record.get(key)) is None else str(value) for record in records]


def structures(table: Table) -> list[str]:
    """GNPS puts quotes around an InChI."""
    return [text.strip('"') for text in table.structures()]


def measured_minutes(table: Table, unit: TimeUnit | None) -> Floats:
    """matchms turns `2.5 min` into 150 and leaves `2.5` as it is, so a bare number needs `unit`."""

    def minutes(text: str, unit_of_key: TimeUnit | None) -> float:
        number, own_unit = split_time(text)
        if is_missing(text) or not (time := parse_number(number)) > 0:
            return math.nan
        if chosen := own_unit or unit_of_key:
            return time * MINUTES_IN[chosen]
        raise InputError(
            'matchms keeps no unit for `retention_time`; give spectra_rt_unit="s" or spectra_rt_unit="min"'
        )

    times = zip(table.texts("rtinminutes"), table.texts("retention_time"), strict=True)
    return np.array([minutes(stated, "min") if stated else minutes(bare, unit) for stated, bare in times])


def as_elute_spectra(spectra: Sequence[Any]) -> list[Spectrum]:
    """Each has its place as its id."""
    table = table_of(spectra, _KEYS_OF_IONS)
    rows = enumerate(zip(*table.columns, strict=True))
    blocks = (Block({"feature_id": str(at), **dict(zip(table.headers, row, strict=True))}, []) for at, row in rows)
    return [
        replace(described, mz=spectrum.mz, intensity=spectrum.intensities)
        for described, spectrum in zip(list(to_spectra(blocks, table.source)), spectra, strict=True)
    ]
