"""Predicted spectra as matchms's objects."""

import math
from typing import Any

import matchms

import elute
from elute.chem.adducts import adduct_named
from elute.errors import InputError
from elute.notes import say
from elute.options.sources import StructuresSource
from elute.records.spectra import Spectrum


def predict_spectra(structures: StructuresSource, **options: Any) -> list[Any]:
    """A spectrum for each structure and condition. The arguments are those of `elute.predict_spectra`.

    `row` is the structure's place in the input, from 0. With a method, `retention_time` is in seconds.
    """
    if "out" in options:
        raise InputError("these spectra stay in memory; `elute.predict_spectra` writes a library to `out`")
    library = elute.predict_spectra(structures, **options)
    statuses = library.statuses["status"].tolist()
    if missed := [row for row, count in enumerate(library.statuses["spectra"]) if not count]:
        examples = "; ".join(f"row {row}: {statuses[row]}" for row in missed[:3])
        say(f"{len(missed):,} of {len(statuses):,} rows have no spectrum ({examples})")
    return [_converted(spectrum, statuses[int(spectrum.fields["row"])]) for spectrum in library.spectra]


def _converted(spectrum: Spectrum, status: str) -> Any:
    about = {
        "compound_name": spectrum.id,
        "row": int(spectrum.fields["row"]),
        "smiles": spectrum.structure,
        "formula": spectrum.fields["formula"],
        "adduct": spectrum.adduct,
        "precursor_mz": spectrum.precursor_mz,
        "charge": adduct_named(spectrum.adduct).charge,
        "ionmode": "positive" if spectrum.polarity > 0 else "negative",
        "collision_energy": spectrum.collision.energy_text,
        "instrument_type": spectrum.collision.instrument,
        "retention_time": "" if math.isnan(spectrum.rt_min) else round(60 * spectrum.rt_min, 2),
        "peak_comments": dict(zip(spectrum.mz.tolist(), spectrum.fields["peak_formulas"].split(), strict=True)),
        "elute_status": status,
    }
    converted = matchms.Spectrum(spectrum.mz.astype(float), spectrum.intensity.astype(float), None, False)
    # The keys are matchms's own already. Checking them again would take longer than predicting the spectrum.
    metadata = converted.metadata
    metadata.update({key: value for key, value in about.items() if value != ""})
    converted.metadata = metadata
    return converted
