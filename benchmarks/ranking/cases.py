"""Studies with known answers, measured once so that they can be weighed many times."""

import importlib.util
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from decoys import databases, decoys

from elute.chem.adducts import parse_adduct
from elute.chem.structures import Structures
from elute.io.spectra import read_spectra
from elute.io.tables import read_table
from elute.ranking.engine import BUILT_IN, prepared_evidence
from elute.ranking.measuring import Measurements, measure, owners
from elute.ranking.records import Task
from elute.ranking.tables import candidate_table
from elute.ranking.weighing import weigh
from elute.retention.anchors import as_anchors
from elute.studies import load_study

SHARED = Path(__file__).resolve().parents[3] / "shared"
DATA = SHARED / "data"
TUNING = DATA / "annotation-cases" / "casmi-2016-tuning"
_DECOY_POOLS = (DATA / "structures.tsv.gz", DATA / "pretraining" / "smrt.tsv.gz", TUNING / "candidates.tsv")
_FEWEST_ISOMERS = 3
_FEWEST_IONS = 25  # of a laboratory's instrument; fewer say too little about its mass error and energy

_SPEC = importlib.util.spec_from_file_location("annotation", SHARED / "bench" / "annotation.py")
bench = importlib.util.module_from_spec(_SPEC)
_SPEC.loader.exec_module(bench)


@dataclass(frozen=True, eq=False)
class Case:
    """Its candidates' table has the column `right`."""

    task: Task
    evidence: dict
    measurements: Measurements

    @classmethod
    def measured(cls, study, options, weights):
        task = Task(study, options, weights)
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
        for name in evidence.keys() & {"spectrum", "ionisation", "coelution", "retention"}:
            evidence[name] = replace(evidence[name], weights=getattr(weights, name))
        if not anchors and (retention := evidence.get("retention")):
            unanchored = replace(retention.retention, anchors=as_anchors([])[1], anchor_rows=[])
            evidence["retention"] = replace(retention, retention=unanchored)
        return weigh(replace(self.task, weights=weights), evidence, self.measurements)

    def figures(self, weights, **changes):
        """As the acceptance benchmark counts them."""
        table = candidate_table(self.verdict(weights, **changes), [], None).assign(skeleton=self.right)
        modes = {1: "positive", -1: "negative", 0: "unstated"}
        ion_mode = pd.Series({one.id: modes[one.polarity] for one in self.task.study.features if len(one.rows)})
        answers, table = pd.DataFrame({"skeleton": True, "ion_mode": ion_mode}), table.astype({"feature_id": str})
        if not self.right.any():
            return {"top-1 promised": table.groupby("feature_id").elute_probability.max().sum()}
        return bench.figures(table, "elute_score", answers) | bench.probability_figures(table, answers)

    def ablation(self, weights):
        """The figures with and without each kind of evidence."""
        rows = {
            "spectrum alone": self.figures(weights, without=set(BUILT_IN) - {"spectrum"}),
            "without retention": self.figures(weights, without=["retention"]),
            "--no-anchors": self.figures(weights, anchors=False),
            "with standards": self.figures(weights),
            "answers removed": self.where(~self.right).figures(weights),
        }
        return {name: row for name, row in rows.items() if name != "spectrum alone" or "spectrum" in self.evidence}

    def where(self, kept):
        """The same case with fewer candidates."""
        rows, place, study = np.flatnonzero(kept), np.cumsum(kept) - 1, self.task.study

        def some(values):
            return [values[row] for row in rows] if isinstance(values, list) else values.take(rows, axis=0)

        fields = {name: some(x) for name, x in vars(study.candidates).items() if name not in ("score_kind", "spectra")}
        features = [replace(one, rows=place[one.rows[kept[one.rows]]]) for one in study.features]
        study = replace(study, candidates=replace(study.candidates, **fields), features=features)
        measured = {name: {key: x[rows] for key, x in own.items()} for name, own in self.measurements.measured.items()}
        measurements = Measurements(self.measurements.structures.take(rows), some(self.measurements.ions), measured)
        return Case(replace(self.task, study=study), self.evidence, measurements)


