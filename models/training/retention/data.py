"""Reads retention data: a folder in RepoRT's layout, and plain tables of times or of logD."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Self

import numpy as np

from elute.arrays import Flags, Floats, Ints
from elute.chem.structures import Structures
from elute.errors import InputError
from elute.io.methods import read_method
from elute.io.tables import Table, read_table
from elute.models.retention.conditions import column_parameters, method_features, ph_features
from elute.models.training.retention.screening import disagreeing
from elute.notes import say
from elute.records.methods import Column, Method

_FEWEST_COMPOUNDS = 8
_HSM = ("H", "S*", "A", "B", "C (pH 2.8)", "C (pH 7.0)")
_TANAKA = ("kPB", *(f"\N{GREEK SMALL LETTER ALPHA}{ratio}" for ratio in ("CH2", "T/O", "C/P", "B/P", "B/P.1")))
_PH_OF_LOGD, _USUAL_PH = 7.4, 2.7


@dataclass(frozen=True, eq=False)
class System:
    """Values measured under one set of conditions."""

    name: str
    laboratory: str
    method: Method | None  # none for an auxiliary table
    features: Floats
    rows: Ints  # of `RetentionData.structures`
    values: Floats  # minutes, or logD

    def where(self, kept: Flags) -> Self:
        return replace(self, rows=self.rows[kept], values=self.values[kept])


@dataclass(frozen=True, eq=False)
class RetentionData:
    structures: Structures  # distinct
    systems: list[System]
    columns: dict[str, Floats]  # the parameters of every column that is used or tabulated

    @classmethod
    def read(cls, folder: Path, auxiliary: Sequence[Path] = ()) -> Self:
        found = [*_data_sets(folder), *map(_auxiliary, auxiliary)]
        structures, places = Structures.parse(text for _, texts in found for text in texts).distinct()
        ends = np.cumsum([len(texts) for _, texts in found], dtype=int)
        systems = [replace(system, rows=rows) for (system, _), rows in zip(found, np.split(places, ends), strict=False)]
        systems = [system.where((system.rows >= 0) & np.isfinite(system.values)) for system in systems]
        if skipped := len(places) - sum(len(system.rows) for system in systems):
            say(f"{skipped:,} of {len(places):,} rows are left out: they lack a usable structure or a value")
        data = cls(structures, systems, _columns(folder, systems)).with_systems(systems).screened()
        if not any(system.method for system in data.systems):
            raise InputError(
                f"{folder} holds no data set of {_FEWEST_COMPOUNDS} or more compounds: each is a folder NAME with "
                "NAME_metadata.yaml, NAME_gradient.tsv and NAME_rtdata.tsv"
            )
        return data

    def screened(self) -> Self:
        tested = [one for one in self.systems if one.method and one.method.mode == "RP"]
        verdicts = disagreeing(*([getattr(one, name) for one in tested] for name in ("laboratory", "rows", "values")))
        if dropped := list(compress(tested, verdicts)):
            say(f"left out, as other laboratories find another order: {', '.join(one.name for one in dropped)}")
        return self.with_systems([one for one in self.systems if one not in dropped])

    def with_systems(self, systems: Sequence[System]) -> Self:
        return replace(self, systems=[one for one in systems if len(np.unique(one.values)) >= _FEWEST_COMPOUNDS])


def _data_sets(folder: Path) -> Iterator[tuple[System, list[str]]]:
    processed = folder / "processed_data"
    for path in sorted((processed if processed.is_dir() else folder).rglob("*_metadata.yaml")):
        name = path.name.removesuffix("_metadata.yaml")
        gradient, info = path.with_name(f"{name}_gradient.tsv"), path.with_name(f"{name}_info.tsv")
        method = read_method(path, gradient if gradient.exists() else None)
        tables = sorted(path.parent.glob(f"{name}_rtdata_*_success.tsv")) or path.parent.glob(f"{name}_rtdata.*")
        measured: dict[str, tuple[str, float]] = {}  # RepoRT lists a compound with and without its stereochemistry
        for table in map(read_table, tables):
            rows = list(zip(table.structures(), table.minutes(unit="min").values.tolist(), strict=True))
            ids = table.texts("id") if table.header("id") else map(str, rows)
            measured.update((key, row) for key, row in zip(ids, rows, strict=True) if row[1] > 0)
        about = read_table(info) if info.exists() else None
        laboratory = about and (about.texts("authors")[0] or about.texts("source")[0] or about.texts("name")[0][:4])
        values = np.array([value for _, value in measured.values()])
        system = System(name, laboratory or name, method, method_features(method), np.arange(0), values)
        yield system, [text for text, _ in measured.values()]


def _auxiliary(path: Path) -> tuple[System, list[str]]:
    table = read_table(path)
    header = next((header for header in table.headers if header.lower() in ("logd", "exp")), None)
    values = table.numbers(header).values if header else table.minutes().values
    features = ph_features(_PH_OF_LOGD if header else _USUAL_PH, "RP")
    return System(path.name, path.name, None, features, np.arange(0), values), table.structures()


def _columns(folder: Path, systems: Sequence[System]) -> dict[str, Floats]:
    hsm, tanaka = _tabulated(folder, "hsm", _HSM), _tabulated(folder, "tanaka", _TANAKA)
    used = {system.method.column.name: system.method.column for system in systems if system.method}
    columns = {}
    for name in sorted((hsm.keys() | tanaka.keys() | used.keys()) - {""}):
        column = used.get(name) or Column(name, 0, 0, 0, 0)
        described = replace(column, hsm=column.hsm or hsm.get(name), tanaka=column.tanaka or tanaka.get(name))
        columns[name] = column_parameters(described)
    return columns


def _tabulated(folder: Path, kind: str, headers: Sequence[str]) -> dict[str, tuple[float, ...]]:
    path = folder / "resources" / f"{kind}_database" / f"{kind}_database.tsv"
    if not path.exists():
        return {}
    table: Table = read_table(path)
    values = np.column_stack([table.numbers(header).values for header in headers])
    return dict(zip(table.texts("name_normalized"), map(tuple, values.tolist()), strict=True))
