"""Retention order from the graph network."""

from collections.abc import Sequence

import numpy as np

from elute.arrays import Array
from elute.chem.structures import Structures
from elute.errors import InputError
from elute.models.atoms import atom_inputs, batches_by_size
from elute.models.bundle import Bundle
from elute.models.retention.conditions import COLUMN_CODE, TRAITS, column_parameters, method_features
from elute.models.runtime import Network
from elute.records.methods import Method
from elute.records.retention import KnownColumn, RetentionOrder

_ATOMS_AT_ONCE = 768


class GraphRetention:
    def __init__(self, bundle: Bundle, device: str = "cpu") -> None:
        self._network = Network(bundle.network, device)
        self._modes: list[str] = bundle.description["modes"]
        self._columns = [KnownColumn(*column) for column in bundle.description["columns"]]
        self._codes = {column.name: code for column, code in zip(self._columns, bundle.arrays["codes"], strict=True)}

    def known_columns(self) -> Sequence[KnownColumn]:
        return self._columns

    def predict(self, structures: Structures, method: Method) -> RetentionOrder:
        conditions, outputs = self.method_inputs(method), np.empty((len(structures), 2 + TRAITS))
        for rows, size in batches_by_size(structures, _ATOMS_AT_ONCE):
            outputs[rows] = self._network(atom_inputs(structures, rows, size) | conditions)
        return RetentionOrder(outputs[:, 0], outputs[:, 1], outputs[:, 2:], is_solvent_strength=True)

    def method_inputs(self, method: Method) -> dict[str, Array]:
        """The user's own values for a column take the place of the network's code for its name."""
        if method.mode not in self._modes:
            raise InputError(f"this retention model was trained on no {method.mode} method, so it cannot predict one")
        parameters, unknown = column_parameters(method.column), np.zeros(COLUMN_CODE, np.float32)
        code = unknown if parameters.any() else self._codes.get(method.column.name, unknown)
        return {"method": method_features(method), "column_code": code, "column_parameters": parameters}
