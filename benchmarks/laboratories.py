"""Held-out laboratories as cases: each system's compounds, the network's order for them, and draws of anchors."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import splits

from elute.chem.structures import Structures
from elute.models.bundle import Bundle
from elute.models.retention.predictor import GraphRetention
from elute.records.methods import Method
from elute.records.retention import Anchors, RetentionOrder

_FEWEST_COMPOUNDS, _MOST_COMPOUNDS = 34, 1500


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    laboratory: str
    method: Method
    structures: Structures  # the measured compounds, and then for each another of about its mass
    order: RetentionOrder
    rt_min: np.ndarray
    is_novel: np.ndarray  # on no system of the training data

    @property
    def span_min(self):
        return np.ptp(np.quantile(self.rt_min, [0.025, 0.975]))

    def draw(self, count, wrong, seed):
        """Anchors, of which `wrong` name the other compound; their order; and the rows that are left."""
        rows = np.random.default_rng(seed).permutation(len(self.rt_min))
        named = rows[:count] + len(rows) * (np.arange(count) < wrong)
        anchors = Anchors(self.structures.take(named), self.rt_min[rows[:count]], np.full(count, np.nan))
        return anchors, self.order.take(named), rows[count:]


def held_out_cases(data, folder):
    """Of each fold whose model `train_held_out.py` left in the folder."""
    random, cases = np.random.default_rng(0), []
    for fold in (fold for fold in splits.FOLDS if (folder / f"retention-{fold}").exists()):
        predictor = GraphRetention(Bundle.read("retention", folder / f"retention-{fold}"))
        seen = np.unique(np.concatenate([one.rows for one in splits.without_fold(data, fold).systems if one.method]))
        by_mass = seen[np.argsort(data.structures.masses_da[seen])]
        for system, own in zip(data.systems, splits.folds(data.systems), strict=True):
            if own == fold and len(system.rows) >= _FEWEST_COMPOUNDS:
                kept = random.permutation(len(system.rows))[:_MOST_COMPOUNDS]
                rows = system.rows[kept]
                near = np.searchsorted(data.structures.masses_da[by_mass], data.structures.masses_da[rows])
                others = by_mass[(near + random.integers(2, 30, len(rows))) % len(by_mass)]
                structures = data.structures.take([*rows, *others])
                order, is_novel = predictor.predict(structures, system.method), ~np.isin(rows, seen)
                about = system.name, system.laboratory, system.method
                cases.append(Case(*about, structures, order, system.values[kept], is_novel))
    return cases


def weights(cases):
    """A laboratory counts as the square root of its number of methods."""
    methods = Counter(case.laboratory for case in cases)
    return np.array([methods[case.laboratory] ** -0.5 for case in cases])


def calibrated(case, calibrator, count, wrong=0, seed=0, most_rows=None):
    """The rows that are not anchors, and their predicted times."""
    anchors, order, rows = case.draw(count, wrong, seed)
    rows = rows[:most_rows]
    calibration = calibrator.fit(anchors, order, case.method)
    return rows, calibration.predict(case.structures.take(rows), case.order.take(rows))
