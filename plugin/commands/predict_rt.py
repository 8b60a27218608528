"""`predict-rt`."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import tee
from typing import TYPE_CHECKING, Any

from elute import notes
from elute.batches.calibration import in_own_batches, injections_for
from elute.chem.structures import Structures
from elute.commands.rows import Rows, as_frame, written
from elute.commands.running import streaming_command
from elute.errors import InputError
from elute.io.sources import likely_rows, structure_chunks
from elute.options.predicting import PredictRtOptions
from elute.parallel import map_chunks
from elute.records.retention import Injection
from elute.retention.timing import Timer, chosen_retention

if TYPE_CHECKING:
    import pandas as pd

CHUNK_ROWS = 500


def _collect(options: PredictRtOptions, chunks: Iterable[Rows]) -> pd.DataFrame:
    return as_frame(options.structures, list(chunks))


@streaming_command(PredictRtOptions, _collect)
def predict_rt(options: PredictRtOptions) -> Iterator[Rows]:
    tables, kept = tee(structure_chunks(options.structures, options.column, CHUNK_ROWS))
    retention = chosen_retention(options)
    if retention is None:
        raise InputError("predict-rt needs --method or --calibration")
    timer = retention.timer()
    chunks = ((table.structures(), injections_for(timer.calibration, table)) for table in tables)
    predict, total = partial(retention_columns, timer), partial(likely_rows, options.structures)
    added = map_chunks(predict, chunks, options, label="Retention times", total=total, size=lambda chunk: len(chunk[0]))
    return written((Rows(table, columns) for columns, table in zip(added, kept, strict=True)), options.out)


def retention_columns(timer: Timer, chunk: tuple[list[str], list[Injection] | None]) -> dict[str, Any]:
    texts, injections = chunk
    structures = Structures.parse(texts)
    roi, times = timer.predict(structures)
    times = in_own_batches(timer.calibration, times, injections)
    return {
        "roi": roi.round(4),
        "rt_pred": times.median_min.round(3),
        "rt_low": times.low_min.round(3),
        "rt_high": times.high_min.round(3),
        "status": list(map(notes.status, structures.remarks, times.remarks, strict=True)),
    }
