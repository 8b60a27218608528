"""A trained model as a folder: its description, its network, its arrays and its card."""

import json
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np

from elute.arrays import Array
from elute.errors import InputError
from elute.io.output import atomic_bytes

# The version also fixes the features that a network reads: changing those needs a new one.
FORMAT_VERSION = 1
DESCRIPTION, NETWORK, ARRAYS, CARD = "model.json", "network.onnx", "arrays.npz", "CARD.md"

Kind = Literal["retention", "spectra"]


def shipped(kind: Kind) -> Path:
    return Path(__file__).parent / kind / "weights"


@dataclass(frozen=True, eq=False)
class Bundle:
    kind: Kind
    description: dict[str, Any]
    network: bytes  # ONNX
    arrays: dict[str, Array] = field(default_factory=dict)

    @classmethod
    def read(cls, kind: Kind, folder: Path | None = None) -> Self:
        """Without a folder, the model that ships with elute."""
        folder = folder or shipped(kind)
        try:
            description = json.loads((folder / DESCRIPTION).read_bytes())
            if description["format_version"] > FORMAT_VERSION:
                raise InputError(f"{folder} holds a model from a later release of elute; upgrade to use it")
            if description["kind"] != kind:
                raise InputError(f"{folder} holds a model of {description['kind']}, not of {kind}")
            with np.load(folder / ARRAYS) as arrays:
                return cls(kind, description, (folder / NETWORK).read_bytes(), dict(arrays))
        except InputError:
            raise
        except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
            raise InputError(f"{folder} is not a whole model from `elute train {kind}`: {error}") from None

    def write(self, folder: Path, card: str) -> None:
        """The description comes last, so a folder that has one is whole."""
        description = {"format_version": FORMAT_VERSION, "kind": self.kind} | self.description
        with atomic_bytes(folder / ARRAYS) as file:
            np.savez_compressed(file, allow_pickle=False, **self.arrays)
        described = json.dumps(description, ensure_ascii=False) + "\n"
        for name, content in ((NETWORK, self.network), (CARD, card.encode()), (DESCRIPTION, described.encode())):
            with atomic_bytes(folder / name) as file:
                file.write(content)
