"""featureXML and consensusXML, through pyopenms."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyopenms

from elute.arrays import Floats
from elute.errors import InputError
from elute.io.output import atomic_path
from elute.io.spectra.blocks import text_polarity
from elute.records.studies import Feature

_FILES = {"featureXML": pyopenms.FeatureXMLFile, "consensusXML": pyopenms.ConsensusXMLFile}
_MAPS = {"featureXML": pyopenms.FeatureMap, "consensusXML": pyopenms.ConsensusMap}


@dataclass(frozen=True, eq=False)
class FeatureFile:
    path: Path
    format: str
    map: Any

    @classmethod
    def read(cls, path: Path) -> Self:
        """By its content, since TOPPAS names some files `.unknown`."""
        kind = pyopenms.FileTypes.typeToName(pyopenms.FileHandler.getTypeByContent(str(path)))
        if kind not in _FILES:
            raise InputError(f"{path} is neither featureXML nor consensusXML")
        loaded = _MAPS[kind]()
        try:
            _FILES[kind]().load(str(path), loaded)
        except (RuntimeError, ValueError) as error:
            raise InputError(f"{path} is not readable as {kind}: {error}") from None
        return cls(path, kind, loaded)

    def write(self, path: Path) -> None:
        with atomic_path(path) as hidden:
            try:
                _FILES[self.format]().store(str(hidden), self.map)
            except RuntimeError as error:
                raise InputError(f"cannot write {path}: {error}") from None

    @cached_property
    def elements(self) -> list[Any]:
        """Copies of the map's features."""
        return list(self.map)

    def features(self, run_polarity: int) -> list[Feature]:
        """Named by their unique ids, or numbered from 1 in a file whose ids are missing or repeated."""
        ids = [str(element.getUniqueId()) for element in self.elements]
        if len(set(ids)) < len(ids):
            ids = [str(number + 1) for number in range(len(ids))]
        return [
            Feature(name, np.empty(0, int), own.getMZ(), _polarity(own) or run_polarity, own.getRT() / 60, ())
            for name, own in zip(ids, self.elements, strict=True)
        ]

    def assays(self) -> tuple[list[str], Floats]:
        """Where each was measured, and the abundances [feature, assay]."""
        if self.format == "featureXML":
            location = (self.map.getMetaValue("spectra_data") or [""])[0]
            return [location], np.array([own.getIntensity() for own in self.elements]).reshape(-1, 1)
        headers = dict(sorted(self.map.getColumnHeaders().items()))
        place = {index: at for at, index in enumerate(headers)}
        abundances = np.full((len(self.elements), len(headers) or 1), math.nan)
        for row, element in zip(abundances, self.elements, strict=True):
            for handle in element.getFeatureList():
                at = place.get(handle.getMapIndex(), 0)
                row[at] = np.nan_to_num(row[at]) + handle.getIntensity()
        return [header.filename for header in headers.values()] or [""], abundances


def _polarity(element: Any) -> int:
    """A feature's charge is positive in either mode, unless adducts have been grouped."""
    stated = element.getMetaValue("scan_polarity") or ""
    return -1 if element.getCharge() < 0 else 0 if ";" in stated else text_polarity(stated)
