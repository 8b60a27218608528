"""The formulas that may appear in a spectrum: those of fragments with shifted hydrogens, and the vocabulary's."""

import numpy as np

from elute.arrays import Array, Ints, Whole
from elute.chem.formulas import ELEMENTS, HYDROGEN, parse_formula
from elute.kernels import kernel
from elute.models.spectra.fragments import FRAGMENT_COST
from elute.models.spectra.precursors import SHIFTS
from elute.models.spectra.selection import COST_LEVELS, ELEMENT_KEYS, cheapest, empty_table, slot_of
from elute.models.spectra.vocabulary import Vocabulary

EXPLANATIONS = 3  # for each ion, as fragment * SHIFTS + shift; 0 is none
# Ion 0 is a placeholder. The precursor is always ion 1.
PRECURSOR = 1

# An ion hears from the ions that would give it by these losses, and from two that it would give.
_LINK_KEYS = np.array(
    [parse_formula(loss) @ ELEMENT_KEYS for loss in ("H2", "H2O", "CO", "NH3", "HCN", "CH3", "C2H2", "C2H4", "CO2")]
    + [-parse_formula(gain) @ ELEMENT_KEYS for gain in ("H2", "H2O")]
)
LINKS = len(_LINK_KEYS)

_LOWEST_VALENCES = {"C": 4, "Si": 4, "N": 3, "P": 3, "As": 3, "B": 3, "O": 2, "S": 2, "Se": 2}
_SPARE_BONDS = np.array([_LOWEST_VALENCES.get(symbol, 1) - 2 for symbol in ELEMENTS], np.int16)
_ELEMENT_COUNT = len(ELEMENTS)
_SIGN_BITS = np.uint64(0x8000_8000_8000_8000)
_FEWEST_HALF_RINGS = -3  # as in a protonated hydrate
_HYPERVALENT = tuple(ELEMENTS.index(symbol) for symbol in ("S", "P"))
# Columns of a candidate ion, followed by its explanations.
_PRODUCT, _LOSS, _EXPLAINED = range(3)
_FRAGMENT_CHANCES = np.exp(-np.arange(COST_LEVELS) / 9).astype(np.float32)


@kernel
def half_rings(formulas: Array, row: Whole) -> int:
    """Twice the number of rings and double bonds. It is odd for an ion whose electrons are paired."""
    total = 2
    for element in range(_ELEMENT_COUNT):
        total += _SPARE_BONDS[element] * formulas[row, element]
    return total


@kernel
def is_possible(formulas: Array, row: Whole) -> bool:
    """Whether these atoms can hold together, and are more than hydrogen."""
    heavy_atoms = -formulas[row, HYDROGEN]
    for element in range(_ELEMENT_COUNT):
        heavy_atoms += formulas[row, element]
    extra_bonds = 2 * (formulas[row, _HYPERVALENT[0]] + formulas[row, _HYPERVALENT[1]])
    fewest = _FEWEST_HALF_RINGS if heavy_atoms > formulas[row, 0] + 1 else -1
    return bool(heavy_atoms > 0 and half_rings(formulas, row) + extra_bonds >= fewest)


@kernel
def _key(formula: Array) -> int:
    key = 0
    for element in range(_ELEMENT_COUNT):
        key += ELEMENT_KEYS[element] * formula[element]
    return key


