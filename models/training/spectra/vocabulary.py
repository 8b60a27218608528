"""Finds the vocabulary: the formulas that explain the most signal across a library."""

from collections import Counter, defaultdict

import numpy as np

from elute.arrays import Array, Floats, Ints
from elute.chem.formulas import CARBON, ELECTRON_DA, ELEMENTS, HYDROGEN, MASSES_DA
from elute.kernels import kernel
from elute.models.spectra.ions import half_rings, is_possible
from elute.models.spectra.precursors import Precursors
from elute.models.spectra.vocabulary import Vocabulary
from elute.models.training.spectra.library import Library

_ENTRIES = (3500, 3000, 2000, 1500)  # in the order of the vocabulary's parts; 10,000 in all, as in GrAFF-MS
_FEWEST_PRECURSORS = 4  # a rarer formula would only teach the network its molecules by heart
_PRIOR_PRECURSORS = 30  # shrinks the rates of formulas that are seldom possible
_MOST_COMBINATIONS = 4000  # of heteroatoms; beyond it, nearly every mass has a formula


def find_vocabulary(library: Library) -> Vocabulary:
    precursors = Precursors.of(library.structures, library.adducts)
    signal: list[dict[bytes, float]] = [defaultdict(float) for _ in _ENTRIES]
    support = [Counter[bytes]() for _ in _ENTRIES]
    for core, polarity, examples in zip(precursors.cores, precursors.polarities, library.examples, strict=True):
        if np.prod(core[HYDROGEN + 1 :] + 1.0) > _MOST_COMBINATIONS:
            continue
        mass_da = np.concatenate([example.mz for example in examples]) + polarity * ELECTRON_DA
        found = _likeliest_formulas(core, mass_da, np.concatenate([example.tolerance_da for example in examples]))
        shares = np.concatenate([example.shares for example in examples]) / len(examples)
        distinct, which = np.unique(found.view(f"V{found.strides[0]}"), return_inverse=True)
        products = distinct.view(np.int16).reshape(-1, len(ELEMENTS))
        for product, share in zip(products, np.bincount(which.ravel(), shares).tolist(), strict=True):
            if product.any() and (product != core).any():
                for part, formula in enumerate((product, core - product), 0 if polarity > 0 else 2):
                    signal[part][formula.tobytes()] += share
                    support[part][formula.tobytes()] += 1
    formulas, rates = [np.zeros((1, len(ELEMENTS)), np.int16)], [np.zeros(1)]
    for part, most in enumerate(_ENTRIES):
        common = [key for key, count in support[part].items() if count >= _FEWEST_PRECURSORS]
        common = sorted(common, key=lambda key: -signal[part][key] * support[part][key])[:most]
        formulas.append(np.frombuffer(b"".join(common), np.int16).reshape(-1, len(ELEMENTS)))
        cores = precursors.cores[(precursors.polarities > 0) == (part < 2)]
        possible = np.array([(cores >= formula).all(axis=1).sum() for formula in formulas[-1]])
        rates.append(np.array([signal[part][key] for key in common]) / (possible + _PRIOR_PRECURSORS))
    bounds = np.cumsum([len(part) for part in rates])
    return Vocabulary.from_arrays({"formulas": np.vstack(formulas), "rates": np.concatenate(rates), "bounds": bounds})


@kernel
def _likeliest_formulas(core: Array, mass_da: Floats, tolerance_da: Floats) -> Ints:
    """For each mass, the part of `core` that fits best, preferring paired electrons; zeros if none fits."""
    best, best_misfit = np.zeros((len(mass_da), len(core)), np.int16), np.full(len(mass_da), 9.0)
    formula, heteroatoms_da = np.zeros((1, len(core)), np.int16), 0.0
    while True:
        for peak in range(len(mass_da)):
            rest_da = mass_da[peak] - heteroatoms_da
            # Carbon has no mass defect, so the defect gives the number of hydrogens.
            defect_da = rest_da - np.floor(rest_da + 0.003)
            nearest = round(defect_da / (MASSES_DA[HYDROGEN] - 1))
            hydrogens = nearest + (round(rest_da - defect_da) - nearest + 6) % 12 - 6
            carbons = round((rest_da - hydrogens * MASSES_DA[HYDROGEN]) / 12)
            error = abs(rest_da - hydrogens * MASSES_DA[HYDROGEN] - 12 * carbons) / tolerance_da[peak]
            if error < 1 and 0 <= carbons <= core[CARBON] and 0 <= hydrogens <= core[HYDROGEN]:
                formula[0, CARBON], formula[0, HYDROGEN] = carbons, hydrogens
                misfit = error + 0.3 * (half_rings(formula, 0) % 2 == 0)
                if misfit < best_misfit[peak] and is_possible(formula, 0):
                    best_misfit[peak] = misfit
                    for element in range(len(core)):
                        best[peak, element] = formula[0, element]
        element = HYDROGEN + 1
        while element < len(core) and formula[0, element] == core[element]:
            heteroatoms_da -= formula[0, element] * MASSES_DA[element]
            formula[0, element] = 0
            element += 1
        if element == len(core):
            return best
        formula[0, element] += 1
        heteroatoms_da += MASSES_DA[element]
