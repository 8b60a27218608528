"""Studies with known answers, measured once so that they can be weighed many times."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from elute.chem.adducts import parse_adduct
from elute.chem.structures import Structures
from elute.io.spectra import read_spectra
from elute.io.tables import read_table
from elute.options.ranking import RankingOptions
from elute.ranking.database import open_database
from elute.ranking.engine import BUILT_IN, prepared_evidence
from elute.ranking.measuring import Measurements, measure, owners
from elute.ranking.records import Task
from elute.ranking.weighing import weigh
from elute.ranking.weights import Weights
from elute.retention.anchors import as_anchors
from elute.studies import load_study

SHARED = Path(__file__).resolve().parents[3] / "shared"
DATA = SHARED / "data"
_FEWEST_DECOYS, _SPECTRA_OF_AN_ION = 3, 3


@dataclass(frozen=True, eq=False)
class Case:
    """Its candidates' table has the column `right`."""

    task: Task
    evidence: dict
    measurements: Measurements

    @classmethod
    def measured(cls, study, options):
        task = Task(study, options, Weights.read())
        evidence = prepared_evidence(task, BUILT_IN)
        return cls(task, evidence, measure(study, evidence, options))

    @property
    def table(self):
        return self.task.study.candidates.table

    @property
    def right(self):
        return self.table.right.to_numpy()

    @property
    def owner(self):
        return owners(self.task.study)

    def verdict(self, weights, without=(), anchors=True):
        evidence = {name: one for name, one in self.evidence.items() if name not in without}
        if "spectrum" in evidence:
            evidence["spectrum"] = replace(evidence["spectrum"], weights=weights.spectrum)
        if retention := evidence.get("retention"):
            unanchored = replace(retention.retention, anchors=as_anchors([])[1], anchor_rows=[])
            chosen = retention.retention if anchors else unanchored
            evidence["retention"] = replace(retention, retention=chosen, weights=weights.retention)
        return weigh(replace(self.task, weights=weights), evidence, self.measurements)

    def where(self, kept):
        """The same case with fewer candidates."""
        rows, place, study = np.flatnonzero(kept), np.cumsum(kept) - 1, self.task.study

        def some(values):
            return [values[row] for row in rows] if isinstance(values, list) else values.take(rows, axis=0)

        fields = {
            name: some(x)
            for name, x in vars(study.candidates).items()
            if name not in ("score_kind", "spectra", "injections")
        }
        features = [replace(one, rows=place[one.rows[kept[one.rows]]]) for one in study.features]
        study = replace(study, candidates=replace(study.candidates, **fields), features=features)
        measured = {name: {key: x[rows] for key, x in own.items()} for name, own in self.measurements.measured.items()}
        measurements = Measurements(self.measurements.structures.take(rows), some(self.measurements.ions), measured)
        return Case(replace(self.task, study=study), self.evidence, measurements)


def at_most(table, decoys):
    """Each list's answers, and a random few of its other candidates."""
    place = table[~table.right].sample(frac=1, random_state=0).groupby("feature_id").cumcount()
    return (place.reindex(table.index, fill_value=-1) < decoys).to_numpy()


def folder_study(folder, most_decoys=None):
    """A case in the layout of the benchmarks, and the options that go with it."""
    table, answers = (pd.read_csv(folder / name, sep="\t") for name in ("candidates.tsv", "answers.tsv"))
    table["right"] = table.skeleton == table.feature_id.map(answers.set_index("feature_id").skeleton)
    if most_decoys:
        table = table[at_most(table, most_decoys)].reset_index(drop=True)
    spectra = folder / "spectra.mgf"
    files = {"method": "method.yaml", "gradient": "gradient.tsv", "anchors": "standards.tsv"}
    return load_study(table, spectra if spectra.exists() else None), {key: folder / x for key, x in files.items()}


def library_spectra():
    return [spectrum for path in sorted((DATA / "spectra").glob("*.msp.gz")) for spectrum in read_spectra(path)]


def held_out_studies(spectra, held_out, most_decoys):
    """A study for each laboratory and instrument: spectra of the held-out structures, against their isomers."""
    wanted, structures = (
        set(Structures.parse(read_table(held_out).structures()).keys),
        Structures.parse(one.structure for one in spectra),
    )
    by_ion = defaultdict(list)
    for row in np.random.default_rng(0).permutation(len(spectra)).tolist():
        one = spectra[row]
        has_fragments = (one.mz < one.precursor_mz - 0.5).sum() > 1
        if structures.keys[row] in wanted and structures.masses_da[row] > 0 and has_fragments and one.adduct:
            by_ion[structures.keys[row], parse_adduct(one.adduct)].append(row)

    runs = defaultdict(lambda: ([], []))
    with open_database(DATA / "structures.tsv.gz", (), None, RankingOptions()) as database:
        for (key, _), rows in by_ion.items():
            mass_da = structures.masses_da[rows[0]]
            isomers = Structures.parse(entry.structure for entry in database.between(mass_da - 1e-5, mass_da + 1e-5))
            decoys = [text for text, other in zip(*_distinct(isomers), strict=True) if other != key]
            for row in rows[:_SPECTRA_OF_AN_ION] if len(decoys) >= _FEWEST_DECOYS else ():
                one = replace(spectra[row], id=str(row))
                candidates, own = runs[one.fields.get("contributor", ""), one.collision.instrument]
                own.append(one)
                weight = 1 / min(len(rows), _SPECTRA_OF_AN_ION)
                candidates += [(one.id, text, text is one.structure, weight) for text in (one.structure, *decoys)]
    for candidates, own in runs.values():
        table = pd.DataFrame(candidates, columns=["feature_id", "smiles", "right", "weight"])
        yield load_study(table[at_most(table, most_decoys)].reset_index(drop=True), own)


def _distinct(structures):
    distinct = structures.distinct()[0]
    return distinct.texts, distinct.keys
