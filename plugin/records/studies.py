"""Candidate lists, and the features that they try to explain."""

from dataclasses import dataclass, field

import pandas as pd

from elute.arrays import Floats, Ints
from elute.records.spectra import Spectrum


@dataclass(frozen=True, eq=False)
class Candidates:
    """What a candidate reader returns. Each list and array has an entry for each row of `table`.

    Numbers that the source does not give are NaN, and texts are empty.
    """

    table: pd.DataFrame  # the user's own rows and columns, which come back unchanged
    feature_ids: list[str]
    structures: list[str]  # SMILES or InChI
    scores: Floats  # higher is better
    adducts: list[str]  # as written
    rt_min: Floats
    precursor_mz: Floats
    remarks: list[str]  # what was wrong with the row
    score_kind: str = ""  # "CSI:FingerID", "MetFrag" or "cosine"; empty if its scale is unknown
    spectra: list[Spectrum] = field(default_factory=list)  # those that came with the candidates


@dataclass(frozen=True, eq=False)
class Feature:
    """One unknown compound in the run."""

    id: str
    rows: Ints  # of its candidates; none for a feature that only the spectra know
    precursor_mz: float
    polarity: int  # +1, -1, or 0 if unknown
    rt_min: float
    spectra: tuple[Spectrum, ...]  # its MS2 spectra
    remark: str = ""  # how it was joined, or why it was not


@dataclass(frozen=True, eq=False)
class Study:
    """Candidates joined to spectra. Every candidate is in exactly one feature."""

    candidates: Candidates
    features: list[Feature]
