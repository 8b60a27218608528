"""Whether a candidate would form its ion at all: [M-H]- needs a proton to lose, and amines seldom take sodium."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from elute.interfaces import Evidence
from elute.ranking.groups import functional_groups
from elute.ranking.records import Batch, Finding, Measured, Standings, Task

ADDUCTS = ("[M+H]+", "[M+Na]+", "[M+NH4]+", "[M-H]-", "[M+HCOO]-")


class Ionisation(Evidence):
    def prepare(self, task: Task) -> Evidence | None:
        return IonChances(task.weights.ionisation) if any(one.spectra for one in task.study.features) else None


@dataclass(frozen=True, eq=False)
class IonChances(Evidence):
    """A logistic regression for each adduct, on the structure's groups."""

    weights: Mapping[str, float]  # by "ADDUCT GROUP"; "constant" and the adduct's mean "rate" count as groups

    def measure(self, batch: Batch) -> Measured:
        groups = functional_groups(batch.structures) | {"constant": np.ones(len(batch.ions), bool)}
        has = np.column_stack(list(groups.values()))
        names = np.array([ion.adduct.name if ion.adduct else "" for ion in batch.ions])
        # Without a spectrum or a polarity, the adduct is hearsay.
        can_speak = np.array([bool(one.spectra and one.polarity) for one in batch.features])
        log_ratio = np.full(len(names), np.nan)
        for adduct in set(ADDUCTS).intersection(names):
            rows = can_speak & (names == adduct) & (batch.structures.charges == 0)
            log_odds = has[rows] @ [self.weights[f"{adduct} {group}"] for group in groups]
            log_ratio[rows] = -np.logaddexp(0, -log_odds) - np.log(self.weights[f"{adduct} rate"])
        return {"log_ratio": log_ratio}

    def weigh(self, measured: Measured, standings: Standings) -> Finding:
        return Finding(self.weights["weight"] * measured["log_ratio"], support=0)
