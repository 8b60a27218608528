"""Results that are the user's own rows with columns added."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from elute import notes
from elute.io.output import extended_headers, table_writer
from elute.io.sources import is_frame
from elute.io.tables import Table
from elute.options.sources import FilePath, StructuresSource

if TYPE_CHECKING:
    import pandas as pd


class Rows(NamedTuple):
    own: Table
    added: dict[str, Any]  # columns by header; the last is `status`


def written(chunks: Iterable[Rows], out: FilePath | None) -> Iterator[Rows]:
    """Pass the chunks on, writing each to `out`, and say how many rows have a remark."""
    remaining = iter(chunks)
    first = next(remaining)
    headers = extended_headers(first.own.headers, list(first.added))
    rows = remarked = 0
    with nullcontext() if out is None else table_writer(Path(out), headers) as write:
        for chunk in chain([first], remaining):
            if write:
                write([*chunk.own.columns, *chunk.added.values()])
            rows += len(chunk.own)
            remarked += len(chunk.own) - chunk.added["status"].count(notes.OK)
            yield chunk
    if remarked:
        notes.say(f"{remarked:,} of {rows:,} rows have a remark under `status`{f' in {out}' if out else ''}")


def as_frame(source: StructuresSource, chunks: Sequence[Rows]) -> pd.DataFrame:
    """The chunks as one table. A DataFrame that was given keeps its index and its types, and a Series its index."""
    import pandas as pd

    if not is_frame(source):
        own = pd.concat([chunk.own.frame() for chunk in chunks], ignore_index=True)
        source = own.set_axis(source.index) if isinstance(source, pd.Series) else own
    added = {header: _joined([chunk.added[header] for chunk in chunks]) for header in chunks[0].added}
    renamed = extended_headers(chunks[0].own.headers, list(added))
    headers = [own if str(own) == new else new for own, new in zip(source.columns, renamed, strict=False)]
    return pd.concat([source.set_axis(headers, axis=1), pd.DataFrame(added, index=source.index)], axis=1)


def _joined(parts: Sequence[Any]) -> Any:
    return np.concatenate(parts) if isinstance(parts[0], np.ndarray) else list(chain.from_iterable(parts))
