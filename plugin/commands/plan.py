"""`plan`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from elute import notes
from elute.arrays import Floats
from elute.chem.structures import Structures
from elute.commands.running import command
from elute.errors import InputError
from elute.io.output import write_frame
from elute.io.sources import as_table, listed, row_names
from elute.options.calibrating import PlanOptions
from elute.parallel import map_chunks
from elute.planning.separation import Mixture, Separation
from elute.planning.variants import USUAL_PHS, USUAL_RAMPS, Variant, variants
from elute.records.methods import Method
from elute.retention.anchors import as_anchors
from elute.retention.timing import Retention, as_method, chosen_retention, with_known_column

MOST_COMPOUNDS, MOST_METHODS = 2_000, 2_000
_USUAL_COLUMNS, _SHOWN = 6, 10
_TYPICAL_METHOD = {
    "column": {"name": "BEH C18", "length": 100, "id": 2.1, "particle.size": 1.7, "temperature": 40, "flowrate": 0.4},
    "eluent": {"A": {"h2o": 100, "formic": "0.1%"}, "B": {"acn": 100, "formic": "0.1%"}},
    "gradient": {"t": [0, 1, 13, 15], "B": [2, 2, 100, 100]},
}


@dataclass(frozen=True, eq=False)
class Plan:
    """Times are in minutes, and intervals hold 90%."""

    # Best first: rank, column, ph, gradient, resolved (how many compounds are expected to stand alone), resolved_low,
    # resolved_high, last_peak
    ranking: pd.DataFrame
    # For each rank and input row: rank, name, structure, rt_pred, rt_low, rt_high, peak_sigma, chance_resolved, status
    peaks: pd.DataFrame
    methods: list[Method]  # in the order of `ranking`

    def __str__(self) -> str:
        heading = f"{len(self.ranking)} methods for {len(self.peaks) // len(self.ranking)} compounds, the best first:"
        return f"{heading}\n{self.ranking.head(_SHOWN).to_string(index=False)}"


@command(PlanOptions)
def plan(options: PlanOptions) -> Plan:
    table = as_table(options.structures, options.column)
    if len(table) > MOST_COMPOUNDS:
        raise InputError(f"{table.source} has {len(table):,} compounds, and a plan takes {MOST_COMPOUNDS:,} at most")
    structures = Structures.parse(table.structures())
    if not structures.usable.any():
        raise InputError(f"{table.source} holds no usable structure")
    if unusable := int((~structures.usable).sum()):
        notes.say(f"{unusable} of {len(table)} structures cannot be used, and are not counted; --peaks says why")
    retention = _base(options)
    tried = _tried(options, retention)
    mixture = Mixture.of(structures.take(np.flatnonzero(structures.usable)), options.isomers_only)
    step = max(1, 1000 // (len(table) + 20))
    chunks = [[variant.method for variant in tried[start : start + step]] for start in range(0, len(tried), step)]
    separate = partial(_separations, retention, mixture)
    separations = chain.from_iterable(map_chunks(separate, chunks, options, label="Methods", total=len(tried)))
    ranked = sorted(zip(tried, separations, strict=True), key=lambda pair: -pair[1].resolved.sum())
    names = row_names(table)
    result = Plan(
        pd.DataFrame([_summary(rank, *pair) for rank, pair in enumerate(ranked, 1)]),
        pd.concat([_peaks(rank, names, structures, one) for rank, (_, one) in enumerate(ranked, 1)], ignore_index=True),
        [variant.method for variant, _ in ranked],
    )
    for path, frame in ((options.out, result.ranking), (options.peaks, result.peaks)):
        if path is not None:
            write_frame(Path(path), frame)
    return result


def _base(options: PlanOptions) -> Retention:
    retention = chosen_retention(options)
    if retention is None:
        notes.say("no --method is given, so the plan starts from a 15 min gradient on a 100 x 2.1 mm column")
        retention = chosen_retention(replace(options, method=_TYPICAL_METHOD))
    if retention is None or not retention.method.gradient:
        raise InputError("plan needs the method's gradient")
    if retention.anchor_rows:
        retention.timer()  # checks them
        notes.say("the anchors calibrate the given method only; the others rest on their gradients")
    return retention


def _tried(options: PlanOptions, retention: Retention) -> list[Variant]:
    base = retention.method
    columns, ramps = listed(options.try_column), listed(options.try_gradient)
    phs: list[float] = np.atleast_1d(options.try_ph).tolist()
    compared = options.compare if isinstance(options.compare, list | tuple) else [options.compare]
    if not (columns or phs or ramps or compared):
        known = [one for one in retention.predictor.load().known_columns() if one.mode == base.mode]
        columns = [one.name for one in sorted(known, key=lambda one: (-one.data_sets, one.name))[:_USUAL_COLUMNS]]
        phs = [ph for ph in USUAL_PHS if abs(ph - base.ph) > 0.7]
        ramps = USUAL_RAMPS[base.mode] if len(base.eluents) > 1 else ()
    if (len(columns) + 1) * (len(phs) + 1) * (len(ramps) + 1) + len(compared) > MOST_METHODS:
        raise InputError(f"a plan tries {MOST_METHODS:,} methods at most")
    if any(ph > 8 for ph in phs):
        notes.say("many columns do not last above pH 8: check yours before you run it there")
    named = [
        _known(replace(base, column=replace(base.column, name=name, hsm=None, tanaka=None)), retention)
        for name in columns
    ]
    tried = variants(base, [method.column.name for method in named], phs, ramps)
    for number, source in enumerate(compared, 1):
        label = Path(source).name if isinstance(source, str | PathLike) else f"compared method {number}"
        method = _known(as_method(source), retention)
        if not method.gradient:
            raise InputError(f"{label} needs its gradient written inside it")
        tried.append(Variant(method, label))
    return tried


def _known(method: Method, retention: Retention) -> Method:
    known = with_known_column(method, retention.predictor)
    for assumption in known.assumptions:
        notes.say(assumption)
    return known


def _separations(base: Retention, mixture: Mixture, methods: Sequence[Method]) -> list[Separation]:
    no_rows, no_anchors = as_anchors([])
    separations = []
    for method in methods:
        retention = (
            base if method == base.method else replace(base, method=method, anchors=no_anchors, anchor_rows=no_rows)
        )
        calibration = retention.fit(retention.anchors, retention.order(retention.anchors.structures))
        separations.append(mixture.separation(method, retention.order(mixture.structures), calibration))
    return separations


def _summary(rank: int, variant: Variant, separation: Separation) -> dict[str, object]:
    counts = separation.resolved.sum(axis=1)
    low, high = np.quantile(counts, (0.05, 0.95), method="nearest").tolist()
    return {
        "rank": rank,
        "column": variant.method.column.name or "typical",
        "ph": round(variant.method.ph, 1),
        "gradient": variant.gradient,
        "resolved": round(counts.mean(), 2),
        "resolved_low": low,
        "resolved_high": high,
        "last_peak": round(float(separation.times.median_min.max()), 2),
    }


def _peaks(rank: int, names: list[str], structures: Structures, separation: Separation) -> pd.DataFrame:
    def for_all_rows(values: Floats) -> Floats:
        column = np.full(len(structures), np.nan)
        column[structures.usable] = values
        return column.round(4)

    times, remarks = separation.times, iter(separation.times.remarks)
    return pd.DataFrame(
        {
            "rank": rank,
            "name": names,
            "structure": structures.texts,
            "rt_pred": for_all_rows(times.median_min),
            "rt_low": for_all_rows(times.low_min),
            "rt_high": for_all_rows(times.high_min),
            "peak_sigma": for_all_rows(separation.sigma_min),
            "chance_resolved": for_all_rows(separation.resolved.mean(axis=0)),
            "status": [
                notes.status(own, next(remarks) if is_usable else "")
                for own, is_usable in zip(structures.remarks, structures.usable, strict=True)
            ],
        }
    )
