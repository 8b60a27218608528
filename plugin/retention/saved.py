"""Calibration files. They hold the method and the anchors, not the fit, so that every later model can use them."""

import json
import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import elute
from elute.errors import InputError
from elute.io.methods import read_method
from elute.io.methods_gradient import CHANNELS
from elute.io.output import atomic_text
from elute.io.text import reading
from elute.records.methods import Method
from elute.retention.anchors import AnchorRow

FORMAT, VERSION = "elute calibration", 1
MOST_BYTES = 20_000_000


@dataclass(frozen=True)
class SavedCalibration:
    method: Method
    anchors: list[AnchorRow]
    calibrator: str


def write_calibration(path: Path, saved: SavedCalibration) -> None:
    content = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": f"elute {elute.__version__}",
        "calibrator": saved.calibrator,
        "method": _in_repo_rt_layout(saved.method),
        "assumptions": saved.method.assumptions,
        "anchors": [{key: value for key, value in row._asdict().items() if _is_known(value)} for row in saved.anchors],
    }
    with atomic_text(path) as file:
        json.dump(content, file, indent=1, ensure_ascii=False, allow_nan=False)
        file.write("\n")


def read_calibration(path: Path) -> SavedCalibration:
    with reading(path), path.open(encoding="utf-8-sig") as file:
        text = file.read(MOST_BYTES)
    try:
        content = json.loads(text)
        if content["format"] != FORMAT:
            raise ValueError
        if content["version"] > VERSION:
            raise InputError(f"it has format version {content['version']}, and this elute reads {VERSION}; upgrade")
        method = replace(
            read_method(dict(content["method"])),
            dead_time_min=float(content["method"]["column"]["t0"]),
            assumptions=tuple(map(str, content["assumptions"])),
        )
        return SavedCalibration(method, list(map(_anchor, content["anchors"])), str(content["calibrator"]))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except ValueError, KeyError, TypeError, RecursionError:
        raise InputError(f"{path} is not a file from `elute calibrate`, or is damaged") from None


def _anchor(stored: dict[str, Any]) -> AnchorRow:
    row = AnchorRow(**stored)
    if not math.isfinite(row.rt_min) or row.confidence < 0 or row.confidence > 1:
        raise ValueError
    return row._replace(
        name=str(row.name),
        structure=str(row.structure),
        batch=str(row.batch),
        injection_order=float(row.injection_order),
    )


def _is_known(value: object) -> bool:
    return value not in (None, "") and not (isinstance(value, float) and math.isnan(value))


def _in_repo_rt_layout(method: Method) -> dict[str, object]:
    column = method.column
    about_column = {
        "name": column.name,
        "usp.code": column.usp_code,
        "length": f"{column.length_mm} mm",
        "id": column.diameter_mm,
        "particle.size": column.particle_um,
        "temperature": column.temperature_c,
        "flowrate": method.flow_ml_min,
        "t0": method.dead_time_min,
        "hsm": column.hsm,
        "tanaka": column.tanaka,
    }
    aqueous = max(method.eluents, key=lambda eluent: eluent.solvents.get("h2o", 0))
    eluents = {
        channel: {name: _percent(share) for name, share in eluent.solvents.items()}
        | {name: f"{mm} mM" for name, mm in eluent.additives_mm.items()}
        | ({"pH": method.ph} if eluent is aqueous else {})
        for channel, eluent in zip(CHANNELS, method.eluents, strict=False)
    }
    gradient = [
        {"t [min]": step.time_min, "flow rate [ml/min]": step.flow_ml_min}
        | {f"{channel} [%]": _percent(share) for channel, share in zip(CHANNELS, step.shares, strict=False)}
        for step in method.gradient
    ]
    sections = {
        "mode": method.mode,
        "column": {key: value for key, value in about_column.items() if _is_known(value)},
        "eluent": eluents,
        "gradient": gradient,
        "dwell.volume": method.dwell_volume_ml,
    }
    return {key: value for key, value in sections.items() if _is_known(value)}


def _percent(share: float) -> float:
    return round(100 * share, 10)
