"""What a batch model is given, and what it finds."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from elute.arrays import Flags, Floats, Ints
from elute.chem.structures import Structures


@dataclass(frozen=True, eq=False)
class Labels:
    """Each row's batch, plate or group."""

    codes: Ints  # places in `names`; -1 where the row has none
    names: list[str]  # in natural order: B2 before B10

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        names = sorted(set(texts) - {""}, key=_natural)
        code = {name: at for at, name in enumerate(names)}
        return cls(np.array([code.get(text, -1) for text in texts], int), names)


def _natural(text: str) -> list[str]:
    return [*(part.zfill(40) if part.isdecimal() else part for part in re.split(r"(\d+)", text)), text]


@dataclass(frozen=True, eq=False)
class Layout:
    """Where each row lay. Rows and columns count from 0, and are -1 where they are not known."""

    plates: Labels
    row: Ints
    column: Ints
    name: str = ""  # how the positions were inferred, if they were

    @property
    def shape(self) -> tuple[int, int]:
        return int(self.row.max()) + 1, int(self.column.max()) + 1

    @property
    def placed(self) -> Flags:
        return self.row >= 0


def row_name(row: int) -> str:
    """A to Z, then AA."""
    return (row_name(row // 26 - 1) if row >= 26 else "") + chr(ord("A") + row % 26)


def well_name(row: int, column: int) -> str:
    return f"{row_name(row)}{column + 1:02}" if row >= 0 else ""


@dataclass(frozen=True, eq=False)
class Readouts:
    """Measured values, as bounds: equal if exact, one infinite if censored, NaN in a gap."""

    names: list[str]
    low: Floats  # [row, read-out]
    high: Floats
    classes: list[str] = field(default_factory=list)  # of ordinal values, lowest first; the bounds are places in it


@dataclass(frozen=True, eq=False)
class Experiment:
    """Rows to learn from, then rows only to predict, whose read-outs are all gaps."""

    readouts: Readouts
    learnt: int  # how many rows are of the first kind
    # Where artefacts come from.
    batches: Labels | None = None
    order: Floats | None = None  # of injection; NaN where it is not known
    layouts: Sequence[Layout] = ()  # if several, the model picks one
    gain: Floats | None = None  # a batch's offset may vary in step with this, as a shift does with retention time
    # What is real, and must stay in the values.
    groups: Mapping[str, Labels] = field(default_factory=dict)
    descriptors: Mapping[str, Floats] = field(default_factory=dict)  # NaN where not known
    structures: Structures | None = None
    by_class: bool = False  # compounds learn from those of their own structure class only
    spread: Floats | None = None  # of each continuous value's noise, relative to the others'; about 1
    # The log likelihood that an artefact must add. Chance alone gives one source 4 a few times in a thousand.
    enough_evidence: float = 4.0

    def __len__(self) -> int:
        return len(self.readouts.low)


@dataclass(frozen=True, eq=False)
class Source:
    """One cause of variance in one read-out."""

    name: str
    is_artefact: bool
    share: float  # of the variance; those of a read-out, with "noise", add up to 1
    evidence: float  # of an artefact: the log likelihood that it adds; else NaN
    # What it adds to each row, about a mean of 0. None for noise, and for an artefact that was not found.
    effect: Floats | None = None


@dataclass(frozen=True, eq=False)
class Offsets:
    """An artefact's offset at each of its levels, from the mean of the table."""

    source: str
    levels: list[str]
    offset: Floats
    error: Floats  # a standard deviation


@dataclass(frozen=True, eq=False)
class ReadoutFit:
    """For ordinal values, everything is on a latent scale whose noise has a standard deviation of 1."""

    mean: Floats  # each row's value as the other rows predict it, artefacts included
    sd: Floats  # of that Gaussian prediction, noise included
    sources: list[Source]
    offsets: list[Offsets]
    thresholds: Floats | None = None  # between the classes, on the latent scale

    @property
    def artefact(self) -> Floats:
        """What to take from each row's value."""
        effects = [one.effect for one in self.sources if one.is_artefact and one.effect is not None]
        return sum(effects, np.zeros_like(self.mean))


@dataclass(frozen=True, eq=False)
class BatchFit:
    readouts: list[ReadoutFit | None]  # None for one with too few values, or all the same
    layout: Layout | None  # the chosen one


@dataclass(frozen=True)
class Confounding:
    """An artefact that the design of the experiment cannot tell from a real cause."""

    artefact: str
    cause: str
