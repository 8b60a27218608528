"""The additive terms of the model. Each has independent Gaussian weights that share one variance."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from elute.arrays import Floats, Ints
from elute.errors import InputError

MOST_CELLS = 600_000_000  # rows times weights, at four bytes each
MOST_WEIGHTS = 5_000


@dataclass(frozen=True, eq=False)
class Term:
    """Either a weight for each level of a label, or a weight for each feature."""

    source: str  # several terms may make up one source
    codes: Ints | None = None  # [row]; -1 for no level
    features: Floats | None = None  # [row, feature]

    @cached_property
    def width(self) -> int:
        return self.matrix.shape[1]  # type: ignore[no-any-return]

    @cached_property
    def matrix(self) -> sparse.csr_array:
        if self.codes is None:
            return self.features
        rows = np.flatnonzero(self.codes >= 0)
        shape = (len(self.codes), self.codes.max() + 1)
        return sparse.csr_array((np.ones(len(rows)), (rows, self.codes[rows])), shape)

    def variance(self, learnt: int) -> float:
        """Its expected variance over the first rows, if its weights have a variance of 1."""
        part = self.matrix[:learnt]
        mean = part.mean(axis=0)
        return float((part * part).sum() / learnt - mean @ mean)


@dataclass(frozen=True, eq=False)
class Block:
    """Some rows, and the features of weights that only they depend on."""

    rows: Ints  # ascending
    features: Floats  # [row of the block, weight]
    term_of: Ints  # [weight]
    # The label with most levels is eliminated in closed form, so it costs nothing however many it has.
    levels: sparse.csr_array | None = None  # [row of the block, level]; its term is the part's last
    codes: Ints = field(default_factory=lambda: np.zeros(0, int))  # the same, as each row's level or -1


@dataclass(frozen=True, eq=False)
class Part:
    """Terms that are solved together and exactly, in blocks that share no row and no weight."""

    sources: list[str]  # [term]
    sizes: Floats  # [term]: see `Term.variance`
    blocks: list[Block]


MEAN = "mean"


def joint_part(terms: list[Term], rows: int, learnt: int) -> Part:
    """One block of all rows: the mean, and those of the terms that vary."""
    sizes = {term: term.variance(learnt) for term in terms}
    terms = [term for term in terms if sizes[term] > 1e-6]
    widest = max((term for term in terms if term.codes is not None), key=lambda term: term.width, default=None)
    dense = [Term(MEAN, features=np.ones((rows, 1))), *(term for term in terms if term is not widest)]
    widths = [term.width for term in dense]
    if sum(widths) > MOST_WEIGHTS or rows * sum(widths) > MOST_CELLS:
        largest = max(dense, key=lambda term: term.width).source
        raise InputError(
            f"{rows:,} rows with {sum(widths):,} weights are too many (the limits are {MOST_WEIGHTS:,} weights, and "
            f"{MOST_CELLS:,} for their product); split the table, or do without {largest!r}, which needs most"
        )
    features = np.empty((rows, sum(widths)), np.float32)
    for term, end in zip(dense, np.cumsum(widths), strict=True):
        own = term.matrix if term.codes is None else term.matrix.astype(np.float32).toarray()
        features[:, end - term.width : end] = own
    block = Block(np.arange(rows), features, np.repeat(np.arange(len(dense)), widths))
    if widest and widest.codes is not None:
        block = replace(block, levels=widest.matrix, codes=widest.codes)
    ordered = [*dense, widest] if widest else dense
    return Part([term.source for term in ordered], np.array([sizes.get(term, 1.0) for term in ordered]), [block])


def rows_by_code(codes: Ints) -> list[Ints]:
    """The rows of each code that occurs, other than -1."""
    rows = np.flatnonzero(codes >= 0)
    rows = rows[np.argsort(codes[rows], kind="stable")]
    return np.split(rows, np.flatnonzero(np.diff(codes[rows])) + 1) if len(rows) else []
