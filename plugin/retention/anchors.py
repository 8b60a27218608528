"""Anchors from standards, from a table of library hits, or from a run's spectra and a library."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from elute.batches.injections import injections_in, read_injections
from elute.chem.structures import Structures
from elute.errors import InputError
from elute.io.numbers import check_times, parse_numbers
from elute.io.output import cell_texts
from elute.io.roles import squeezed
from elute.io.sources import as_spectra, as_table, headers_by_role, row_names
from elute.notes import say
from elute.options.groups import RetentionOptions
from elute.records.retention import Anchors, Injection
from elute.retention.naps import naps_smiles

MOST_ANCHORS = 5_000
_MATCHED_PEAKS_HEADERS = (
    "sharedpeaks",
    "matchedpeaks",
    "matchedpeakscount",
    "matches",
    "spectraldbmatchesnmatchingsignals",
)


class AnchorRow(NamedTuple):
    """One anchor, as a calibration file stores it."""

    name: str
    structure: str
    rt_min: float
    confidence: float = float("nan")
    batch: str = ""
    injection_order: float = float("nan")


def as_anchors(rows: Iterable[AnchorRow]) -> tuple[list[AnchorRow], Anchors]:
    """The rows that can be used, in an order that does not depend on the given one, and the same as a record."""
    given = list(rows)
    if len(given) > MOST_ANCHORS:
        raise InputError(f"there are {len(given):,} anchors, and the limit is {MOST_ANCHORS:,}; keep the surest")
    structures = Structures.parse(row.structure for row in given)
    is_usable = structures.usable & np.array([row.rt_min > 0 for row in given], bool)
    if unusable := np.flatnonzero(~is_usable).tolist():
        reasons = [
            f"{given[at].name} ({'no time' if structures.usable[at] else structures.remarks[at]})"
            for at in unusable[:5]
        ]
        say(
            f"{len(unusable)} of {len(given)} anchors are left out: {'; '.join(reasons)}{'; ...' * (len(unusable) > 5)}"
        )
    order = sorted(
        np.flatnonzero(is_usable).tolist(), key=lambda at: (given[at].rt_min, structures.keys[at], given[at].batch)
    )
    kept = [given[at] for at in order]
    rt_min, confidence = np.array([row.rt_min for row in kept]), np.array([row.confidence for row in kept])
    injections = [Injection(row.batch, row.injection_order) for row in kept]
    return kept, Anchors(structures.take(order), rt_min, confidence, injections)


@contextmanager
def _naming_the_option() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(str(error).replace("--column", "--anchors-column")) from None


def read_standards(options: RetentionOptions, run_min: float) -> list[AnchorRow]:
    if options.anchors is None:
        return []
    with _naming_the_option():
        table = as_table(options.anchors, options.anchors_column)
        table.require("rt")
        labels = row_names(table)
        by_name = list(map(naps_smiles, labels))
        has_structures = table.header("smiles") or table.header("inchi") or not any(by_name)
        texts = table.structures() if has_structures else by_name
    rt_min = table.minutes("rt", options.anchors_rt_unit, "--anchors-rt-unit").values
    check_times(rt_min, run_min, table.source, "--anchors-rt-unit")
    confidence = table.numbers("confidence").values
    if (confidence < 0).any() or (confidence > 1).any():
        say(f"{table.source}: column {table.header('confidence')!r} is not a chance from 0 to 1, and is not used")
        confidence[:] = np.nan
    if not (rt_min > 0).any():
        raise InputError(f"{table.source} holds no retention times")
    return [
        AnchorRow(labels[at], texts[at] or by_name[at], float(rt_min[at]), float(confidence[at]), *injection)
        for at, injection in enumerate(read_injections(table))
    ]


def read_hits(options: RetentionOptions, run_min: float) -> list[AnchorRow]:
    """The best hits in another tool's table."""
    if options.hits is None:
        return []
    from elute.studies import load_study, read_candidates

    with _naming_the_option():
        columns = headers_by_role(options.anchors_column if options.anchors is None else ())
        hits = read_candidates(options.hits, None, columns, options.rt_unit, as_hits=True)
    needs_times = options.spectra is not None and np.isnan(hits.rt_min).all()
    study = load_study(
        hits, options.spectra if needs_times else None, spectra_rt_unit=options.spectra_rt_unit, run_min=run_min
    )
    if not any(feature.rt_min > 0 for feature in study.features):
        raise InputError("--hits holds no retention times; give the run's --spectra too, which have them")
    if not np.isfinite(hits.scores).any() or not 0 <= np.nanmax(hits.scores) <= 1.001:
        raise InputError("--hits needs scores from 0 to 1, such as cosines; give a table without them as --anchors")
    counts = next((hits.table[key] for key in hits.table if squeezed(str(key)) in _MATCHED_PEAKS_HEADERS), None)
    has_few_peaks = np.zeros(len(hits.scores), bool)
    if counts is not None:
        has_few_peaks = parse_numbers(cell_texts(counts), "matched peaks", "--hits").values < options.hit_peaks
    injections = injections_in(hits.table)
    return _best(
        [
            (
                float(hits.scores[row]),
                AnchorRow(f"feature {feature.id}", hits.structures[row], feature.rt_min, np.nan, *injections[row]),
            )
            for feature in study.features
            for row in feature.rows[~has_few_peaks[feature.rows]].tolist()
        ],
        options,
        "--hits",
    )


def search_hits(options: RetentionOptions, run_min: float) -> list[AnchorRow]:
    """The best hits of the run's spectra in the library."""
    if options.library is None:
        return []
    if options.spectra is None:
        raise InputError("--library needs --spectra, the run to search against it")
    from elute.library_search import search_library

    queries = list(as_spectra(options.spectra, options.spectra_rt_unit))
    check_times(np.array([query.rt_min for query in queries]), run_min, "--spectra", "--spectra-rt-unit")
    matches = search_library(queries, as_spectra(options.library))
    scored = []
    for pair in np.flatnonzero(matches.matched_peaks >= options.hit_peaks).tolist():
        query, reference = queries[matches.query[pair]], matches.references[matches.reference[pair]]
        scored.append(
            (float(matches.cosine[pair]), AnchorRow(f"feature {query.id}", reference.structure, query.rt_min))
        )
    return _best(scored, options, "--library")


def _best(scored: Sequence[tuple[float, AnchorRow]], options: RetentionOptions, source: str) -> list[AnchorRow]:
    """The best hits, with no feature twice, and no structure twice in a batch."""
    passing = [(-score, row) for score, row in scored if score > options.hit_cosine and row.rt_min > 0]
    ranked = [row for _, row in sorted(passing, key=lambda hit: (hit[0], *hit[1][:3]))]
    best: dict[bytes, dict[str, AnchorRow]] = {}
    seen: set[str] = set()
    for row in ranked:
        if (len(best) < options.most_hits or row.batch) and row.name not in seen:
            seen.add(row.name)
            key = Structures.parse([row.structure]).keys[0]
            if key and (len(best) < options.most_hits or key in best):
                best.setdefault(key, {}).setdefault(row.batch, row)
    say(f"{source} gives {len(best)} anchors: hits with a time, a structure and a cosine above {options.hit_cosine:g}")
    return [row for by_batch in best.values() for row in by_batch.values()]
