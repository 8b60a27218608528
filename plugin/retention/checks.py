"""Catches anchors that were measured on another method."""

import numpy as np

from elute.errors import InputError
from elute.interfaces import Calibration
from elute.notes import say
from elute.records.methods import Method
from elute.records.retention import Anchors, RetentionOrder, RetentionTimes

DISTRUSTED_BELOW = 0.5
_FEWEST_TO_JUDGE = 8
_DOUBT = "they may be from another method, or in another unit"


def check_anchors(
    anchors: Anchors,
    order: RetentionOrder,
    calibration: Calibration,
    method: Method,
    without_anchors: RetentionTimes | None,
) -> None:
    """Refuse anchors that elute in the opposite order, and say so if they fit badly in another way."""
    count = len(anchors.rt_min)
    if distrusted := int((calibration.trust < DISTRUSTED_BELOW).sum()):
        say(f"{distrusted} of {count} anchors are distrusted, and hardly count; `calibrate` and reports name them")
    if method.gradient:
        end_min = method.gradient[-1].time_min
        if (late := int((anchors.rt_min > 1.1 * end_min + 2 * method.dead_time_min).sum())) > count / 5:
            say(f"{late} of {count} anchors elute after the gradient's end at {end_min:g} min: {_DOUBT}")
    if count < _FEWEST_TO_JUDGE:
        return
    agreement = _rank_correlation(order, anchors)
    if agreement * np.sqrt(count - 1) < -2.5:
        raise InputError(
            f"the anchors elute in the opposite order to that expected in {method.mode} (rank correlation "
            f"{agreement:.2f}): they seem to be from another method"
        )
    if agreement < 0.15:
        say(f"the anchors hardly follow the expected order (rank correlation {agreement:.2f}): {_DOUBT}")
    elif without_anchors is not None:
        early = int((anchors.rt_min < without_anchors.low_min).sum())
        late = int((anchors.rt_min > without_anchors.high_min).sum())
        if max(early, late) > 0.6 * count:
            side = "earlier" if early > late else "later"
            say(f"{max(early, late)} of {count} anchors elute much {side} than the gradient suggests: {_DOUBT}")


def _rank_correlation(order: RetentionOrder, anchors: Anchors) -> float:
    """Spearman's, with ties sharing a rank; 0 if either side does not vary."""
    ranks = []
    for values in (order.roi, anchors.rt_min):
        ascending = np.sort(values)
        ranks.append(ascending.searchsorted(values, "left") + ascending.searchsorted(values, "right"))
    return float(np.corrcoef(ranks)[0, 1]) if np.ptp(ranks, axis=1).all() else 0.0
