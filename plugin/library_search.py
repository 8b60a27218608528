"""Searches measured spectra against a measured library."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush

import numpy as np

from elute.arrays import Floats, Ints
from elute.kernels import kernel
from elute.records.spectra import Spectrum

TOLERANCE_DA = 0.01


@dataclass(frozen=True, eq=False)
class Matches:
    """Pairs of a query and a library spectrum with the same precursor and polarity."""

    query: Ints  # its place among the queries; ascending
    reference: Ints  # its place in `references`
    cosine: Floats  # of square-root intensities, each peak matched once
    matched_peaks: Ints
    references: list[Spectrum]  # those of the library that have a structure and share a query's precursor


def search_library(queries: Sequence[Spectrum], library: Iterable[Spectrum]) -> Matches:
    """Every pair. The library is read once, and only the spectra that may match are kept in memory."""
    precursors = np.array([query.precursor_mz for query in queries], float)
    by_precursor = np.argsort(precursors)[: np.isfinite(precursors).sum()]
    ascending = precursors[by_precursor]
    pairs: list[tuple[int, int]] = []
    references: list[Spectrum] = []
    for spectrum in library:
        low, high = ascending.searchsorted((spectrum.precursor_mz - TOLERANCE_DA, spectrum.precursor_mz + TOLERANCE_DA))
        fitting = [at for at in by_precursor[low:high].tolist() if queries[at].polarity * spectrum.polarity >= 0]
        if fitting and spectrum.structure:
            pairs += [(at, len(references)) for at in fitting]
            references.append(spectrum)
    query, reference = np.array(sorted(pairs), np.int64).reshape(-1, 2).T.copy()
    cosine, matched_peaks = _cosines(*_packed([*queries, *references]), query, reference + len(queries))
    return Matches(query, reference, cosine, matched_peaks, references)


def _packed(spectra: Sequence[Spectrum]) -> tuple[Ints, Floats, Floats]:
    """Where each spectrum starts, and all their m/z and unit-length weights end to end."""
    sizes = np.array([len(spectrum.mz) for spectrum in spectra], np.int64)
    mz = np.concatenate([np.empty(0), *(spectrum.mz for spectrum in spectra)])
    intensity = np.concatenate([np.empty(0), *(spectrum.intensity for spectrum in spectra)])
    owner = np.repeat(np.arange(len(spectra)), sizes)
    totals = np.bincount(owner, intensity, len(spectra))
    return np.concatenate([[0], np.cumsum(sizes)]), mz, np.sqrt(intensity / np.maximum(totals, 1e-300)[owner])


@kernel
def _cosines(start: Ints, mz: Floats, weight: Floats, first: Ints, second: Ints) -> tuple[Floats, Ints]:
    cosines, counts = np.zeros(len(first)), np.zeros(len(first), np.int64)
    used_in = np.full(len(mz), -1)
    for pair in range(len(first)):
        # A heap of negated products gives the strongest pairs of peaks first. Numba's sort is slow to compile.
        heap = [(0.0, 0, 0)]
        heap.pop()
        low, end = start[second[pair]], start[second[pair] + 1]
        for peak in range(start[first[pair]], start[first[pair] + 1]):
            while low < end and mz[low] < mz[peak] - TOLERANCE_DA:
                low += 1
            other = low
            while other < end and mz[other] <= mz[peak] + TOLERANCE_DA:
                heappush(heap, (-weight[peak] * weight[other], peak, other))
                other += 1
        while heap:
            product, peak, other = heappop(heap)
            if used_in[peak] != pair and used_in[other] != pair:
                used_in[peak] = used_in[other] = pair
                cosines[pair] -= product
                counts[pair] += 1
    return cosines, counts
