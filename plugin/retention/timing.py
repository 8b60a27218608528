"""Turns the options about method, anchors and models into something that predicts retention times."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from elute.arrays import Floats
from elute.batches.calibration import BatchedCalibration, fit_across_batches
from elute.chem.structures import Structures
from elute.errors import InputError
from elute.hooks import Setup
from elute.interfaces import Calibration, Calibrator, RoiPredictor
from elute.io.methods import read_method
from elute.lc.columns import match_column
from elute.notes import say
from elute.options.groups import RetentionModelOptions, RetentionOptions
from elute.options.sources import MethodSource, TableSource
from elute.parallel import one_thread
from elute.records.methods import Method
from elute.records.retention import Anchors, RetentionOrder, RetentionTimes
from elute.registry import CALIBRATORS, ROI_PREDICTORS, Choice
from elute.retention.anchors import AnchorRow, as_anchors, read_hits, read_standards, search_hits
from elute.retention.checks import check_anchors
from elute.retention.saved import SavedCalibration, read_calibration

DEFAULT_CALIBRATOR = "bayesian"
_NO_METHOD = "no --method is given, so a typical reversed-phase one is assumed; for HILIC, give one"


@dataclass(frozen=True, eq=False)
class Timer:
    """Predicts times on one method. It pickles, and loads its model where it is used."""

    predictor: Choice[RoiPredictor]
    method: Method
    calibration: Calibration | None  # None if there is nothing to calibrate with

    def predict(self, structures: Structures) -> tuple[Floats, RetentionTimes]:
        """The retention order index and the times of every row; NaN where its structure is not usable."""
        distinct, places = structures.distinct()
        values, remarks = np.full((4, len(distinct) + 1), np.nan), [""] * (len(distinct) + 1)
        if len(distinct):
            order = self.predictor.load().predict(distinct, self.method)
            values[0, :-1], remarks[:-1] = order.roi, ["no time without anchors"] * len(distinct)
            if self.calibration:
                times = self.calibration.predict(distinct, order)
                values[1:, :-1], remarks[:-1] = (times.median_min, times.low_min, times.high_min), times.remarks
        roi, median_min, low_min, high_min = values[:, places]
        return roi, RetentionTimes(median_min, low_min, high_min, [remarks[place] for place in places.tolist()])


@dataclass(frozen=True, eq=False)
class Retention:
    """The method, the anchors and the models that the user chose. It pickles."""

    predictor: Choice[RoiPredictor]
    calibrator: Choice[Calibrator]
    method: Method  # its column has the name by which the predictor knows it
    anchors: Anchors  # may be empty
    anchor_rows: list[AnchorRow]  # the same, with their names

    def order(self, structures: Structures) -> RetentionOrder:
        """Of usable structures."""
        if not len(structures):  # even with no anchors, the calibrator must learn what kind of index this is
            return self.order(Structures.parse(["CCO"])).take(np.arange(0))
        return self.predictor.load().predict(structures, self.method)

    def fit(self, anchors: Anchors, order: RetentionOrder) -> Calibration:
        """Calibrate with any anchors. Raises InputError if there are too few."""
        with one_thread():
            return fit_across_batches(self.calibrator.load(), anchors, order, self.method)

    def timer(self) -> Timer:
        """Calibrated with the user's anchors, which are checked. Without any, it may give the order alone."""
        order = self.order(self.anchors.structures)
        self.calibrator.load()
        try:
            calibration = self.fit(self.anchors, order)
        except InputError as error:
            if self.anchor_rows:
                raise
            say(f"no times are predicted: {error}")
            return Timer(self.predictor, self.method, None)
        if isinstance(calibration, BatchedCalibration):
            say(calibration.summary)
        if self.anchor_rows:
            check_anchors(self.anchors, order, calibration, self.method, self._times_without_anchors(order))
        else:
            say("there are no anchors, so times come from the gradient alone; a few standards make them much surer")
        return Timer(self.predictor, self.method, calibration)

    def _times_without_anchors(self, order: RetentionOrder) -> RetentionTimes | None:
        try:
            return self.fit(as_anchors([])[1], order.take(np.arange(0))).predict(self.anchors.structures, order)
        except InputError:
            return None


def roi_predictor(options: RetentionModelOptions) -> Choice[RoiPredictor]:
    weights = None if options.retention_model is None else Path(options.retention_model).resolve()
    return Choice(ROI_PREDICTORS, options.roi_predictor, Setup(weights, options.device))


def chosen_retention(options: RetentionOptions) -> Retention | None:
    """None if neither a method, anchors nor a calibration is given. Says the method's assumptions aloud."""
    if saved := _saved(options):
        method = saved.method
    elif options.method is not None:
        method = as_method(options.method, options.gradient)
    elif options.gradient is None and options.anchors is None and options.hits is None:
        return None
    else:
        method = replace(as_method({"mode": "RP"}, options.gradient), assumptions=(_NO_METHOD,))
    predictor = roi_predictor(options)
    method = with_known_column(method, predictor)
    for assumption in method.assumptions:
        say(assumption)
    if saved:
        rows = saved.anchors
    else:
        rows = [row for find in (read_standards, read_hits, search_hits) for row in find(options, run_min(method))]
    kept, anchors = as_anchors(rows)
    if rows and not kept:
        raise InputError("none of the anchors has both a usable structure and a time")
    calibrator = options.calibrator or (saved.calibrator if saved else DEFAULT_CALIBRATOR)
    return Retention(predictor, Choice(CALIBRATORS, calibrator), method, anchors, kept)


def as_method(source: MethodSource, gradient: TableSource | None = None) -> Method:
    if not isinstance(source, Method):
        return read_method(source, gradient)
    if gradient is not None:
        raise InputError("a Method holds its own gradient; leave out the other")
    return source


def with_known_column(method: Method, predictor: Choice[RoiPredictor]) -> Method:
    """The method with its column under the predictor's name for it, and a note if that is a guess."""
    column = method.column
    known = {one.name: one.data_sets for one in predictor.load().known_columns() if one.mode == method.mode}
    if not known or column.hsm or column.tanaka:
        return method
    match = match_column(column.name, known)
    assumptions = tuple(dict.fromkeys(filter(None, (*method.assumptions, match.note))))
    return replace(method, column=replace(column, name=match.name or column.name), assumptions=assumptions)


def run_min(method: Method) -> float:
    """When the gradient programme ends; NaN if it is not known."""
    return method.gradient[-1].time_min if method.gradient else float("nan")


def _saved(options: RetentionOptions) -> SavedCalibration | None:
    if options.calibration is None:
        return None
    for name in ("method", "gradient", "anchors", "hits"):
        if getattr(options, name) is not None:
            raise InputError(f"--calibration holds the method and the anchors; leave out --{name}")
    return read_calibration(Path(options.calibration))
