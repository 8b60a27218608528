"""How the retention network sees a method."""

import re

import numpy as np

from elute.arrays import Floats
from elute.lc.additives import equilibrium_ph
from elute.models.elution import Programme, dwell_time_min, strength
from elute.records.methods import Column, Method

COLUMN_CODE = 6  # the network's own encoding of a column; narrower than the parameters that it comes from
COLUMN_PARAMETERS = 14
TRAITS = 16  # the ways in which laboratories differ beyond what their methods say

_PH_KNOTS = (2.0, 3, 4.5, 6, 7.5, 9, 10.5)
_ADDITIVE_GROUPS = (
    ("formic", "nh4form"),
    ("acetic", "nh4ac"),
    ("trifluoroacetic", "difluoroacetic", "heptafluorobutyric"),
    ("nh4ac", "nh4form", "nh4carb", "nh4bicarb", "nh4f"),
    ("nh4oh", "nh4carb", "nh4bicarb"),
    ("phosphor", "medronic"),
    ("trieth", "triprop", "tribut", "nndimethylhex"),
)
# What the name says of the phase, so that an unknown column is at least of the right family.
_PHASES = {
    "RP": (
        r"c-?[48](?!\d)",
        r"phenyl|polar-rp",
        r"pfp|f5|fluoro",
        r"t3|aq|hydro|polar",
        r"shield|amide",
        r"csh|evo|ps c18",
    ),
    "HILIC": (r"amide", r"zic|z-hilic|hilic-z|ihilic", r"phili|\(p\)", r"amino|nh2"),
}
_HSM_USUAL, _HSM_SPREAD = np.array([0.95, 0, -0.1, 0, 0.05, 0.3]), np.array([0.15, 0.05, 0.25, 0.05, 0.3, 0.5])
_TANAKA_USUAL, _TANAKA_SPREAD = np.log([4, 1.45, 1.4, 0.5, 0.5, 0.12]), np.array([0.6, 0.08, 0.3, 0.5, 0.8, 0.6])
_FEATURES_OF_A_MODE = len(_PH_KNOTS) + len(_ADDITIVE_GROUPS) + max(map(len, _PHASES.values())) + 8
METHOD_FEATURES = 2 * _FEATURES_OF_A_MODE  # the modes share none
MODE_AND_PH_FEATURES = len(_PH_KNOTS) + 1  # the first of each mode
# Those and the organic solvent set how strongly a reversed-phase method retains.
_SOLVENT = MODE_AND_PH_FEATURES + len(_ADDITIVE_GROUPS)
DECISIVE = [at < MODE_AND_PH_FEATURES or at in (_SOLVENT, _SOLVENT + 1) for at in range(METHOD_FEATURES)]


def ph_features(ph: float, mode: str) -> Floats:
    """All that is known of a partition coefficient, or of a table of times without a method."""
    features = np.zeros((2, _FEATURES_OF_A_MODE), np.float32)
    hats = [np.interp(ph, _PH_KNOTS, hat) for hat in np.eye(len(_PH_KNOTS))]
    features[int(mode == "HILIC"), : len(hats) + 1] = 1, *np.cumsum(hats[::-1])[:-1] * 0.6, (ph - 4) / 4
    return features.ravel()


def method_features(method: Method) -> Floats:
    ordered = sorted(method.eluents, key=lambda eluent: eluent.solvents.get("h2o", 0))
    organic, aqueous = ordered[0], ordered[-1]
    # RepoRT rounds many a pH (3 for 0.1% formic acid) that users leave to be derived (2.7).
    derived_ph = equilibrium_ph(aqueous.additives_mm)
    features = ph_features(derived_ph if abs(derived_ph - method.ph) < 0.5 else method.ph, method.mode)
    additives = [sum(aqueous.additives_mm.get(name, 0) for name in group) for group in _ADDITIVE_GROUPS]
    total = max(1 - organic.solvents.get("h2o", 0), 1e-6)
    methanol, acetonitrile = (organic.solvents.get(name, 0) / total for name in ("meoh", "acn"))
    programme = Programme.of(method)
    steepness = np.ptp(programme.strength) * method.dead_time_min / max(programme.rise_min, 0.1)
    is_known = bool(method.gradient)
    described = [
        *np.log1p(np.divide(additives, 2)) / 2.5,
        methanol,
        (1 - methanol - acetonitrile) * (strength(organic, "RP") > 0),
        np.clip((method.column.temperature_c - 35) / 25, -1, 1.5),
        is_known * np.clip(np.log(steepness / 0.05 + 1e-6) / 3, -0.7, 0.7),
        is_known * min(programme.strength[0], 0.5),
        is_known * min(dwell_time_min(method) / max(programme.rise_min, 0.1), 0.3) * 3,
        0.5 * (method.column.particle_um > 2.9),
        *(bool(re.search(phase, method.column.name.lower())) for phase in _PHASES[method.mode]),
    ]
    first = (method.mode == "HILIC") * _FEATURES_OF_A_MODE + MODE_AND_PH_FEATURES
    features[first : first + len(described)] = described
    return features


def column_parameters(column: Column) -> Floats:
    """Its HSM and Tanaka values, standardised, each set after a flag that says whether it is given."""
    parameters = np.zeros((2, COLUMN_PARAMETERS // 2), np.float32)
    if column.hsm:
        parameters[0] = 1, *(column.hsm - _HSM_USUAL) / _HSM_SPREAD
    if column.tanaka:
        parameters[1] = 1, *(np.log(np.maximum(column.tanaka, 0.01)) - _TANAKA_USUAL) / _TANAKA_SPREAD
    return np.nan_to_num(parameters.ravel()).clip(-3, 3)
