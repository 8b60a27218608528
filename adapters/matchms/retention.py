"""Retention times for spectra, from a calibration that is made once for each set of options."""

import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from elute import notes
from elute.adapters.matchms.metadata import measured_minutes, structures
from elute.arrays import Floats
from elute.batches.calibration import injections_for
from elute.commands.predict_rt import CHUNK_ROWS, retention_columns
from elute.errors import InputError
from elute.io.numbers import check_times
from elute.io.tables import Table
from elute.options.groups import RetentionOptions
from elute.options.schema import describe
from elute.parallel import map_chunks
from elute.records.retention import Injection, RetentionTimes
from elute.retention.timing import Timer, chosen_retention, run_min

OPTIONS = describe(RetentionOptions)
_FILES = [one.name for one in OPTIONS if one.formats]
_MOST_REMEMBERED = 100_000
_ENOUGH_TO_CHECK = 5


@dataclass(frozen=True, eq=False)
class Prediction:
    roi: Floats
    times: RetentionTimes  # its remarks are statuses

    def take(self, rows: Any) -> RetentionTimes:
        return RetentionTimes(self.times.median_min[rows], self.times.low_min[rows], self.times.high_min[rows], [])


@dataclass(frozen=True, eq=False)
class Predictor:
    options: RetentionOptions
    timer: Timer
    # A processor hands over one spectrum at a time, and a library repeats its structures.
    remembered: dict[tuple[str, Injection | None], tuple[Any, ...]] = field(default_factory=dict)
    said: set[str] = field(default_factory=set)

    def predict(self, table: Table) -> Prediction:
        injections: Sequence[Injection | None] = injections_for(self.timer.calibration, table) or [None] * len(table)
        cases = list(zip(structures(table), injections, strict=True))
        if len(self.remembered) > _MOST_REMEMBERED:
            self.remembered.clear()
        self._remember([case for case in dict.fromkeys(cases) if case not in self.remembered])
        rows = [self.remembered[case] for case in cases]
        roi, median_min, low_min, high_min = np.array([row[:4] for row in rows]).reshape(-1, 4).T
        return Prediction(roi, RetentionTimes(median_min, low_min, high_min, [row[4] for row in rows]))

    def _remember(self, cases: list[tuple[str, Injection | None]]) -> None:
        parts = [cases[start : start + CHUNK_ROWS] for start in range(0, len(cases), CHUNK_ROWS)]
        chunks = [([text for text, _ in part], [one for _, one in part if one] or None) for part in parts]
        predict = partial(retention_columns, self.timer)
        if len(cases) > 1:
            predicted = map_chunks(predict, chunks, self.options, label="Retention times", size=lambda own: len(own[0]))
        else:
            predicted = map(predict, chunks)
        for part, columns in zip(parts, predicted, strict=True):
            values = (columns[header] for header in ("roi", "rt_pred", "rt_low", "rt_high", "status"))
            self.remembered.update(zip(part, zip(*values, strict=True), strict=True))

    def measured_min(self, table: Table) -> Floats:
        """NaN where there is no time, or one that this method cannot have given. A whole batch of those is refused."""
        rt_min, span_min = measured_minutes(table, self.options.spectra_rt_unit), run_min(self.timer.method)
        if (rt_min > 0).sum() >= _ENOUGH_TO_CHECK:
            check_times(rt_min, span_min, "the spectra", "spectra_rt_unit")
        is_outside = (rt_min > 1.5 * span_min) | (rt_min < span_min / 50)
        if is_outside.any():
            self.say_once(f"times far outside the {span_min:g} min gradient are not judged; check spectra_rt_unit")
        return np.where(is_outside, np.nan, rt_min)

    def say_once(self, note: str) -> None:
        if note not in self.said:
            self.said.add(note)
            notes.say(note)


def predictor_for(options: Mapping[str, Any]) -> Predictor:
    """The same one as long as the options, and the files that they name, stay the same."""
    paths = [Path(options[name]) for name in _FILES if isinstance(options.get(name), str | PathLike)]
    try:
        stamps = tuple((status.st_ino, status.st_mtime_ns, status.st_size) for status in map(Path.stat, paths))
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None
    # Pickled, because a method or a table in memory cannot be a key.
    return _predictor(pickle.dumps(sorted((name, options[name]) for name in options)), stamps)


@lru_cache(maxsize=8)
def _predictor(pickled_options: bytes, _stamps: object) -> Predictor:
    options = RetentionOptions(**dict(pickle.loads(pickled_options)))
    for one in OPTIONS:
        one.check(getattr(options, one.name))
    with notes.listening():
        retention = chosen_retention(options)
        if retention is None:
            raise InputError("predicting retention needs `method` or `calibration`")
        return Predictor(options, retention.timer())


def agreement(times: RetentionTimes, rt_min: Floats) -> Floats:
    """How likely each time is, relative to the predicted one: 1 there, and NaN if either is missing."""
    at_peak_min = times.median_min + 1e-9 * np.sign(rt_min - times.median_min)  # on the same side of it
    ratio: Floats = np.exp(times.log_density(rt_min) - times.log_density(at_peak_min))
    return ratio