def print_figures(title, rows):
    print(f"\n{title}\n{pd.DataFrame(rows).T.round(2).to_string(na_rep='')}", flush=True)


def at_most(table, most_decoys):
    """Each list's answers, and a random few of its other candidates."""
    place = table[~table.right].sample(frac=1, random_state=0).groupby("feature_id").cumcount()
    return (place.reindex(table.index, fill_value=-1) < most_decoys).to_numpy()


def folder_study(folder, most_decoys=None):
    """A case in the layout of the benchmarks, and the options that go with it."""
    table, answers = (pd.read_csv(folder / name, sep="\t") for name in ("candidates.tsv", "answers.tsv"))
    table["right"] = table.skeleton == table.feature_id.map(answers.set_index("feature_id").skeleton)
    if most_decoys:
        table = table[at_most(table, most_decoys)].reset_index(drop=True)
    spectra = folder / "spectra.mgf"
    files = {"method": "method.yaml", "gradient": "gradient.tsv", "anchors": "standards.tsv"}
    return load_study(table, spectra if spectra.exists() else None), {key: folder / x for key, x in files.items()}


def library_spectra(held_out):
    """A row for each spectrum whose structure and adduct give its precursor."""
    spectra = [one for path in sorted((DATA / "spectra").glob("*.msp.gz")) for one in read_spectra(path) if one.adduct]
    structures = Structures.parse(one.structure for one in spectra)
    table = pd.DataFrame(
        {
            "spectrum": spectra,
            "key": structures.distinct()[1],
            "smiles": structures.texts,
            "adduct": [parse_adduct(one.adduct).name for one in spectra],
            "laboratory": [one.fields.get("contributor", "") for one in spectra],
            "instrument": [one.collision.instrument for one in spectra],
        }
    )
    unseen = set(Structures.parse(read_table(held_out).structures()).keys)
    table["is_held_out"] = [key in unseen for key in structures.keys]
    ion_mz = [parse_adduct(one.adduct).mz(mass) for one, mass in zip(spectra, structures.masses_da, strict=True)]
    return table[np.abs(np.subtract(ion_mz, [one.precursor_mz for one in spectra])) < 0.02]


def held_out_studies(library):
    """A study for each laboratory and instrument: spectra of the held-out structures, against their decoys.

    A feature is one ion, with one of its spectra or, as in a stepped collision, up to three. All the ions of a
    structure are given one made-up time.
    """
    has_fragments = np.array([(one.mz < one.precursor_mz - 0.5).any() for one in library.spectrum])
    library = library[library.is_held_out & has_fragments].sample(frac=1, random_state=0)
    with databases(_DECOY_POOLS) as pools:
        texts = library.groupby("key").smiles.first()
        wrong = {key: decoys(text, pools) for key, text in texts.items()}
    library = library[[len(wrong[key][0]) >= _FEWEST_ISOMERS for key in library.key]]
    ions = library.drop_duplicates(["key", "adduct", "laboratory", "instrument"]).groupby(["key", "adduct"]).size()
    for _, run in library.groupby(["laboratory", "instrument"]):
        if len(run.drop_duplicates(["key", "adduct"])) < _FEWEST_IONS:
            continue
        rows, spectra, times = [], [], dict(zip(run.key.unique(), np.linspace(1, 140, run.key.nunique()), strict=True))
        for at, ((key, adduct), own) in enumerate(run.groupby(["key", "adduct"])):
            alike = [one for one in own.spectrum if one.collision.unit == own.spectrum.iloc[0].collision.unit]
            spectra += [replace(one, id=str(at), rt_min=times[key], structure="") for one in alike[: 1 + 2 * (at % 2)]]
            isomers, strangers = wrong[key]
            weight = ions[key, adduct] ** -0.5
            rows += [(str(at), x, x == texts[key], x in strangers, weight) for x in (texts[key], *isomers, *strangers)]
        yield load_study(pd.DataFrame(rows, columns=["feature_id", "smiles", "right", "stranger", "weight"]), spectra)
