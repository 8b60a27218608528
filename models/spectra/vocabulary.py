"""The product ions and neutral losses that many molecules share (the idea of GrAFF-MS)."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from elute.arrays import Array, Floats, Ints
from elute.chem.formulas import ELEMENTS
from elute.models.spectra.selection import ELEMENT_KEYS


class Vocabulary(NamedTuple):
    """Entry 0 is none. Then come positive products, positive losses, negative products and negative losses."""

    formulas: Array  # int16 [entry, element]
    rates: Floats  # an entry's mean share of a spectrum in which it is possible
    bounds: Ints  # the five ends of the four parts
    formula_keys: Ints

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        formulas = np.ascontiguousarray(arrays["formulas"], np.int16).reshape(-1, len(ELEMENTS))
        return cls(formulas, arrays["rates"].astype(np.float32), arrays["bounds"].astype(int), formulas @ ELEMENT_KEYS)

    def arrays(self) -> dict[str, Array]:
        return {"formulas": self.formulas, "rates": self.rates, "bounds": self.bounds}
