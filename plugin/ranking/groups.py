"""The functional groups that decide which ions a structure forms."""

import numpy as np

from elute.arrays import Flags, Ints
from elute.chem import graphs
from elute.chem.structures import Structures

_CARBON, _NITROGEN, _OXYGEN, _PHOSPHORUS, _SULFUR, _HALOGENS = 6, 7, 8, 15, 16, (9, 17, 35, 53)


def functional_groups(structures: Structures) -> dict[str, Flags]:
    """Whether each of these usable structures has each group."""
    atoms, first = structures.atoms, structures.start[:-1]
    element, degree, charge = atoms[:, graphs.ELEMENT], atoms[:, graphs.DEGREE], atoms[:, graphs.CHARGE]
    atom, slot = np.nonzero(np.arange(graphs.MOST_NEIGHBOURS) < degree[:, None])
    neighbour = atoms[atom, graphs.NEIGHBOURS + slot] + np.repeat(first, np.diff(structures.start))[atom]

    def beside(kind: Flags) -> Ints:
        return np.bincount(atom[kind[neighbour]], minlength=len(atoms))

    has_hydrogen, is_saturated = atoms[:, graphs.HYDROGENS] > 0, atoms[:, graphs.UNSATURATION] == 0
    is_aromatic = atoms[:, graphs.AROMATIC] > 0
    carbon, oxygen, sulfur = element == _CARBON, element == _OXYGEN, element == _SULFUR
    nitrogen = (element == _NITROGEN) & (charge == 0)
    bears_oxo = beside((oxygen | sulfur) & (degree == 1) & ~has_hydrogen) > 0
    acyls = beside(carbon & bears_oxo)
    on_acyl, on_sulfonyl = acyls > 0, beside((sulfur | (element == _PHOSPHORUS)) & bears_oxo) > 0
    on_vinyl = beside(carbon & ~is_saturated & ~bears_oxo) > 0
    on_alkyls_only = beside(carbon & is_saturated) == degree
    hydroxyl, nh = oxygen & has_hydrogen, nitrogen & has_hydrogen
    by_atom = {
        "carboxylic_acid": hydroxyl & on_acyl,
        "strong_acid": hydroxyl & on_sulfonyl,
        "phenol": hydroxyl & on_vinyl,
        "alcohol": hydroxyl & on_alkyls_only,
        "sulfonamide": nh & on_sulfonyl,
        "imide": nh & (acyls > 1),
        "anilide": nh & on_acyl & on_vinyl,
        "amide": nitrogen & on_acyl,
        "azole": nh & is_aromatic,
        "donor": has_hydrogen & ~carbon,
        "acid": (hydroxyl | (sulfur & has_hydrogen)) & ~on_alkyls_only,
        "amine": nitrogen & is_saturated & on_alkyls_only,
        "aniline": nitrogen & is_saturated & on_vinyl & ~on_acyl & ~on_sulfonyl & ~is_aromatic,
        "imine": nitrogen & (atoms[:, graphs.UNSATURATION] == 1),
        "nitrogen": nitrogen,
        "ketone": carbon & bears_oxo & (beside(carbon) == degree - 1),
        "ester": oxygen & (degree == 2) & (on_acyl | on_sulfonyl),
        "ether": oxygen & (degree == 2) & ~on_acyl & ~on_sulfonyl,
        "nitro": (charge > 0) & bears_oxo,
        "halogen": np.isin(element, _HALOGENS),
        "arene": is_aromatic,
    }
    return {group: np.logical_or.reduceat(is_site, first) for group, is_site in by_atom.items()}
