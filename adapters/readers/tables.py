"""Candidate lists that are one table: plain ones, and those of GNPS, MS-DIAL and MZmine."""

import re
from dataclasses import replace

import numpy as np

from elute.errors import InputError
from elute.io.candidates import CandidateSource, table_candidates
from elute.io.numbers import is_missing
from elute.io.spectra.blocks import Block, to_spectra
from elute.io.tables import Table
from elute.notes import say
from elute.records.studies import Candidates

_NO_SPECTRAL_MATCH = ("w/o MS2", "no MS2", "low score")  # MS-DIAL's prefixes to a name
_LOOKALIKES = {
    "score": r"score|similarity|cosine|rank|(?<![a-z])fit|match|probab|confidence",
    "rt": r"(?<![a-z])rt(?![a-z])|retention|time",
    "precursor_mz": r"m/?z(?![a-z])|precursor.?m",
    "adduct": r"adduct",
}


def say_if_top_only(candidates: Candidates, source: CandidateSource, remedy: str) -> None:
    listed = [name for name, text in zip(candidates.feature_ids, candidates.structures, strict=True) if text]
    if listed and len(set(listed)) == len(listed) and not source.as_hits:
        say(f"{source.path or 'the table'} has one candidate for each feature, so there is nothing to rerank; {remedy}")


class PlainReader:
    def recognises(self, source: CandidateSource) -> bool:
        return bool(source.headers)

    def read(self, source: CandidateSource) -> Candidates:
        if source.path and (source.path.is_dir() or source.suffix == ".zip"):
            raise InputError(
                f"{source.path} is neither a SIRIUS project nor a folder of results; give the table itself"
            )
        if source.suffix in (".mgf", ".msp", ".mzml", ".ms"):
            raise InputError(f"{source.path} holds spectra, not candidates; give it to --spectra, or to elute annotate")
        if source.suffix in (".featurexml", ".consensusxml"):
            raise InputError(f"{source.path} is an OpenMS map; give it to EluteRerank, or export it as mzTab-M")
        table = source.table
        if source.as_hits and table.header("feature_id") is None:
            table.require("rt")
            table = table.with_defaults(feature_id=table.header("rt") or ())
        candidates = table_candidates(table, source.rt_unit)
        say_if_top_only(candidates, source, "give all of a feature's candidates the same feature_id")
        _say_if_overlooked(table)
        return candidates


def _say_if_overlooked(table: Table) -> None:
    """A header such as `Expected RT` is too doubtful to use unasked, and too likely to pass over in silence."""
    for role, pattern in _LOOKALIKES.items():
        likely = [header for header in table.headers if re.search(pattern, header, re.IGNORECASE)]
        if likely and table.header(role) is None:
            say(f"{table.source} has no {role} column; if {likely[0]!r} is that, give --column {role}=HEADER")


class GnpsReader:
    def recognises(self, source: CandidateSource) -> bool:
        return {"#scan#", "mqscore"} <= source.headers

    def read(self, source: CandidateSource) -> Candidates:
        # Precursor_MZ is the library's.
        table = source.table.with_defaults(feature_id="#Scan#", score="MQScore", rt="RT_Query", precursor_mz="SpecMZ")
        candidates = table_candidates(table, source.rt_unit or "s", "cosine")
        say_if_top_only(candidates, source, "search again with more top hits per spectrum (Top-K)")
        return replace(candidates, structures=[_gnps_structure(text) for text in candidates.structures])


def _gnps_structure(text: str) -> str:
    bare = text.strip('" ')
    return f"InChI={bare}" if bare.startswith(("1S/", "1/")) else bare


class MsDialReader:
    def recognises(self, source: CandidateSource) -> bool:
        return {"alignment id", "average mz"} <= source.headers

    def read(self, source: CandidateSource) -> Candidates:
        score = ("Weighted dot product" if source.as_hits else "Total score", "Dot product")
        table = source.table.with_defaults(
            feature_id="Alignment ID", score=score, adduct=("Adduct type", "Adduct ion name")
        )
        candidates = table_candidates(table, source.rt_unit)
        say_if_top_only(candidates, source, "export the spectra as MSP and give them to elute annotate")
        inline: dict[str, Block] = {}
        for row, peaks in enumerate(table.texts("MS/MS spectrum")):
            if not is_missing(peaks):
                fields = {"feature_id": candidates.feature_ids[row], "adduct": candidates.adducts[row]}
                fields |= {"precursormz": str(candidates.precursor_mz[row]), "rtinminutes": str(candidates.rt_min[row])}
                inline.setdefault(fields["feature_id"], Block(fields, peaks.replace(":", "\t").split(" ")))
        scores = np.where(candidates.scores < 0, np.nan, candidates.scores)
        if source.as_hits:
            scores[[name.startswith(_NO_SPECTRAL_MATCH) for name in table.texts("Metabolite name")]] = np.nan
            best = np.nanmax(scores, initial=0)
            scores /= 1000 if best > 100 else 100 if best > 1.001 else 1  # each version has its own scale
        return replace(candidates, scores=scores, spectra=list(to_spectra(inline.values(), table.source)))


class MzmineReader:
    def recognises(self, source: CandidateSource) -> bool:
        return {"id", "rt_range:min", "mz_range:min"} <= source.headers

    def read(self, source: CandidateSource) -> Candidates:
        def of_hits(column: str) -> list[str]:
            return [f"{kind}:{column}" for kind in ("spectral_db_matches", "compound_db_identity")]

        table = source.table.with_defaults(
            feature_id="id",
            smiles=of_hits("smiles"),
            inchi=of_hits("inchi"),
            adduct=of_hits("ion_adduct"),
            score=("spectral_db_matches:similarity_score", "spectral_db_matches:cosine_score"),
        )
        if table.header("smiles") is None and table.header("inchi") is None:
            raise InputError(f"{table.source} lists features but no structures; give the MGF to elute annotate instead")
        candidates = table_candidates(table, source.rt_unit or "min", "cosine")
        say_if_top_only(candidates, source, "give the MGF to elute annotate, or to SIRIUS")
        return candidates
