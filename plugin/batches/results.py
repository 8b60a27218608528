"""The result of `batch-effects`: numbers for pictures, and tables for people."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from elute import notes
from elute.arrays import Array, Flags
from elute.batches.corrections import Readout, class_cells, significant, value_cells
from elute.batches.reading import Reading
from elute.batches.samples import Turned
from elute.commands.rows import Rows, as_frame
from elute.io.tables import Table
from elute.records.batches import BatchFit, Confounding, Experiment, well_name

if TYPE_CHECKING:
    import pandas as pd

    from elute.options.sources import TableSource

_UNFITTED = "not corrected: too few different values of its feature"


@dataclass(frozen=True, eq=False)
class BatchEffects:
    inputs: list[tuple[TableSource, Table]]  # the table, then that of `--predict`
    turned: Turned | None  # with `--samples`: where the first input's values came from
    reading: Reading
    fit: BatchFit
    readouts: list[Readout | None]  # None for one that could not be fitted
    confounded: list[Confounding]
    verdicts: list[str]

    @property
    def is_log(self) -> bool:
        """Whether artefacts and offsets are natural logarithms of factors."""
        return self.reading.unscaled is not None

    @property
    def experiment(self) -> Experiment:
        return self.reading.experiment

    @cached_property
    def table(self) -> pd.DataFrame:
        """What `--out` gets."""
        if not self.turned:
            return as_frame(self.inputs[-1][0], [self.out_rows()])
        frame = as_frame(self.turned.source, [self.out_rows()])
        for at, values in zip(self.turned.places, self._corrected_cells, strict=True):
            frame.isetitem(at, values)
        return frame

    @cached_property
    def corrected(self) -> pd.DataFrame:
        """The rows that were learnt from."""
        return as_frame(self.inputs[0][0], [self.rows(0)])

    @cached_property
    def offsets(self) -> pd.DataFrame:
        """Each offset of the artefacts that were found, with its error."""
        import pandas as pd

        lines = [
            (readout.name, one.source, *line)
            for readout in filter(None, self.readouts)
            for one in readout.fit.offsets
            for line in zip(one.levels, significant(one.offset, 5), significant(one.error, 3), strict=True)
        ]
        return pd.DataFrame(lines, columns=["readout", "source", "level", "offset", "error"])

    @cached_property
    def sources(self) -> pd.DataFrame:
        """Each source's share of the variance."""
        import pandas as pd

        lines = [
            (
                readout.name,
                one.name,
                round(one.share, 5),
                round(one.evidence, 1),
                one.is_artefact and one.effect is not None,
            )
            for readout in filter(None, self.readouts)
            for one in readout.fit.sources
        ]
        return pd.DataFrame(lines, columns=["readout", "source", "share", "evidence", "removed"])

    def out_rows(self) -> Rows:
        if not self.turned:
            return self.rows(len(self.inputs) - 1)
        features, remarks = self.turned.with_values(self._corrected_cells)
        pairs = zip(self.readouts, remarks, strict=True)
        return Rows(features, {"status": [notes.status("" if one else _UNFITTED, remark) for one, remark in pairs]})

    @cached_property
    def _corrected_cells(self) -> Array:
        """[row, read-out]"""
        return np.column_stack([self._column(at, "corrected") for at in range(len(self.readouts))])

    def rows(self, which: int) -> Rows:
        """Input 0 or 1, with the columns that are added to it."""
        own, reading = self.inputs[which][1], self.reading
        rows = np.arange(len(own)) + (len(self.inputs[0][1]) if which else 0)
        places, remarks = reading.row_of[rows], [reading.remarks[row] for row in rows.tolist()]
        for remark, is_new in self._new_labels().items():
            remarks = [own + [remark] * new for own, new in zip(remarks, is_new[places].tolist(), strict=True)]
        added: dict[str, Any] = {}
        if (layout := self.fit.layout) and layout.name:
            added["plate"] = np.array([*layout.plates.names, ""], object)[layout.plates.codes[places]]
            added["well"] = list(
                map(well_name, layout.row[places].tolist(), layout.column[places].tolist(), strict=True)
            )
        if reading.readout_of is None and len(self.readouts) > 1:
            added |= self._wide_columns(places)
        else:
            chosen = np.zeros_like(rows) if reading.readout_of is None else reading.readout_of[rows]
            added |= self._long_columns(places, chosen)
            is_fitted = np.array([*map(bool, self.readouts), False])[chosen].tolist()
            remarks = [own if fitted else [*own, _UNFITTED] for own, fitted in zip(remarks, is_fitted, strict=True)]
        return Rows(own, added | {"status": [notes.status(*own[:5]) for own in remarks]})

    def _new_labels(self) -> dict[str, Flags]:
        """The rows whose batch or plate the table lacks, under what to say of them."""
        labels = {"batch": self.experiment.batches, "plate": self.fit.layout and self.fit.layout.plates}
        return {
            f"its {name} is not in the table": (one.codes >= 0)
            & ~np.isin(one.codes, one.codes[: self.experiment.learnt])
            for name, one in labels.items()
            if one
        }

    def _wide_columns(self, places: Array) -> dict[str, Array]:
        """All the corrected columns come first, since they are the table that most people want."""
        kinds = [kind for kind in next(filter(None, self.readouts)).columns if kind != "artefact"]
        return {
            f"{name}_{kind}": self._column(at, kind)[places]
            for kind in kinds
            for at, name in enumerate(self.reading.readouts.names)
        }

    def _long_columns(self, places: Array, chosen: Array) -> dict[str, Array]:
        columns = {}
        for kind in next(filter(None, self.readouts)).columns:
            cells = np.stack([self._column(at, kind) for at in range(len(self.readouts))])[chosen, places]
            columns[kind] = cells if (chosen >= 0).all() else np.where(chosen >= 0, cells, np.nan)
        return columns

    def _column(self, at: int, kind: str) -> Array:
        """A read-out that could not be fitted keeps its values, and has no predictions."""
        readout, given, unscaled = self.readouts[at], self.reading.readouts, self.reading.unscaled
        if kind != "corrected":
            return readout.columns[kind] if readout else np.full(len(given.low), np.nan)
        if readout:
            cells = readout.columns[kind]
        elif given.classes:
            cells = class_cells(given.low[:, at], given.classes)
        else:
            cells = value_cells(given.low[:, at], given.high[:, at], np.zeros(1), self.is_log)
        return cells if unscaled is None else np.where(np.isnan(unscaled[:, at]), cells, unscaled[:, at])
