"""The content of the report on batch effects."""

from itertools import chain

import numpy as np

from elute.adapters.report.content import Content, Json, cells, packed, records
from elute.batches.corrections import Readout, significant
from elute.batches.results import BatchEffects
from elute.records.batches import Labels, Source, row_name

MOST_DRAWN_VALUES = 2_000_000  # rows times read-outs


def batches_content(result: BatchEffects) -> Content:
    """Block 0 says where each row lay. A block follows for each read-out, the most affected first."""
    experiment = result.experiment
    readouts = sorted(filter(None, result.readouts), key=_removed_share, reverse=True)
    drawn = readouts[: max(1, MOST_DRAWN_VALUES // experiment.learnt)]
    overview = {
        "rows": experiment.learnt,
        "classes": experiment.readouts.classes,
        "is_log": result.is_log,
        "confounded": [(one.artefact, one.cause) for one in result.confounded],
        "drawn": len(drawn),
        "readouts": records(
            {
                "name": [one.name for one in readouts],
                "removed_share": [round(_removed_share(one), 4) for one in readouts],
                "removed": [[source.name for source in _removed(one)] for one in readouts],
                "kappa": [one.kappa for one in readouts],
            }
        ),
    }
    blocks = chain([_design(result)], (_readout(one, experiment.learnt) for one in drawn))
    return Content(overview, map(packed, blocks))


def _removed(readout: Readout) -> list[Source]:
    return [one for one in readout.fit.sources if one.is_artefact and one.effect is not None]


def _removed_share(readout: Readout) -> float:
    return sum((one.share for one in _removed(readout)), 0.0)


def _design(result: BatchEffects) -> Json:
    experiment, layout = result.experiment, result.fit.layout
    learnt = slice(experiment.learnt)

    def labels(given: Labels) -> Json:
        return {"names": given.names, "codes": given.codes[learnt].tolist()}

    design: Json = {}
    if experiment.batches is not None:
        design["batches"] = labels(experiment.batches)
    if experiment.order is not None:
        design["order"] = cells(experiment.order[learnt])
    if layout and layout.plates.names:
        design["plates"] = labels(layout.plates)
    if layout and layout.placed.any():
        design["wells"] = {
            "row": layout.row[learnt].tolist(),
            "column": layout.column[learnt].tolist(),
            "row_names": list(map(row_name, range(layout.shape[0]))),
            "columns": layout.shape[1],
        }
    return design


def _readout(readout: Readout, learnt: int) -> Json:
    values = {"before": readout.before, "after": readout.after, "artefact": readout.fit.artefact}
    decimals = 3 - int(np.log10(np.nanstd(readout.before[:learnt]) or 1))
    return {
        **{name: cells(column[:learnt].round(decimals)) for name, column in values.items()},
        "sources": [
            {"name": one.name, "share": one.share, "is_artefact": one.is_artefact, "is_found": one.effect is not None}
            for one in readout.fit.sources
        ],
        "offsets": [
            {
                "source": one.source,
                "levels": one.levels,
                "offset": cells(significant(one.offset, 4)),
                "error": cells(significant(one.error, 3)),
            }
            for one in readout.fit.offsets
        ],
    }
