"""From the user's tables to an `Experiment`."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from elute.arrays import Flags, Floats, Ints
from elute.batches import positions, readouts, scales
from elute.batches.columns import Columns
from elute.batches.descriptors import computed
from elute.batches.injections import filled_down, label_texts, numbered_times
from elute.chem.structures import Structures
from elute.errors import InputError
from elute.io.numbers import parse_numbers
from elute.io.roles import squeezed
from elute.io.sources import listed
from elute.io.tables import Table
from elute.notes import say
from elute.options.batch_effects import BatchEffectsOptions
from elute.parallel import map_chunks
from elute.records.batches import Experiment, Labels, Layout, Readouts

MOST_VALUES = 50_000_000  # rows times read-outs
LEAST_REPEATED_WELLS = 0.25  # of the rows, to be more than a few wells that were read again
_CHUNK_ROWS = 1000
_AS_BEFORE = "the main table does"  # completes "no column ... to use as"


@dataclass(frozen=True, eq=False)
class Reading:
    """The rows of the table, then those of `--predict`. In a long table, many share one row of the experiment."""

    experiment: Experiment
    readouts: Readouts  # with the values of the rows to predict, which the experiment hides
    row_of: Ints  # each row's place in the experiment
    readout_of: Ints | None  # likewise its read-out's, in a long table
    remarks: list[list[str]]
    unscaled: Floats | None  # if the fit is to logarithms, [row, read-out]: the values that have none, or else NaN
    other_labels: dict[str, Labels]  # see `Columns`


def read_experiment(tables: list[Table], columns: Columns, options: BatchEffectsOptions) -> Reading:
    return _Reader(tables, columns, options).read()


class _Reader:
    def __init__(self, tables: list[Table], columns: Columns, options: BatchEffectsOptions) -> None:
        self.tables, self.columns, self.options, self.source = tables, columns, options, tables[0].source
        self._by_header = [dict(zip(table.headers[::-1], table.columns[::-1], strict=True)) for table in tables]
        count = sum(map(len, tables))
        self.remarks: list[list[str]] = [[] for _ in range(count)]
        self.row_of = self.first_rows = np.arange(count)
        self.features = None
        if "feature" in columns.by_use:
            self.features = Labels.of(label_texts(self._cells(columns.by_use["feature"])))
            self._merge_rows(self.features)
        self.learnt = int(np.sum(self.first_rows < len(tables[0])))

    def _cells(self, header: str, may_lack: bool = False) -> list[str]:
        """Of all the tables."""
        cells = []
        for table, by_header in zip(self.tables, self._by_header, strict=True):
            if header in by_header:
                own = list(map(str.strip, by_header[header]))
            elif may_lack and squeezed(header) not in map(squeezed, table.headers):
                own = [""] * len(table)
            else:
                own = replace(table, chosen={_AS_BEFORE: header}).texts(_AS_BEFORE)
            if header in map(self.columns.by_use.get, ("batch", "plate")) and (filled := filled_down(own)) != own:
                say(f"{table.source}: each {header!r} was taken to go on through the empty cells below it")
                own = filled
            cells += own
        return cells

    def _merge_rows(self, features: Labels) -> None:
        """The rows of a long table that describe the same injection become one."""
        shared = [header for use, header in self.columns.by_use.items() if use != "feature"]
        shared += self.columns.descriptors
        cells = [*map(self._cells, shared), *(self._cells(header, may_lack=True) for header in self.columns.groups)]
        is_learnt = (self.row_of < len(self.tables[0])).tolist()
        repeats: Counter[object] = Counter()
        place: dict[object, int] = {}
        self.row_of = np.empty_like(self.row_of)
        for row, key in enumerate(zip(is_learnt, *cells, strict=True)):
            repeats[key, features.codes[row]] += 1
            self.row_of[row] = place.setdefault((key, repeats[key, features.codes[row]]), len(place))
        self.first_rows = np.unique(self.row_of, return_index=True)[1]

    def _texts(self, header: str, may_lack: bool = False) -> list[str]:
        """For each row of the experiment."""
        cells = self._cells(header, may_lack)
        return [cells[row] for row in self.first_rows.tolist()]

    def _remark(self, lacking: Flags, remark: str) -> None:
        for row in np.flatnonzero(lacking[self.row_of]).tolist():
            self.remarks[row].append(remark)

    def _require_some(self, known: Flags, header: str, kind: str) -> None:
        if not known[: self.learnt].any():
            raise InputError(f"{self.source}: column {header!r} holds no {kind}")
        self._remark(~known, f"no usable {header}")

    def _labels(self, header: str) -> Labels:
        labels = Labels.of(label_texts(self._texts(header)))
        self._require_some(labels.codes >= 0, header, "labels; fill it in or remove it")
        return labels

    def _numbers(self, header: str, advice: str) -> Floats:
        values = parse_numbers(numbered_times(self._texts(header)), header, self.source).values
        self._require_some(~np.isnan(values), header, f"numbers; {advice}")
        return values

    def read(self) -> Reading:
        by_use, given = self.columns.by_use, self._readouts()
        batches = self._labels(by_use["batch"]) if "batch" in by_use else None
        order = (
            self._numbers(by_use["order"], "write times as 2024-03-01 14:05, or give --without order")
            if "order" in by_use
            else None
        )
        layouts = self._layouts(batches)
        groups, others = (
            {header: Labels.of(label_texts(self._texts(header, may_lack=True))) for header in headers}
            for headers in (self.columns.groups, self.columns.other_labels)
        )
        if layouts and not layouts[0].name and not {"plate", "batch"} & {*by_use}:
            self._require_one_plate(layouts[0], [*groups.values()], others)
        descriptors = {header: self._numbers(header, "give labels as --group") for header in self.columns.descriptors}
        structures = self._structures() if self.columns.has_structures else None
        if structures and self.columns.computed:
            distinct, places = structures.distinct()
            values = np.vstack([computed(self.columns.computed, distinct), [np.nan] * len(self.columns.computed)])
            descriptors |= dict(zip(self.columns.computed, values[places].T, strict=True))
        if batches is None and order is None and not layouts:
            lack = f"{self.source} has no column of batches, plates, wells or injection order"
            if not (groups or descriptors or structures):
                raise InputError(
                    f"{lack}; name one with --batch, --plate, --well, --order or --position-from, "
                    "or, if each column is an injection, give a sample sheet as --samples"
                )
            say(f"{lack}, so only real differences are modelled")
        given, unscaled = self._scaled(given, layouts[0].plates if layouts else batches)
        hidden = np.where(np.arange(len(given.low)) < self.learnt, 0, np.nan)[:, None]
        shown = replace(given, low=given.low + hidden, high=given.high + hidden)
        experiment = Experiment(
            shown, self.learnt, batches, order, layouts, None, groups, descriptors, structures, self.options.by_class
        )
        readout_of = self.features.codes if self.features else None
        return Reading(experiment, given, self.row_of, readout_of, self.remarks, unscaled, others)

    def _require_one_plate(self, layout: Layout, groups: list[Labels], others: dict[str, Labels]) -> None:
        """Wells that repeat within a group lie on several plates, whose offsets would go unseen."""

        def repeat(labels: list[Labels]) -> bool:
            keys = np.column_stack([layout.row, layout.column, *(one.codes for one in labels)])[: self.learnt]
            keys = keys[layout.placed[: self.learnt]]
            return len(np.unique(keys, axis=0)) <= (1 - LEAST_REPEATED_WELLS) * len(keys)

        if "plate" not in listed(self.options.without) and repeat(groups):
            likely = next((f" (is it {header!r}?)" for header, one in others.items() if not repeat([one, *groups])), "")
            raise InputError(
                f"{self.source} repeats its wells, but has no column of plates; name it with --plate{likely}, "
                "or give --without plate if there is only one"
            )

    def _scaled(self, given: Readouts, batches: Labels | None) -> tuple[Readouts, Floats | None]:
        """The read-outs on the scale of the fit, and `Reading.unscaled`."""
        is_log, unscaled = self.options.log, None
        if not (is_log or self.options.linear or given.classes):
            codes = batches.codes[: self.learnt] if batches else np.zeros(self.learnt, int)
            if is_log := scales.is_multiplicative(given, self.columns.values[0], codes):
                say("the values look like peak areas, so artefacts are taken to multiply them; --linear adds them")
        if is_log:
            unscaled = np.where(np.isfinite(given.high) & (given.high <= 0), given.high, np.nan)
            given = scales.logarithms(given)
            is_negative = unscaled < 0
            own = is_negative[self.row_of, self.features.codes] if self.features else is_negative.any(axis=1)
            for row in np.flatnonzero(own).tolist():
                self.remarks[row].append("a value below 0 has no logarithm, and is left as it is")
        readouts.place_named_limits(given.low, given.high, self.learnt)
        if np.isnan(given.low[: self.learnt]).all():
            advice = "" if given.classes else "; for named classes, give --ordinal and --classes"
            raise InputError(f"{self.source}: column {self.columns.values[0]!r} holds no usable values{advice}")
        return given, unscaled

    def _readouts(self) -> Readouts:
        options, headers = self.options, self.columns.values
        names = self.features.names if self.features else headers
        if len(self.first_rows) * len(names) > MOST_VALUES:
            raise InputError(
                f"{len(self.first_rows):,} rows with {len(names):,} read-outs are too many (the limit is "
                f"{MOST_VALUES:,} values); take some of the read-outs at a time"
            )
        cells = {header: self._cells(header, may_lack=True) for header in headers}
        classes = []
        if options.ordinal or options.classes:
            learnt = chain.from_iterable(texts[: len(self.tables[0])] for texts in cells.values())
            classes = readouts.class_names(list(learnt), options.classes)
        low, high = np.full((2, len(self.first_rows), len(names)), np.nan)
        for at, (header, texts) in enumerate(cells.items()):
            if classes:
                bounds = readouts.ordinal(texts, header, classes)
            else:
                bounds = readouts.continuous(texts, header, self.source, options)
            own = self.features.codes if self.features else np.full(len(texts), at)
            low[self.row_of[own >= 0], own[own >= 0]] = bounds.low[own >= 0]
            high[self.row_of[own >= 0], own[own >= 0]] = bounds.high[own >= 0]
            if any(bounds.remarks):
                for remarks, remark in zip(self.remarks, bounds.remarks, strict=True):
                    remarks += [remark] * bool(remark)
        return Readouts(names, low, high, classes)

    def _layouts(self, batches: Labels | None) -> list[Layout]:
        by_use, options = self.columns.by_use, self.options
        if options.plate_size:
            if options.fill_order not in ("", *positions.fill_orders(options.plate_size)):
                raise InputError(f"a plate of {options.plate_size} has no quadrants; choose another --fill-order")
            ids = self._texts(by_use["id"])
            layouts = list(positions.layouts_from_ids(ids, options.plate_size, options.first_id, options.fill_order))
            placed = layouts[0].placed if layouts else np.zeros(len(ids), bool)
            self._require_some(placed, by_use["id"], "ids with a number, such as EOS17, from the first id on")
            return layouts
        row = column = np.full(len(self.first_rows), -1)
        if "well" in by_use:
            row, column = positions.wells_from_names(self._texts(by_use["well"]))
            self._require_some(row >= 0, by_use["well"], "names such as A01; give --position-from or --without well")
        elif "row" in by_use:
            row, column = positions.wells_from_places(self._texts(by_use["row"]), self._texts(by_use["column"]))
            self._require_some(row >= 0, f"{by_use['row']} and {by_use['column']}", "places; give --without well")
        if "plate" in by_use:
            return [Layout(_within(self._labels(by_use["plate"]), batches), row, column)]
        return [Layout(batches or Labels(np.zeros_like(row), ["1"]), row, column)] if row.max() >= 0 else []

    def _structures(self) -> Structures:
        texts = list(chain.from_iterable(table.structures() for table in self.tables))
        distinct = list(dict.fromkeys(texts))
        chunks = (distinct[start : start + _CHUNK_ROWS] for start in range(0, len(distinct), _CHUNK_ROWS))
        parsed = list(map_chunks(Structures.parse, chunks, self.options, label="Structures", total=len(distinct)))
        graphs, remarks = [one for part in parsed for one in part.graphs], [r for part in parsed for r in part.remarks]
        place = {text: at for at, text in enumerate(distinct)}
        structures = Structures(distinct, graphs, remarks).take([place[text] for text in texts])
        for own, remark in zip(self.remarks, structures.remarks, strict=True):
            own += [remark] * bool(remark)
        return structures


def _within(plates: Labels, batches: Labels | None) -> Labels:
    """Plate 1 of one batch is not plate 1 of the next."""
    if batches is None:
        return plates
    pairs = zip(batches.codes.tolist(), plates.codes.tolist(), strict=True)
    nested = Labels.of([f"{[*batches.names, '?'][b]}, {plates.names[p]}" if p >= 0 else "" for b, p in pairs])
    return nested if len(nested.names) > len(plates.names) else plates
