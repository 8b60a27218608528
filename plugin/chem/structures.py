"""Batches of structures, each parsed and standardised once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from rdkit import Chem, rdBase

from elute.arrays import Flags, Floats, Ints
from elute.chem import graphs
from elute.chem.fingerprints import fingerprints
from elute.chem.formulas import ATOMIC_NUMBERS, ELEMENTS, ISOTOPE_MASSES_DA
from elute.chem.parsing import parse_structure


@dataclass(frozen=True, eq=False)
class Structures:
    """Standardised structures: the main part of a salt, neutral where possible, one tautomer, no stereochemistry."""

    texts: list[str]  # as given
    graphs: list[Ints]  # see `elute.chem.graphs`; all spellings of a structure give equal arrays
    remarks: list[str]  # what was assumed, or why it is not usable

    @classmethod
    def parse(cls, texts: Iterable[str]) -> Self:
        """From SMILES or InChI. A text that cannot be used keeps its place, with a remark."""
        given = list(texts)
        with rdBase.BlockLogs():
            by_text = {text: parse_structure(text) for text in dict.fromkeys(given)}
        parsed = [by_text[text] for text in given]
        return cls(given, [one.graph for one in parsed], [one.remark for one in parsed])

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: Ints | Sequence[int]) -> Self:
        at = np.asarray(rows, int).tolist()
        return type(self)(
            [self.texts[row] for row in at], [self.graphs[row] for row in at], [self.remarks[row] for row in at]
        )

    @cached_property
    def usable(self) -> Flags:
        """Whether it has a graph, and so whether the models can take it."""
        return np.diff(self.start) > 0

    @cached_property
    def labelled(self) -> Flags:
        """Whether it was written with isotopes. Its graph ignores them, so its masses are not known."""
        return self._totals(graphs.LABELLED) > 0

    @cached_property
    def keys(self) -> list[bytes]:
        """Equal for equal structures; empty where there is no graph."""
        return [graph.tobytes() for graph in self.graphs]

    def distinct(self) -> tuple[Self, Ints]:
        """The different usable structures, and each row's place among them (-1 if it is not usable)."""
        first_row: dict[bytes, int] = {}
        for row in np.flatnonzero(self.usable).tolist():
            first_row.setdefault(self.keys[row], row)
        place = {key: at for at, key in enumerate(first_row)}
        places = np.array([place.get(key, -1) for key in self.keys], int)
        return self.take(list(first_row.values())), places

    @cached_property
    def atoms(self) -> Ints:
        """All graphs end to end; those of structure i are at `start[i]:start[i + 1]`."""
        return np.concatenate([graphs.NO_GRAPH, *self.graphs])

    @cached_property
    def start(self) -> Ints:
        return np.cumsum([0, *map(len, self.graphs)])

    @cached_property
    def _element_counts(self) -> Ints:
        owner = np.repeat(np.arange(len(self)), np.diff(self.start))
        width = len(ISOTOPE_MASSES_DA)
        counts = np.bincount(owner * width + self.atoms[:, graphs.ELEMENT], minlength=len(self) * width).reshape(
            -1, width
        )
        counts[:, 1] += self._totals(graphs.HYDROGENS)
        return counts

    def _totals(self, column: int) -> Ints:
        running = np.concatenate([[0], np.cumsum(self.atoms[:, column])])
        return np.diff(running[self.start])

    @cached_property
    def formulas(self) -> Ints:
        """[structure, element], counts of `ELEMENTS`."""
        return np.ascontiguousarray(self._element_counts[:, ATOMIC_NUMBERS]).reshape(-1, len(ELEMENTS))

    @cached_property
    def masses_da(self) -> Floats:
        """Summed monoisotopic atomic masses, as `Adduct.mz` takes them; NaN if unusable or labelled."""
        return np.where(self.usable & ~self.labelled, self._element_counts @ ISOTOPE_MASSES_DA, np.nan)

    @cached_property
    def charges(self) -> Ints:
        """What neutralising leaves: the charge of a quaternary nitrogen, say."""
        return self._totals(graphs.CHARGE)

    @cached_property
    def fingerprints(self) -> Ints:
        """[structure, word]: circular fingerprints, for `elute.chem.fingerprints.tanimoto`."""
        return fingerprints(self.atoms, self.start)

    def molecules(self) -> list[Any]:
        """The standardised structures as RDKit molecules, None where there is no graph. Slower than parsing."""
        return [graphs.to_molecule(graph) if len(graph) else None for graph in self.graphs]

    def smiles(self) -> list[str]:
        """Canonical SMILES of the standardised structures; empty where there is no graph."""
        return [Chem.MolToSmiles(molecule) if molecule else "" for molecule in self.molecules()]
