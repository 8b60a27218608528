"""The fitted weights of the ranking, and their file."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Self

from elute.errors import InputError
from elute.io.output import atomic_text
from elute.io.text import reading

FORMAT_VERSION = 1
SHIPPED = Path(__file__).with_name("weights.json")


@dataclass(frozen=True)
class Weights:
    """Each part maps the names of its terms to their weights."""

    spectrum: Mapping[str, float]
    ionisation: Mapping[str, float]
    coelution: Mapping[str, float]
    retention: Mapping[str, float]
    library: Mapping[str, float]
    fitted_on: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path | None = None) -> Self:
        with reading(path or SHIPPED):
            text = (path or SHIPPED).read_text(encoding="utf-8")
        shipped = json.loads(SHIPPED.read_text(encoding="utf-8"))
        try:
            stored = json.loads(text)
            if stored.pop("format_version") != FORMAT_VERSION:
                raise ValueError(path)
            parts = (part.name for part in fields(cls) if part.name != "fitted_on")
            weights = {part: {term: float(stored[part][term]) for term in shipped[part]} for part in parts}
        except ValueError, KeyError, TypeError, AttributeError:
            raise InputError(
                f"{path} holds no ranking weights of format {FORMAT_VERSION}; leave out --weights, or fit them again"
            ) from None
        return cls(**weights, fitted_on=stored.get("fitted_on", {}))

    def write(self, path: Path) -> None:
        parts = {part: {term: round(float(x), 4) for term, x in terms.items()} for part, terms in asdict(self).items()}
        with atomic_text(path) as file:
            file.write(json.dumps({"format_version": FORMAT_VERSION, **parts}, indent=2) + "\n")
