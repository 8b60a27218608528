"""A ranking as mzTab-M 2.0: a molecule and a feature row for each feature, and an evidence row for each candidate."""

from pathlib import Path

from elute.io.output import atomic_text
from elute.mztab.cells import section
from elute.mztab.evidence import evidence_columns
from elute.mztab.features import feature_columns, molecule_columns
from elute.mztab.metadata import Sources, metadata_lines
from elute.ranking.result import Ranking

__all__ = ["Sources", "write_mztab"]


def write_mztab(path: Path, ranking: Ranking, sources: Sources) -> None:
    evidence = evidence_columns(ranking, sources)
    with atomic_text(path) as file:
        file.writelines(metadata_lines(ranking, sources, path.name.partition(".")[0]))
        file.writelines(section("SMH", "SML", molecule_columns(ranking, sources, evidence)))
        file.writelines(section("SFH", "SMF", feature_columns(ranking, sources, evidence)))
        file.writelines(section("SEH", "SME", evidence))
