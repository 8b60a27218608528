"""The slow half of ranking, which runs in chunks: parse each structure once, and let the evidence measure it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from elute.arrays import Array, Ints
from elute.chem.structures import Structures
from elute.interfaces import Evidence
from elute.options.groups import ParallelOptions
from elute.parallel import map_chunks
from elute.ranking.ions import NO_ION, Ion, infer_ion
from elute.ranking.records import Batch, Measured
from elute.records.studies import Feature, Study

CHUNK_STRUCTURES = 512
_NO_ROWS = np.zeros(0, int)


@dataclass(frozen=True, eq=False)
class Measurements:
    """Each field has an entry for each candidate."""

    structures: Structures
    ions: list[Ion]
    measured: dict[str, Measured]  # by evidence


@dataclass(frozen=True, eq=False)
class Chunk:
    texts: list[str]
    adducts: list[str]
    features: list[Feature]

    def __len__(self) -> int:
        return len(self.texts)

    def parsed(self) -> tuple[Structures, list[Ion]]:
        structures = Structures.parse(self.texts)
        known: dict[tuple[float, int, str, Feature], Ion] = {}  # isomers share an ion
        ions = []
        for case in zip(
            structures.masses_da.tolist(), structures.charges.tolist(), self.adducts, self.features, strict=True
        ):
            ions.append(known.get(case) or known.setdefault(case, infer_ion(*case)))
        return structures, ions

    def batch(self, structures: Structures, ions: list[Ion]) -> Batch:
        rows = np.flatnonzero(structures.usable).tolist()
        return Batch(structures.take(rows), [ions[row] for row in rows], [self.features[row] for row in rows])


def owners(study: Study) -> Ints:
    """Each candidate's place in `study.features`."""
    owner = np.zeros(len(study.candidates.structures), int)
    for at, feature in enumerate(study.features):
        owner[feature.rows] = at
    return owner


def chunk_of(study: Study, rows: Ints, owner: Ints) -> Chunk:
    candidates, at = study.candidates, rows.tolist()
    features = {place: replace(study.features[place], rows=_NO_ROWS) for place in set(owner[rows].tolist())}
    return Chunk(
        [candidates.structures[row] for row in at],
        [candidates.adducts[row] for row in at],
        [features[place] for place in owner[rows].tolist()],
    )


def _rows_by_chunk(study: Study) -> list[Ints]:
    """All the rows of one structure share a chunk. The chunks depend on neither the rows' order nor the cores."""
    texts = study.candidates.structures
    place: dict[str, int] = {}
    order: list[int] = []
    for feature in sorted(study.features, key=lambda feature: feature.id):
        for row in sorted(feature.rows.tolist(), key=texts.__getitem__):
            place.setdefault(texts[row], len(place))
            order.append(row)
    chunk = np.array([place[texts[row]] for row in order], int) // CHUNK_STRUCTURES
    return np.split(np.array(order, int)[np.argsort(chunk, kind="stable")], np.cumsum(np.bincount(chunk))[:-1])


def _measure_chunk(evidence: Mapping[str, Evidence], chunk: Chunk) -> Measurements:
    """`measured` has the usable structures only."""
    structures, ions = chunk.parsed()
    batch = chunk.batch(structures, ions)
    measured = {name: one.measure(batch) for name, one in evidence.items()} if batch.ions else {}
    return Measurements(structures.take(range(len(structures))), ions, measured)  # `take` sheds cached arrays


def _blank(like: Array, rows: int) -> Array:
    if like.dtype.kind in "OU":
        return np.full((rows, *like.shape[1:]), "", object)
    return np.full((rows, *like.shape[1:]), np.nan, np.result_type(like, np.float32))


def measure(study: Study, evidence: Mapping[str, Evidence], options: ParallelOptions) -> Measurements:
    count, owner, chunks = len(study.candidates.structures), owners(study), _rows_by_chunk(study)
    graphs, remarks, ions = [_NO_ROWS] * count, [""] * count, [NO_ION] * count
    measured: dict[str, dict[str, Array]] = {name: {} for name in evidence}
    work = (chunk_of(study, rows, owner) for rows in chunks)
    parts = map_chunks(partial(_measure_chunk, evidence), work, options, label="candidates", total=count)
    for rows, part in zip(chunks, parts, strict=True):
        for at, row in enumerate(rows.tolist()):
            graphs[row], remarks[row], ions[row] = (
                part.structures.graphs[at],
                part.structures.remarks[at],
                part.ions[at],
            )
        for name, arrays in part.measured.items():
            for key, values in arrays.items():
                if key not in measured[name]:
                    measured[name][key] = _blank(np.asarray(values), count)
                measured[name][key][rows[part.structures.usable]] = values
    return Measurements(Structures(study.candidates.structures, graphs, remarks), ions, dict(measured))