@kernel
def find_ions(
    fragments: Ints,
    fragment_formulas: Array,
    core: Array,
    shifts: Array,
    is_cluster: bool,
    polarity: int,
    vocabulary: Vocabulary,
    most: int,
    formulas: Array,
    explanations: Ints,
    entries: Ints,
    links: Ints,
) -> int:
    """Fill the last four arrays with the `most` likeliest ions, and return their number.

    A cluster's precursor is not its core, and is left without a formula.
    """
    part = 0 if polarity > 0 else 2
    room = SHIFTS * len(fragments) + vocabulary.bounds[part + 2] - vocabulary.bounds[part] + 3
    table, keys = empty_table(room), np.empty(room, np.int64)
    found, sources = np.empty((room, _ELEMENT_COUNT), np.int16), np.zeros((room, _EXPLAINED + EXPLANATIONS), np.int32)
    shared_chance, own_chance = np.zeros(room, np.float32), np.zeros(room, np.float32)
    core_key, count = _key(core), 2
    keys[1], table[slot_of(table, keys, core_key)] = core_key, 1
    for element in range(_ELEMENT_COUNT):
        found[1, element] = core[element]

    shift_keys = [_key(shifts[shift]) for shift in range(SHIFTS)]
    for fragment in range(1, len(fragments)):
        fragment_key = _key(fragment_formulas[fragment])
        for shift in range(SHIFTS):
            slot = slot_of(table, keys, fragment_key + shift_keys[shift])
            if not table[slot]:
                lowest = 0
                for element in range(_ELEMENT_COUNT):
                    found[count, element] = fragment_formulas[fragment, element] + shifts[shift, element]
                    lowest |= found[count, element] | (core[element] - found[count, element])
                if lowest < 0 or not is_possible(found, count):
                    continue
                table[slot], keys[count] = count, fragment_key + shift_keys[shift]
                count += 1
            ion = table[slot]
            cost = fragments[fragment, FRAGMENT_COST] + 4 * abs(2 * shifts[shift, HYDROGEN] + 1 - 2 * polarity) // 3
            own_chance[ion] += _FRAGMENT_CHANCES[cost]
            for column in range(_EXPLAINED, _EXPLAINED + EXPLANATIONS):
                if not sources[ion, column]:
                    sources[ion, column] = fragment * SHIFTS + shift
                    break

    # Four counts share a word, so that four subtractions test whether an entry fits into the core.
    entry_words, core_words = vocabulary.formulas.view(np.uint64), core.view(np.uint64)
    for source in (_PRODUCT, _LOSS):
        for entry in range(vocabulary.bounds[part + source], vocabulary.bounds[part + source + 1]):
            signs = _SIGN_BITS
            for word in range(_ELEMENT_COUNT // 4):
                signs &= (core_words[word] | _SIGN_BITS) - entry_words[entry, word]
            if signs != _SIGN_BITS:
                continue
            key = core_key - vocabulary.formula_keys[entry] if source else vocabulary.formula_keys[entry]
            slot = slot_of(table, keys, key)
            if not table[slot]:
                for element in range(_ELEMENT_COUNT):
                    atoms = vocabulary.formulas[entry, element]
                    found[count, element] = core[element] - atoms if source else atoms
                if not is_possible(found, count):
                    continue
                table[slot], keys[count] = count, key
                count += 1
            sources[table[slot], source] = entry
            shared_chance[table[slot]] += vocabulary.rates[entry]

    for ion in range(2, count):
        own = own_chance[ion] * (1 if half_rings(found, ion) % 2 else 0.25)
        own_chance[ion] = shared_chance[ion] * (1 + 20 * own) + 0.008 * own + 1e-9
    # The leading bits of a float are its logarithm, in eighths of an octave.
    levels, costs = own_chance.view(np.int32), np.zeros(count - 1, np.int64)
    for ion in range(2, count):
        costs[ion - 1] = max(1, 1030 - (levels[ion] >> 20))
    first = PRECURSOR + is_cluster
    chosen = cheapest(costs, most - first)
    kept, kept_keys = empty_table(4 * most), np.empty(most, np.int64)
    for at in range(len(chosen)):
        place, ion = first + at, chosen[at] + 1
        kept_keys[place], kept[slot_of(kept, kept_keys, keys[ion])] = keys[ion], place
        for element in range(_ELEMENT_COUNT):
            formulas[place, element] = found[ion, element]
        for source in (_PRODUCT, _LOSS):
            entries[place, source] = sources[ion, source]
        for explanation in range(EXPLANATIONS):
            explanations[explanation, place] = sources[ion, _EXPLAINED + explanation]
    for place in range(first, first + len(chosen)):
        for link in range(LINKS):
            links[place, link] = kept[slot_of(kept, kept_keys, kept_keys[place] + _LINK_KEYS[link])]
    return first + len(chosen)
