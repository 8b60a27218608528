"""The quick half of ranking: each kind of evidence judges the whole study in turn."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from elute.arrays import Floats
from elute.interfaces import Evidence
from elute.ranking.lists import Lists
from elute.ranking.measuring import Measurements, owners
from elute.ranking.probability import log_odds, probabilities
from elute.ranking.records import Finding, Standings, Task


@dataclass(frozen=True, eq=False)
class Verdict:
    standings: Standings
    findings: dict[str, Finding]
    parts: dict[str, Floats]  # by evidence: its part of the log odds, NaN where it cannot say
    listed_share: float


def candidate_lists(task: Task, measurements: Measurements) -> Lists:
    owner, structures = owners(task.study), measurements.structures
    claims: dict[object, int] = {}
    twins = [
        claims.setdefault((feature, graph.tobytes() or text or row, ion.adduct), len(claims))
        for row, (feature, graph, text, ion) in enumerate(
            zip(owner.tolist(), structures.graphs, structures.texts, measurements.ions, strict=True)
        )
    ]
    return Lists(owner, np.array(twins, int), len(task.study.features))


def weigh(task: Task, evidence: Mapping[str, Evidence], measurements: Measurements) -> Verdict:
    lists = candidate_lists(task, measurements)
    findings: dict[str, Finding] = {}

    def verdict(without: str = "") -> Verdict:
        counted = {name: finding for name, finding in findings.items() if name != without}
        total, parts = log_odds(counted, lists)
        probability, listed_share = probabilities(counted.values(), total, lists)
        standings = Standings(task.study, measurements.structures, measurements.ions, lists, total, probability)
        return Verdict(standings, findings, parts, listed_share)

    can_speak = [
        name for name, one in evidence.items() if measurements.structures.usable.any() or not one.needs_structures
    ]
    for name in (*can_speak, *(name for name in can_speak if evidence[name].is_weighed_again)):
        finding = evidence[name].weigh(measurements.measured[name], verdict(without=name).standings)
        log_ratio = np.asarray(finding.log_ratio, float)
        if log_ratio.shape != lists.owner.shape:
            raise ValueError(f"the evidence {name!r} gave {log_ratio.shape} values for {len(lists.owner)} candidates")
        # No evidence is beyond all doubt, and every score must stay finite.
        findings[name] = replace(finding, log_ratio=lists.tied(np.clip(log_ratio, -1e6, 1e6)))
    return verdict()
