"""Wrong candidates for a known structure: its isomers in databases, and close ones made by moving its branches."""

import random
from contextlib import ExitStack, contextmanager

from rdkit import Chem, rdBase

from elute.chem.structures import Structures
from elute.options.ranking import RankingOptions
from elute.ranking.database import open_database

_BRANCH = Chem.MolFromSmarts("[#6,#7,#8;+0]-&!@*")


@contextmanager
def databases(paths):
    with ExitStack() as stack:
        yield [stack.enter_context(open_database(path, (), None, RankingOptions())) for path in paths]


def _moved(molecule, chance):
    """With a branch moved to another atom that has a hydrogen. No bond between two heteroatoms is made."""
    root, branch = chance.choice(molecule.GetSubstructMatches(_BRANCH, uniquify=False) or [(0, 0)])
    if root == branch:
        return None
    edited = Chem.RWMol(molecule)
    edited.RemoveBond(root, branch)
    (trunk,) = (part for part in Chem.GetMolFrags(edited) if root in part)
    takers = (6, 7, 8) if molecule.GetAtomWithIdx(branch).GetAtomicNum() == 6 else (6,)
    sites = [
        atom
        for atom in map(edited.GetAtomWithIdx, trunk)
        if atom.GetTotalNumHs() and atom.GetAtomicNum() in takers and atom.GetIdx() != root
    ]
    if not sites:
        return None
    site = chance.choice(sites)
    for atom, gain in ((edited.GetAtomWithIdx(root), 1), (site, -1)):
        atom.SetNumExplicitHs(atom.GetTotalNumHs() + gain)
        atom.SetNoImplicit(True)
    edited.AddBond(site.GetIdx(), branch, Chem.BondType.SINGLE)
    return None if Chem.SanitizeMol(edited, catchErrors=True) else edited.GetMol()


def _rearranged(molecule, count, chance):
    with rdBase.BlockLogs():
        for _ in range(count):
            moved = molecule
            for _ in range(chance.choice((1, 2, 2, 3))):
                moved = _moved(moved, chance) or moved
            yield Chem.MolToSmiles(moved)


def decoys(text, pools, most_known, most_made):
    own, chance = Structures.parse([text]), random.Random(text)
    mass_da = own.masses_da[0]
    known = [entry.structure for pool in pools for entry in pool.between(mass_da - 1e-5, mass_da + 1e-5)]
    texts = [*chance.sample(known, min(len(known), most_known)), *_rearranged(own.molecules()[0], most_made, chance)]
    distinct = Structures.parse([text, *texts]).distinct()[0]
    return distinct.texts[1:]
