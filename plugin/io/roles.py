"""What a column is for, told from the headers that people write."""

import re
from collections.abc import Iterable
from functools import lru_cache

# For each role, its spellings without case, punctuation or a time unit. Earlier ones are preferred.
_SPELLINGS = {
    "smiles": "smiles smilesstd isomericsmiles smilesisomeric canonicalsmiles smilescanonical pubchemsmilesisomeric "
    "pubchemsmilescanonical smilesstring smilescode smile smi structuresmiles connectivitysmiles structure",
    "inchi": "inchi inchistd stdinchi standardinchi inchistring inchicode pubcheminchi structureinchi",
    "name": "name compoundname metabolitename moleculename chemicalname preferredname compound metabolite molecule "
    "analyte substance title",
    "id": "id identifier compoundid moleculeid molid structureid cid accession",
    "feature_id": "featureid feature mappingfeatureid rowid alignmentid spectrumid queryid query scan scans",
    "rt": "rt retentiontime rettime rtime tr rowretentiontime averagert rtmed rtapex retention measuredrt rtmeasured "
    "experimentalrt rtexp observedrt",
    "score": "score totalscore matchscore candidatescore cosine cosinescore similarity similarityscore mqscore",
    "adduct": "adduct precursortype adducttype adductname adduction adductionname iontype ion",
    "precursor_mz": "precursormz precursor pepmass ionmass mz rowmz averagemz mzmed precursormass parentmz",
    "polarity": "polarity ionmode ionisationmode ionizationmode",
    "collision_energy": "collisionenergy ce energy nce collisionenergyev collisionenergynce ceev cence energyev",
    "instrument_type": "instrumenttype instrument",
    "confidence": "confidence",
    "batch": "batch batchid batchnumber batchno batchname",
    "injection_order": "injectionorder runorder injection injectionnumber acquisitionorder order",
    "plate": "plate plateid platenumber plateno platename platebarcode assayplate metadataplate",
    "well": "well wellid wellposition wellname metadatawell",
}
ROLES = {role: tuple(spellings.split()) for role, spellings in _SPELLINGS.items()}
_ROLE_OF_SPELLING = {spelling: role for role, spellings in ROLES.items() for spelling in spellings}
_WITH_TIME_UNIT = re.compile(r"(.*?)(?:in)?(min|mins|minutes?|s|secs?|seconds?)")
_OTHER_UNIT = re.compile(r"[\[(](?:da|th|a\.?u\.?|%)[\])]\s*$", re.IGNORECASE)


def squeezed(header: str) -> str:
    """A header without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", header.lower())


@lru_cache(maxsize=4096)
def spelling_and_unit(header: str) -> tuple[str, str]:
    """`Retention time (sec)` gives `retentiontime` and `sec`. The unit is empty if there is none."""
    plain = squeezed(_OTHER_UNIT.sub("", header))
    match = _WITH_TIME_UNIT.fullmatch(plain) if len(plain) < 200 else None
    # "rts" is a plural, and "rt_s" has a unit.
    if match and (re.search(rf"[\W_]{match[2]}\W*$", header.lower()) or (match[1] in ROLES["rt"] and match[2] != "s")):
        return match[1], match[2]
    return plain, ""


def role_of(header: str) -> str:
    """The role that this header names, or an empty text."""
    spelling, unit = spelling_and_unit(header)
    role = _ROLE_OF_SPELLING.get(spelling, "")
    return role if role == "rt" or not unit else ""


def is_start_of_window(header: str, headers: Iterable[str]) -> bool:
    """Whether it is `rtmin` beside `rtmax`, as XCMS writes them, and so not a time in minutes."""
    spelling, unit = spelling_and_unit(header)
    return unit == "min" and f"{spelling}max" in map(squeezed, headers)
