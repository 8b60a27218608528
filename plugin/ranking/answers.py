"""Features whose structures are known, to see how a ranking does on them."""

import numpy as np

from elute.arrays import Flags
from elute.chem.structures import Structures
from elute.errors import InputError
from elute.io.tables import Table
from elute.notes import say
from elute.records.studies import Study


class Answers:
    """A table of `feature_id` and a structure, or else a column that the candidates have too, such as an InChIKey."""

    def __init__(self, table: Table, study: Study) -> None:
        table.require("feature_id")
        self._study, self._feature_ids = study, table.texts("feature_id")
        self._column: int | None = None
        self._values: list[bytes] | list[str]
        headers = [str(header) for header in study.candidates.table.columns]
        shared = [header for header in table.headers if header in headers and header != table.header("feature_id")]
        if table.header("smiles") or table.header("inchi"):
            self._values = Structures.parse(table.structures()).keys
        elif shared:
            self._column, self._values = headers.index(shared[0]), table.texts(shared[0])
            say(f"{table.source} has no structures, so its answers are recognised by the column {shared[0]!r}")
        else:
            raise InputError(f"{table.source} needs a smiles or inchi column, or one that the candidates have too")
        self.known = {feature for feature, value in zip(self._feature_ids, self._values, strict=True) if value}
        if strangers := set(self._feature_ids) - (self.known & {feature.id for feature in study.features}):
            say(f"{table.source}: {len(strangers)} answers are unreadable or of no feature, as is {min(strangers)!r}")

    def among(self, structures: Structures) -> Flags:
        """Which of the study's candidates are right."""
        candidates = self._study.candidates
        right = {pair for pair in zip(self._feature_ids, self._values, strict=True) if pair[1]}
        values = (
            structures.keys
            if self._column is None
            else [str(x).strip() for x in candidates.table.iloc[:, self._column]]
        )
        is_right = np.zeros(len(structures), bool)
        for feature in self._study.features:
            is_right[feature.rows] = [(feature.id, values[row]) in right for row in feature.rows.tolist()]
        return is_right
