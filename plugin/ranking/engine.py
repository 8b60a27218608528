"""Ranks a study: choose the evidence, measure, weigh, and lay out the result."""

from collections.abc import Sequence

from elute import notes, registry
from elute.errors import InputError
from elute.interfaces import Evidence
from elute.io.tables import Table
from elute.ranking.answers import Answers
from elute.ranking.measuring import measure
from elute.ranking.records import Task
from elute.ranking.result import Ranking
from elute.ranking.tables import candidate_table, feature_table
from elute.ranking.weighing import weigh

# In the order of weighing. Plugins come between the two: the last build on what the others find.
_OWN_EVIDENCE, _RUN_EVIDENCE = ("score", "spectrum", "precursor", "ionisation", "library"), ("coelution", "retention")
BUILT_IN = (*_OWN_EVIDENCE, *_RUN_EVIDENCE)
_FEW_LISTED = 0.5


def chosen_evidence(added: Sequence[str], without: Sequence[str]) -> list[str]:
    names = [*_OWN_EVIDENCE, *(name for name in dict.fromkeys(added) if name not in BUILT_IN), *_RUN_EVIDENCE]
    for name in without:
        if name not in names:
            raise InputError(f"--without should name one of {', '.join(names)}, not {name!r}")
    return [name for name in names if name not in without]


def prepared_evidence(task: Task, names: Sequence[str]) -> dict[str, Evidence]:
    offered = {name: registry.EVIDENCE.load(name) for name in names}
    return {name: ready for name, one in offered.items() if (ready := one.prepare(task)) is not None}


def rank(task: Task, names: Sequence[str], known: Table | None) -> Ranking:
    study = task.study
    with notes.listening() as said:
        answers = None if known is None else Answers(known, study)
        evidence = prepared_evidence(task, names) if study.candidates.structures else {}
        measurements = measure(study, evidence, task.options)
        verdict = weigh(task, evidence, measurements)
        structures = measurements.structures
        if unusable := int((~structures.usable).sum()):
            notes.say(f"{unusable:,} of {len(structures):,} candidates have no usable structure; see their status")
        if verdict.listed_share < _FEW_LISTED:
            notes.say(f"only about {verdict.listed_share:.0%} of the lists seem to hold their answer")
        table = candidate_table(verdict, names, answers.among(structures) if answers else None)
    fitted = {f"{name} {key}": float(x) for name, one in verdict.findings.items() for key, x in one.fitted.items()}
    fitted["listed_share"] = verdict.listed_share
    features = feature_table(verdict.standings, table, answers)
    return Ranking(table, features, study, structures, measurements.ions, verdict.findings, fitted, list(said))
