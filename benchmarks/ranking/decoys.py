"""Wrong candidates for a known structure: those of its mass in databases, and isomers made by moving its branches."""

import random
from contextlib import ExitStack, contextmanager

from rdkit import Chem, rdBase

from elute.chem.structures import Structures
from elute.options.ranking import RankingOptions
from elute.ranking.database import open_database
from elute.ranking.ions import ppm_da

_BRANCH = Chem.MolFromSmarts("[#6,#7,#8;+0]-&!@*")
_MOST_KNOWN, _MOST_MADE, _MOST_STRANGERS, _STRANGER_PPM = 30, 16, 3, 10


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


def decoys(text, pools):
    """Its isomers; and strangers, which have another formula of nearly its mass."""
    own, chance = Structures.parse([text]), random.Random(text)

    def within(reach_da):
        least_da, most_da = own.masses_da[0] - reach_da, own.masses_da[0] + reach_da
        return {entry.structure for pool in pools for entry in pool.between(least_da, most_da)}

    def some(texts, most):
        return chance.sample(sorted(texts), min(len(texts), most))

    known = within(1e-5)
    isomers = [text, *some(known, _MOST_KNOWN), *_rearranged(own.molecules()[0], _MOST_MADE, chance)]
    strangers = some(within(_STRANGER_PPM * ppm_da(own.masses_da[0])) - known, _MOST_STRANGERS)
    return Structures.parse(isomers).distinct()[0].texts[1:], strangers
