"""mzTab-M, whose evidence rows are the candidates, and the mzTab 1.0 of OpenMS's accurate-mass search."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from elute.adapters.readers.sirius import SCORE_KIND, feature_ids
from elute.adapters.readers.tables import say_if_top_only
from elute.errors import InputError
from elute.io.candidates import CandidateSource, table_candidates
from elute.io.delimited import split_lines
from elute.io.numbers import Numbers, TimeUnit
from elute.io.spectra.blocks import Block, to_spectra
from elute.io.tables import Table
from elute.io.text import read_lines
from elute.notes import say
from elute.records.studies import Candidates

_SECONDS = "retention_time_in_seconds"
_SIRIUS_SCORE = "opt_global_CSI:FingerID:score"
type Sections = dict[str, list[list[str]]]


class MzTabReader:
    def recognises(self, source: CandidateSource) -> bool:
        return source.suffix == ".mztab"

    def read(self, source: CandidateSource) -> Candidates:
        if source.path is None:
            raise InputError("mzTab is read from a file, not from a DataFrame")
        sections: Sections = defaultdict(list)
        for kind, *cells in split_lines(read_lines(source.path), "\t"):
            sections[kind.strip()].append(cells)
        metadata = {cells[0]: cells[1] for cells in sections["MTD"] if len(cells) > 1}
        if metadata.get("mzTab-version", "").startswith("1."):
            candidates = _read_version_1(_section(sections, "SMH", "SML", source.path), source)
            measure = metadata.get("smallmolecule_search_engine_score[1]", "")
        else:
            candidates = _read_evidence(sections, source.path, source)
            measure = metadata.get("id_confidence_measure[1]", "")
        say_if_top_only(candidates, source, "export every candidate, or give the search tool's own table")
        if "score" not in source.columns and re.search(r"(?i)error|delta", measure):  # signed, and best at zero
            return replace(candidates, scores=-abs(candidates.scores))
        return candidates


def _section(sections: Sections, header_kind: str, row_kind: str, path: Path) -> Table:
    if not sections[header_kind] or not sections[row_kind]:
        raise InputError(f"{path} holds no candidates: it has no {row_kind} rows under an {header_kind} header")
    return Table.from_rows(path, sections[header_kind][0], sections[row_kind])


def _read_version_1(table: Table, source: CandidateSource) -> Candidates:
    table = replace(table, chosen=source.columns).with_defaults(
        feature_id="opt_global_id_group",
        inchi="inchi_key",
        adduct="opt_global_adduct_ion",
        precursor_mz="exp_mass_to_charge",
        score="best_search_engine_score[1]",
    )
    return table_candidates(table, source.rt_unit or "s")


def _read_evidence(sections: Sections, path: Path, source: CandidateSource) -> Candidates:
    evidence = replace(_section(sections, "SEH", "SME", path), chosen=source.columns).with_defaults(
        feature_id="evidence_input_id",
        adduct="adduct_ion",
        precursor_mz="exp_mass_to_charge",
        score=(_SIRIUS_SCORE, "id_confidence_measure[1]"),
    )
    features = _section(sections, "SFH", "SMF", path)
    minutes = features.minutes(_SECONDS, source.rt_unit or _real_unit(features))
    references = [re.findall(r"\d+", text) for text in features.texts("SME_ID_REFS")]
    place_of = {reference: at for at, own in enumerate(references) for reference in own}
    places = [place_of.get(name, -1) for name in evidence.texts("SME_ID")]
    times = Numbers(
        np.append(minutes.values, np.nan)[places], [minutes.remarks[at] if at >= 0 else "" for at in places]
    )

    ids, is_sirius = evidence.texts("feature_id"), evidence.header("score") == _SIRIUS_SCORE
    if is_sirius:  # it writes folder:formula:adduct
        ids = feature_ids([name.partition(":")[0] for name in ids], [""] * len(ids))
    candidates = table_candidates(evidence, None, SCORE_KIND if is_sirius else "", ids, times)
    if np.isnan(candidates.scores).all():
        candidates = replace(candidates, scores=-evidence.numbers("rank").values)

    unexplained = zip(
        features.texts("SMF_ID"), features.texts("exp_mass_to_charge"), minutes.values, references, strict=True
    )
    taken = set(ids)
    blocks = (
        Block(
            {"feature_id": f"SMF {name}" if name in taken else name, "precursormz": mz, "rtinminutes": str(rt_min)}, []
        )
        for name, mz, rt_min, own in unexplained
        if not own
    )
    return replace(candidates, spectra=list(to_spectra(blocks, str(path))))


def _real_unit(features: Table) -> TimeUnit:
    """MS-DIAL and others write minutes under a header that says seconds."""
    values = features.numbers(_SECONDS).values
    times = np.unique(values[values > 0])
    if len(times) < 5 or times.max() > 60:
        return "s"
    reason = f"{_SECONDS} never passes {times.max():.1f}"
    say(f"{features.source}: {reason}, so it was read as minutes; --rt-unit s overrules that")
    return "min"
