"""A stranger's plugin, with predictors so simple that the tests know their answers."""

import os
import time

import numpy as np

from elute import InputError
from elute.chem.formulas import CARBON, ELEMENTS, HYDROGEN, ion_mz
from elute.hooks import Provider, hookimpl
from elute.records.retention import KnownColumn, RetentionOrder, RetentionTimes
from elute.records.spectra import PredictedSpectra

PAUSE_S = float(os.environ.get("TOYS_PAUSE_S", 0))  # for each batch, so that a run can be interrupted


class CarbonCount:
    """The index is the number of carbons. On the phenyl column, each oxygen counts for three more."""

    def predict(self, structures, method):
        time.sleep(PAUSE_S)
        oxygens = structures.formulas[:, ELEMENTS.index("O")] * ("Phenyl" in method.column.name)
        return RetentionOrder(structures.formulas[:, CARBON] + 3.0 * oxygens, np.full(len(structures), 0.01))

    def known_columns(self):
        names = ("Waters ACQUITY UPLC BEH C18", "Waters ACQUITY UPLC BEH Phenyl", "Waters XBridge BEH Amide")
        return [KnownColumn(name, "HILIC" if "Amide" in name else "RP", 3 - at) for at, name in enumerate(names)]


class Line:
    """The median of the anchors' minutes per carbon. Without anchors, twenty carbons span the gradient."""

    def __init__(self, anchors, order, method):
        if not len(order.roi) and not method.gradient:
            raise InputError("there are neither anchors nor a gradient")
        slopes = anchors.rt_min / order.roi if len(order.roi) else [method.gradient[-1].time_min / 20]
        self.slope = np.median(slopes)
        self.left_out = self.curve(order.roi)
        self.trust = 1.0 * (abs(self.left_out.median_min - anchors.rt_min) < 1)

    def predict(self, structures, order):
        return self.curve(order.roi)

    def curve(self, roi):
        return RetentionTimes(self.slope * roi, self.slope * roi - 1, self.slope * roi + 1, [""] * len(roi))


class LineCalibrator:
    fit = Line


class MethyleneLosses:
    """The ion loses up to three CH2, and each loss scales the intensity by the energy in hundreds."""

    def predict(self, structures, adducts, collisions, most_peaks=None):
        time.sleep(PAUSE_S)
        methylene = np.bincount([CARBON, HYDROGEN, HYDROGEN], minlength=len(ELEMENTS))
        formulas, mz, intensity = [], [], []
        for formula, charge, adduct, row in zip(
            structures.formulas, structures.charges, adducts, collisions, strict=True
        ):
            ions = adduct.for_charge(int(charge)).formula(formula) - np.arange(4)[:, None] * methylene
            ions = ions[(ions.min(axis=1) >= 0) & (ions[:, CARBON] > 0)]
            ratios = np.array([np.mean(collision.energies or 50) / 100 for collision in row])
            formulas.append(ions)
            mz.append(ion_mz(ions, adduct.charge))
            intensity.append(0.25 * ratios ** np.arange(len(ions))[:, None])
        start = np.cumsum([0, *map(len, mz)])
        return PredictedSpectra(start, *map(np.concatenate, (mz, intensity, formulas)), [""] * len(structures))


@hookimpl
def elute_roi_predictors():
    return [Provider("carbons", "Counts carbons", lambda setup: CarbonCount())]


@hookimpl
def elute_calibrators():
    return [Provider("line", "A line through the origin", lambda setup: LineCalibrator())]


@hookimpl
def elute_spectrum_predictors():
    return [Provider("methylenes", "Loses CH2", lambda setup: MethyleneLosses())]
