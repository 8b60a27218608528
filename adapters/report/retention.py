"""The content of the reports on a calibration and on a plan."""

import numpy as np

from elute.adapters.report.content import Content, Json, packed, records
from elute.commands.calibrate import CalibrationFit
from elute.commands.plan import Plan
from elute.lc.additives import ADDITIVES, SOLVENTS
from elute.planning.variants import strong_solvent
from elute.records.methods import Eluent, Method

MOST_CHROMATOGRAMS = 200


def method_json(method: Method) -> Json:
    strength = strong_solvent(method).round(4).tolist() if method.gradient else []
    programme = [(step.time_min, share) for step, share in zip(method.gradient, strength, strict=True)]
    column = method.column
    return {
        "mode": method.mode,
        "column": column.name,
        "size": (column.length_mm, column.diameter_mm, column.particle_um),
        "temperature_c": column.temperature_c,
        "eluents": list(map(_recipe, method.eluents)),
        "ph": method.ph,
        "flow_ml_min": method.flow_ml_min,
        "dead_time_min": method.dead_time_min,
        "programme": programme,
    }


def _recipe(eluent: Eluent) -> str:
    """In everyday names, not the method file's keys."""
    solvents = [f"{100 * share:.3g}% {(*SOLVENTS[name], name)[0]}" for name, share in eluent.solvents.items()]
    additives = [f"{mm:.3g} mM {ADDITIVES[name].spellings[0]}" for name, mm in eluent.additives_mm.items()]
    return ", ".join(solvents + additives)


def calibration_content(fit: CalibrationFit) -> Content:
    calibration = {"anchors": records(fit.anchors), "curve": records(fit.curve.round(4))}
    return Content({"calibration": calibration, "method": method_json(fit.method)})


def plan_content(plan: Plan) -> Content:
    """A block for each of the best methods."""
    compounds = len(plan.peaks) // len(plan.ranking)
    blocks = (
        packed({"method": method_json(method), "peaks": records(plan.peaks.iloc[at * compounds :][:compounds])})
        for at, method in enumerate(plan.methods[:MOST_CHROMATOGRAMS])
    )
    usable = int(np.isfinite(plan.peaks["rt_pred"].iloc[:compounds]).sum())
    return Content({"methods": records(plan.ranking), "compounds": usable, "drawn": MOST_CHROMATOGRAMS}, blocks)
