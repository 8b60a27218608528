"""`batch-effects`."""

from collections import deque
from itertools import chain
from pathlib import Path

import numpy as np

from elute import registry
from elute.batches.columns import check_options, find_columns
from elute.batches.corrections import Readout, continuous_readout, ordinal_readout
from elute.batches.reading import Reading, read_experiment
from elute.batches.results import BatchEffects
from elute.batches.samples import Turned, few, turned
from elute.batches.verdicts import confounding, overlooked, verdicts
from elute.commands.rows import written
from elute.commands.running import command
from elute.errors import InputError
from elute.io.output import write_frame
from elute.io.sources import as_table
from elute.io.tables import Table
from elute.notes import say
from elute.options.batch_effects import BatchEffectsOptions
from elute.options.sources import TableSource
from elute.records.batches import BatchFit


@command(BatchEffectsOptions)
def batch_effects(options: BatchEffectsOptions) -> BatchEffects:
    check_options(options)
    model = registry.BATCH_MODELS.load(options.batch_model)
    inputs, across = _inputs(options)
    columns = find_columns(inputs[0][1], options, across.readouts if across else ())
    reading = read_experiment([table for _, table in inputs], columns, options)
    fit = model.fit(reading.experiment)
    if not any(fit.readouts):
        raise InputError(f"{inputs[0][1].source} has too few different values to learn from")
    readouts = _readouts(reading, fit)
    confounded = confounding(reading.experiment, fit)
    said = verdicts(fit, confounded) + overlooked(reading.experiment, fit, reading.other_labels)
    result = BatchEffects(inputs, across, reading, fit, readouts, confounded, said)
    _summarise(result, options)
    if options.out is not None:
        deque(written([result.out_rows()], options.out), maxlen=0)
    if options.corrected_out is not None:
        deque(written([result.rows(0)], options.corrected_out), maxlen=0)
    if options.offsets_out is not None:
        write_frame(Path(options.offsets_out), result.offsets)
    if options.sources_out is not None:
        write_frame(Path(options.sources_out), result.sources)
    return result


def _inputs(options: BatchEffectsOptions) -> tuple[list[tuple[TableSource, Table]], Turned | None]:
    """See `BatchEffects`."""
    table = as_table(options.table, options.column if options.samples is None else ())
    if not len(table):
        raise InputError(f"{table.source} has no rows")
    if options.samples is not None:
        across = turned(table, as_table(options.samples, options.column), options)
        return [(across.injections.source, across.injections)], across
    new = [] if options.predict is None else [(options.predict, as_table(options.predict, options.column))]
    return [(options.table, table), *new], None


def _readouts(reading: Reading, fit: BatchFit) -> list[Readout | None]:
    given, learnt, is_log = reading.readouts, reading.experiment.learnt, reading.unscaled is not None
    columns = zip(given.names, fit.readouts, given.low.T, given.high.T, strict=True)
    if given.classes:
        return [
            ordinal_readout(name, one, low, given.classes, learnt) if one else None for name, one, low, _ in columns
        ]
    return [continuous_readout(name, one, low, high, is_log) if one else None for name, one, low, high in columns]


def _summarise(result: BatchEffects, options: BatchEffectsOptions) -> None:
    experiment, fitted = result.experiment, list(filter(None, result.readouts))
    if (layout := result.fit.layout) and layout.name:
        plates = f"{len(layout.plates.names):,} plates of {layout.shape[0]} by {layout.shape[1]}"
        say(f"positions from {options.position_from}: {plates}, {layout.name}")
    if lacking := [name for name, one in zip(experiment.readouts.names, result.readouts, strict=True) if not one]:
        say(f"read-outs with too few different values are left as they are: {few(lacking)}")
    if result.turned and (remarks := list(dict.fromkeys(chain.from_iterable(result.reading.remarks)))):
        say(f"some samples have a remark, which --corrected-out lists: {few(remarks)}")
    for verdict in result.verdicts:
        say(verdict)
    if experiment.readouts.classes:
        say(f"quadratic kappa, each row predicted from the others: {np.mean([one.kappa for one in fitted]):.3f}")
    elif not result.is_log and any(np.nanmin(one.before) >= 0 > np.nanmin(one.after) for one in fitted):
        say("some corrected values are below 0, though none was before; for peak areas and the like, give --log")
