"""Candidate lists that are one table: plain ones, and those of GNPS, MS-DIAL and MZmine."""

from dataclasses import replace

import numpy as np

from elute.errors import InputError
from elute.io.candidates import CandidateSource, table_candidates
from elute.io.numbers import is_missing
from elute.io.spectra.blocks import Block, to_spectra
from elute.notes import say
from elute.records.studies import Candidates


def say_if_top_only(candidates: Candidates, source: str, remedy: str) -> None:
    listed = [name for name, text in zip(candidates.feature_ids, candidates.structures, strict=True) if text]
    if listed and len(set(listed)) == len(listed):
        say(f"{source} has one candidate for each feature, so there is nothing to rerank; {remedy}")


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
        candidates = table_candidates(source.table, source.rt_unit)
        say_if_top_only(candidates, source.table.source, "give all of a feature's candidates the same feature_id")
        return candidates


class GnpsReader:
    def recognises(self, source: CandidateSource) -> bool:
        return {"#scan#", "mqscore"} <= source.headers

    def read(self, source: CandidateSource) -> Candidates:
        # Precursor_MZ is the library's.
        table = source.table.with_defaults(feature_id="#Scan#", score="MQScore", rt="RT_Query", precursor_mz="SpecMZ")
        candidates = table_candidates(table, source.rt_unit or "s", "cosine")
        say_if_top_only(candidates, table.source, "search again with more top hits per spectrum (Top-K)")
        return replace(candidates, structures=[_gnps_structure(text) for text in candidates.structures])


def _gnps_structure(text: str) -> str:
    bare = text.strip('" ')
    return f"InChI={bare}" if bare.startswith(("1S/", "1/")) else bare


class MsDialReader:
    def recognises(self, source: CandidateSource) -> bool:
        return {"alignment id", "average mz"} <= source.headers

    def read(self, source: CandidateSource) -> Candidates:
        table = source.table.with_defaults(
            feature_id="Alignment ID", score=("Total score", "Dot product"), adduct=("Adduct type", "Adduct ion name")
        )
        candidates = table_candidates(table, source.rt_unit)
        say_if_top_only(candidates, table.source, "export the spectra as MSP and give them to elute annotate")
        inline: dict[str, Block] = {}
        for row, peaks in enumerate(table.texts("MS/MS spectrum")):
            if not is_missing(peaks):
                fields = {"feature_id": candidates.feature_ids[row], "adduct": candidates.adducts[row]}
                fields |= {"precursormz": str(candidates.precursor_mz[row]), "rtinminutes": str(candidates.rt_min[row])}
                inline.setdefault(fields["feature_id"], Block(fields, peaks.replace(":", "\t").split(" ")))
        scores = np.where(candidates.scores < 0, np.nan, candidates.scores)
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
        say_if_top_only(candidates, table.source, "give the MGF to elute annotate, or to SIRIUS")
        return candidates
