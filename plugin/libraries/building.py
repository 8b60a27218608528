"""Predicts the records of a library for a chunk of rows."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from elute import notes
from elute.arrays import Floats, Ints
from elute.chem.adducts import Adduct
from elute.chem.collisions import Collision
from elute.chem.formulas import ELEMENTS
from elute.chem.structures import Structures
from elute.hooks import Setup
from elute.interfaces import SpectrumPredictor
from elute.libraries.conditions import Conditions
from elute.libraries.peaks import Peaks, charges, finished, strongest, with_isotopes
from elute.libraries.text import formula_texts
from elute.options.groups import SpectrumModelOptions
from elute.records.libraries import Heading, LibraryRecords
from elute.registry import SPECTRUM_PREDICTORS, Choice
from elute.retention.timing import Timer

_INCHI_OR_MIXTURE = re.compile(r"""(?i)^(inchi|[1"'])|\.""")
_CHARGE = re.compile(r"(\++|-+)(\d?)(?::\d+)?\]")


class Request(NamedTuple):
    """Some consecutive rows of the input."""

    first_row: int
    names: list[str]
    structures: list[str]
    conditions: list[Conditions]


class _Ion(NamedTuple):
    row: int
    adduct: Adduct
    collisions: tuple[Collision, ...]
    first_record: int  # its records follow one another, one for each collision


@dataclass(frozen=True)
class Builder:
    predictor: Choice[SpectrumPredictor]
    timer: Timer | None
    records_per_row: int  # at most
    most_peaks: int
    isotopes: bool

    def build(self, request: Request) -> tuple[LibraryRecords, dict[str, list[Any]]]:
        """The records, and the columns that the status table adds to the rows."""
        structures = Structures.parse(request.structures)
        remarks = [[own, row.remark] for own, row in zip(structures.remarks, request.conditions, strict=True)]
        rt_min = np.full(len(structures), np.nan)
        if self.timer:
            times = self.timer.predict(structures)[1]
            rt_min = times.median_min
            for row_remarks, remark in zip(remarks, times.remarks, strict=True):
                row_remarks.append(remark)
        for row in np.flatnonzero(structures.labelled).tolist():
            remarks[row].append("no spectrum is predicted for a labelled structure")
        ions = self._ions(structures, request.conditions)
        peaks, formulas, monoisotopic_mz = self._peaks(structures, ions, remarks)
        predicted, sizes = np.unique(peaks.record, return_counts=True)
        headings = self._headings(request, structures, ions, set(predicted.tolist()), rt_min)
        signs = np.repeat([heading.adduct.polarity for heading in headings], sizes).astype(int)
        formulas = formulas[peaks.source]
        records = LibraryRecords(
            headings,
            np.concatenate([[0], np.cumsum(sizes)]),
            peaks.mz,
            peaks.intensity,
            formulas,
            signs * charges(formulas, monoisotopic_mz[peaks.source]),
            peaks.isotope,
        )
        counts = np.bincount(predicted // self.records_per_row, minlength=len(structures)).tolist()
        statuses = [
            notes.status(*dict.fromkeys(row_remarks), "" if count or any(row_remarks) else "no peaks are predicted")
            for count, row_remarks in zip(counts, remarks, strict=True)
        ]
        return records, {"spectra": counts, "status": statuses}

    def _ions(self, structures: Structures, conditions: Sequence[Conditions]) -> list[_Ion]:
        return [
            _Ion(
                row,
                adduct,
                conditions[row].collisions,
                row * self.records_per_row + at * len(conditions[row].collisions),
            )
            for row in np.flatnonzero(np.isfinite(structures.masses_da)).tolist()
            for at, adduct in enumerate(conditions[row].adducts)
        ]

    def _peaks(self, structures: Structures, ions: list[_Ion], remarks: list[list[str]]) -> tuple[Peaks, Ints, Floats]:
        """The finished peaks, and the formula and monoisotopic m/z of each `source`."""
        by_count = defaultdict(list)
        for ion in ions:
            by_count[len(ion.collisions)].append(ion)
        no_ints = np.empty(0, int)
        parts = [Peaks(no_ints, np.empty(0), np.empty(0), no_ints, no_ints)]
        formulas, mz = np.empty((0, len(ELEMENTS)), np.int16), np.empty(0)
        for count, group in by_count.items():
            keys = [(structures.keys[ion.row], ion.adduct, ion.collisions) for ion in group]
            distinct = dict(zip(keys, group, strict=True))
            place_of = {key: at for at, key in enumerate(distinct)}
            places = np.array([place_of[key] for key in keys])
            spectra = self.predictor.load().predict(
                structures.take([ion.row for ion in distinct.values()]),
                [ion.adduct for ion in distinct.values()],
                [ion.collisions for ion in distinct.values()],
                self.most_peaks if count == 1 else None,  # each collision has its own strongest peaks
            )
            for ion, place in zip(group, places.tolist(), strict=True):
                remarks[ion.row].append(spectra.remarks[place])
            sizes = np.diff(spectra.start)[places]
            at = np.arange(sizes.sum()) + np.repeat(spectra.start[places] - (np.cumsum(sizes) - sizes), sizes)
            record = np.repeat([ion.first_record for ion in group], sizes)
            for step in range(count):
                found = Peaks(record + step, spectra.mz[at], spectra.intensity[at, step], at + len(mz), 0 * at)
                parts.append(strongest(found, self.most_peaks))
            formulas, mz = np.concatenate([formulas, spectra.formulas]), np.concatenate([mz, spectra.mz])
        peaks = Peaks(*map(np.concatenate, zip(*parts, strict=True)))
        return finished(with_isotopes(peaks, formulas) if self.isotopes else peaks), formulas, mz

    def _headings(
        self, request: Request, structures: Structures, ions: list[_Ion], predicted: set[int], rt_min: Floats
    ) -> list[Heading]:
        smiles, formulas = _smiles(structures), formula_texts(structures.formulas)
        masses_da, own_charges, times = structures.masses_da.tolist(), structures.charges.tolist(), rt_min.tolist()
        headings = []
        for row, given_adduct, collisions, first_record in ions:
            adduct = given_adduct.for_charge(own_charges[row]) if own_charges[row] else given_adduct
            headings += [
                Heading(
                    number=request.first_row * self.records_per_row + record + 1,
                    row=request.first_row + row,
                    name=request.names[row],
                    smiles=smiles[row],
                    formula=formulas[row],
                    mass_da=masses_da[row],
                    adduct=adduct,
                    precursor_mz=adduct.mz(masses_da[row]),
                    collision=collision,
                    rt_min=times[row],
                )
                for record, collision in enumerate(collisions, first_record)
                if record in predicted
            ]
        return headings


def _smiles(structures: Structures) -> list[str]:
    """The user's own, stereochemistry and all, unless it is an InChI or may have another formula than was predicted."""
    texts = [text.split(maxsplit=1)[0] if text.strip() else "" for text in structures.texts]
    rewritten = [
        row
        for row, (text, charge) in enumerate(zip(texts, structures.charges.tolist(), strict=True))
        if _INCHI_OR_MIXTURE.search(text) or _written_charge(text) != charge
    ]
    for row, smiles in zip(rewritten, structures.take(rewritten).smiles(), strict=True):
        texts[row] = smiles
    return texts


def _written_charge(smiles: str) -> int:
    signs = _CHARGE.findall(smiles) if "[" in smiles else ()
    return sum(int(count or len(sign)) * (1 if "+" in sign else -1) for sign, count in signs)


def spectrum_predictor(options: SpectrumModelOptions) -> Choice[SpectrumPredictor]:
    weights = None if options.spectrum_model is None else Path(options.spectrum_model).resolve()
    return Choice(SPECTRUM_PREDICTORS, options.spectrum_predictor, Setup(weights, options.device))
