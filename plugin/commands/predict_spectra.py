"""`predict-spectra`."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise, tee
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import elute
from elute.commands.rows import Rows, as_frame, written
from elute.commands.running import streaming_command
from elute.errors import InputError
from elute.interfaces import LibraryWriter
from elute.io.output import atomic_bytes, check_output
from elute.io.sources import likely_rows, row_names, structure_chunks
from elute.io.tables import Table
from elute.io.text import format_suffix
from elute.libraries.building import Builder, Request, spectrum_predictor
from elute.libraries.conditions import Defaults
from elute.libraries.journal import journal_for
from elute.libraries.text import formula_texts
from elute.options.predicting import PredictSpectraOptions
from elute.parallel import map_chunks
from elute.records.libraries import LibraryRecords
from elute.records.spectra import Spectrum
from elute.registry import LIBRARY_WRITERS, Choice
from elute.retention.timing import Retention, chosen_retention

if TYPE_CHECKING:
    import pandas as pd


_CHUNK_ROWS = 250


@dataclass(frozen=True, eq=False)
class PredictedLibrary:
    # Empty when they went to `out`. Their `fields` are `row` (of the input, from 0), `formula` and `peak_formulas`.
    spectra: list[Spectrum]
    statuses: pd.DataFrame  # the input's rows, then `spectra` (how many each has) and `status`


class _Piece(NamedTuple):
    rows: Rows
    records: LibraryRecords | None


def _collect(options: PredictSpectraOptions, pieces: Iterable[_Piece]) -> PredictedLibrary:
    spectra, rows = [], []
    for piece in pieces:
        spectra += list(_as_spectra(piece.records)) if piece.records else []
        rows.append(piece.rows)
    return PredictedLibrary(spectra, as_frame(options.structures, rows))


@streaming_command(PredictSpectraOptions, _collect)
def predict_spectra(options: PredictSpectraOptions) -> Iterator[_Piece]:
    defaults = Defaults.of(options)
    writer = None if options.out is None else _writer(Path(options.out))
    tables, kept = tee(structure_chunks(options.structures, options.column, _CHUNK_ROWS))
    requests = (_request(table, at * _CHUNK_ROWS, defaults) for at, table in enumerate(tables))
    predictor, retention = spectrum_predictor(options), chosen_retention(options)
    predictor.load()
    timer = retention.timer() if retention else None
    builder = Builder(predictor, timer, defaults.most_records, options.most_peaks, options.isotopes)
    if options.out is None or writer is None:
        for (records, added), table in zip(_mapped(builder.build, options, requests), kept, strict=True):
            yield _Piece(Rows(table, added), records)
        return
    out = Path(options.out)
    compute = partial(_mapped, partial(_packed, builder, writer), options)
    with journal_for(out, _settings(options, builder, retention)) as journal:
        rows = _library_rows(out, writer.load(), journal.results(requests, compute), kept)
        yield from (_Piece(chunk, None) for chunk in written(rows, _status_path(out, options)))


def _writer(out: Path) -> Choice[LibraryWriter]:
    name, known = format_suffix(out.with_name(out.name.lower().replace(".txt", "")))[1:], LIBRARY_WRITERS.providers()
    if name not in known:
        raise InputError(f"{out}: a library's name should end in {' or '.join(f'.{suffix}' for suffix in known)}")
    return Choice(LIBRARY_WRITERS, name)


def _status_path(out: Path, options: PredictSpectraOptions) -> Path:
    path = out.with_name(f"{out.name}.status.tsv")
    check_output(path, [Path(options.structures)] if isinstance(options.structures, str | Path) else [])
    return path


def _request(table: Table, first_row: int, defaults: Defaults) -> Request:
    return Request(first_row, row_names(table, first_row), table.structures(), defaults.for_rows(table))


def _mapped[Result](
    function: Callable[[Request], Result], options: PredictSpectraOptions, requests: Iterable[Request]
) -> Iterator[Result]:
    total = partial(likely_rows, options.structures)
    return map_chunks(function, requests, options, label="Spectra", total=total, size=lambda chunk: len(chunk.names))


def _settings(options: PredictSpectraOptions, builder: Builder, retention: Retention | None) -> str:
    """All that the library depends on besides its rows."""
    folders = [Path(folder) for folder in (options.spectrum_model, options.retention_model) if folder]
    weights = [(path, path.stat().st_mtime_ns) for folder in folders for path in sorted(folder.rglob("*"))]
    timing = retention and (retention.predictor, retention.calibrator, retention.method, retention.anchor_rows)
    return repr((elute.__version__, replace(builder, timer=None), weights, timing))


def _packed(builder: Builder, writer: Choice[LibraryWriter], request: Request) -> bytes:
    """A line of JSON with the status table's columns, and then the records as the library holds them."""
    records, added = builder.build(request)
    return f"{json.dumps(added)}\n{writer.load().records(records)}".encode(errors="replace")


def _library_rows(out: Path, writer: LibraryWriter, packed: Iterable[bytes], tables: Iterable[Table]) -> Iterator[Rows]:
    with atomic_bytes(out) as file:
        file.write(writer.opening(" ".join(out.name.partition(".")[0].split())).encode(errors="replace"))
        for chunk, table in zip(packed, tables, strict=True):
            added, _, text = chunk.partition(b"\n")
            file.write(text)
            yield Rows(table, json.loads(added))


def _as_spectra(records: LibraryRecords) -> Iterator[Spectrum]:
    formulas = formula_texts(records.formulas)
    for heading, (start, end) in zip(records.headings, pairwise(records.start.tolist()), strict=True):
        yield Spectrum(
            id=heading.name,
            mz=records.mz[start:end],
            intensity=records.intensity[start:end],
            precursor_mz=heading.precursor_mz,
            polarity=heading.adduct.polarity,
            rt_min=heading.rt_min,
            adduct=heading.adduct.name,
            collision=heading.collision,
            structure=heading.smiles,
            fields={
                "row": str(heading.row),
                "formula": heading.formula,
                "peak_formulas": " ".join(formulas[start:end]),
            },
        )
