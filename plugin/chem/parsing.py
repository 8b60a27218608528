"""Reads one SMILES or InChI, and says what it had to assume or why it gave up."""

import re
from typing import Any, NamedTuple

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdinchi

from elute.arrays import Ints
from elute.chem.formulas import ATOMIC_NUMBERS
from elute.chem.graphs import LABELLED, MOST_ATOMS, NO_GRAPH
from elute.chem.standardise import standard_graph

MOST_CHARACTERS = 5_000
MOST_RINGS = 40

_COUNTER_IONS = {3, 11, 12, 19, 20, 37, 38, 55, 56}  # the alkali and alkaline-earth metals
_SUPPORTED = set(ATOMIC_NUMBERS.tolist()) - _COUNTER_IONS - {1}
# Aromaticity, rings and stereochemistry are left out: they cost half of a parse, and the graph has its own.
_CHECKS = Chem.SANITIZE_CLEANUP | Chem.SANITIZE_PROPERTIES | Chem.SANITIZE_KEKULIZE
_ISOTOPE = re.compile(r"\[\d|/i[\d/]")
_INCHIKEY = re.compile(r"(InChIKey=)?[A-Z]{14}-[A-Z]{10}(-[A-Z])?")
_AS_WRITTEN = Chem.SmilesParserParams()
_AS_WRITTEN.sanitize = _AS_WRITTEN.removeHs = _AS_WRITTEN.parseName = False


class Parsed(NamedTuple):
    graph: Ints
    remark: str


class _UnusableError(Exception):
    """Its message becomes the row's remark."""


def parse_structure(text: str) -> Parsed:
    try:
        return _parse(text.strip().strip("\"'"))
    except _UnusableError as error:
        return Parsed(NO_GRAPH, str(error))


def _parse(text: str) -> Parsed:
    molecule, remarks = _read(text), list[str]()
    atoms = _atom_rows(molecule)
    if "." in text or not _SUPPORTED.issuperset(atoms[::3]):
        molecule, remarks = _main_part(molecule, set(atoms[::3]))
        atoms = _atom_rows(molecule)
    if len(atoms) > 3 * MOST_ATOMS:
        raise _UnusableError(f"too large: {len(atoms) // 3} heavy atoms, and the limit is {MOST_ATOMS}")
    if 6 not in atoms[::3]:
        raise _UnusableError("not organic: it has no carbon")
    graph = standard_graph(np.array(atoms, np.int64).reshape(-1, 3), Chem.GetAdjacencyMatrix(molecule, True))
    if not len(graph):
        raise _UnusableError("unreadable structure: an atom has too many bonds")
    if _ISOTOPE.search(text):
        graph[:, LABELLED] = 1
        remarks.append("isotope labels ignored")
    return Parsed(graph, "; ".join(remarks))


def _read(text: str) -> Any:
    if text.lower() in ("", "n/a", "na", "nan", "null", "none", "-"):
        raise _UnusableError("no structure given")
    if len(text) > MOST_CHARACTERS:
        raise _UnusableError(f"too large: over {MOST_CHARACTERS:,} characters")
    if not text.isascii():  # RDKit would read up to the first such character, and drop the rest
        molecule = None
    elif text[:6].lower() == "inchi=" or text.startswith(("1S/", "1/")):
        molecule = rdinchi.InchiToMol("InChI=" + text[text.find("1") :], False, False)[0]
    else:
        molecule = Chem.MolFromSmiles(text, _AS_WRITTEN)
    if molecule is None:
        hint = "an InChIKey holds no structure; give SMILES or InChI" if _INCHIKEY.fullmatch(text) else ""
        raise _UnusableError(f"unreadable structure: {hint or 'not valid SMILES or InChI'}")
    if molecule.GetNumBonds() - molecule.GetNumAtoms() >= MOST_RINGS:
        raise _UnusableError(f"too large: over {MOST_RINGS} rings")
    if Chem.SanitizeMol(molecule, _CHECKS, True):
        _require_supported({atom.GetAtomicNum() for atom in molecule.GetAtoms()})
        raise _UnusableError("unreadable structure: impossible valence or aromatic ring")
    return molecule


def _atom_rows(molecule: Any) -> list[int]:
    """Element, hydrogens and charge of each atom in turn."""
    rows: list[int] = []
    for atom in map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms())):
        rows += atom.GetAtomicNum(), atom.GetTotalNumHs(), atom.GetFormalCharge()
    return rows


def _require_supported(elements: set[int]) -> None:
    if 0 in elements:
        raise _UnusableError("incomplete structure: it has an R group or a wildcard atom")
    if foreign := elements - _SUPPORTED - _COUNTER_IONS - {1}:
        symbols = ", ".join(Chem.GetPeriodicTable().GetElementSymbol(number) for number in sorted(foreign))
        raise _UnusableError(f"unsupported element: {symbols}")


def _main_part(molecule: Any, elements: set[int]) -> tuple[Any, list[str]]:
    """The largest organic part, with hydrogen atoms and salt-forming metals folded into hydrogen counts."""
    _require_supported(elements)
    editable = Chem.RWMol(molecule)
    editable.BeginBatchEdit()
    for atom in molecule.GetAtoms():
        is_metal = atom.GetAtomicNum() in _COUNTER_IONS
        if is_metal and (atom.GetDegree() > 2 or any(other.GetAtomicNum() == 6 for other in atom.GetNeighbors())):
            raise _UnusableError(f"unsupported element: {atom.GetSymbol()} in a complex")
        if is_metal or atom.GetAtomicNum() == 1:
            editable.RemoveAtom(atom.GetIdx())
        else:
            folded = sum(other.GetAtomicNum() not in _SUPPORTED for other in atom.GetNeighbors())
            editable.GetAtomWithIdx(atom.GetIdx()).SetNumExplicitHs(atom.GetTotalNumHs() + folded)
            editable.GetAtomWithIdx(atom.GetIdx()).SetNoImplicit(True)
    editable.CommitBatchEdit()
    editable.UpdatePropertyCache(False)
    parts = Chem.GetMolFrags(editable, asMols=True, sanitizeFrags=False)
    if not parts:
        raise _UnusableError("not organic: it has no carbon")
    is_salt = len(parts) > 1 or bool(elements & _COUNTER_IONS)
    return max(parts, key=_part_size), ["salt or mixture: its largest part was used"] * is_salt


def _part_size(part: Any) -> tuple[bool, int, int, list[tuple[int, int]]]:
    part.UpdatePropertyCache(False)
    atoms = sorted((atom.GetAtomicNum(), atom.GetDegree()) for atom in part.GetAtoms())
    carbons = sum(element == 6 for element, _ in atoms)
    return carbons > 0, len(atoms), carbons, atoms
