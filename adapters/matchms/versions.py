"""All that differs between matchms 1.0 and 0.33."""

from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from typing import Any

import matchms
import numpy as np
from matchms.filtering.filter_order import FILTER_FUNCTION_NAMES

from elute.arrays import Floats, Ints

IS_VERSION_1 = hasattr(matchms, "SpectraCollection")
COLLECTIONS = (matchms.SpectraCollection,) if IS_VERSION_1 else ()

_Base: Any = (
    import_module("matchms.similarity.base_similarity").BaseSimilarityWithSparse
    if IS_VERSION_1
    else import_module("matchms.similarity.BaseSimilarity").BaseSimilarity
)


def add_names(filters: Iterable[Callable[..., object]], scores: Iterable[type]) -> None:
    """matchms discovers no plugins, so this writes into its own tables."""
    FILTER_FUNCTION_NAMES.update({function.__name__: function for function in filters})
    pipeline = import_module("matchms.pipeline" if IS_VERSION_1 else "matchms.Pipeline")
    known = pipeline._SCORE_FUNCTIONS if IS_VERSION_1 else pipeline._score_functions
    known.update({score.__name__.lower(): score for score in scores})


class BatchedSimilarity(_Base):  # type: ignore[misc]
    """matchms's ways of asking for scores, each answered by one call of `scores`."""

    is_commutative = False

    def scores(self, first: Sequence[Any], second: Sequence[Any], rows: Ints, columns: Ints) -> Floats:
        """Of `first[rows]` with `second[columns]`. The two indices broadcast."""
        raise NotImplementedError

    def pair(self, first: Any, second: Any) -> Floats:
        return np.asarray(self.scores([first], [second], np.zeros(1, int), np.zeros(1, int))[0])

    def _all(self, first: Sequence[Any], second: Sequence[Any]) -> Floats:
        return self.scores(first, second, np.arange(len(first))[:, None], np.arange(len(second))[None, :])


class _SimilarityOfVersion1(BatchedSimilarity):
    def matrix(self, spectra_1: Any, spectra_2: Any = None, score_fields: Any = None, progress_bar: bool = True) -> Any:
        self._resolve_score_fields(score_fields)
        return matchms.Scores({"score": self._all(spectra_1, spectra_1 if spectra_2 is None else spectra_2)})

    def sparse_matrix(
        self,
        spectra_1: Any,
        spectra_2: Any = None,
        idx_row: Any = None,
        idx_col: Any = None,
        score_fields: Any = None,
        score_filter: Callable[[Floats], bool] | None = None,
        progress_bar: bool = True,
    ) -> Any:
        from scipy.sparse import coo_array

        self._resolve_score_fields(score_fields)
        second = spectra_1 if spectra_2 is None else spectra_2
        if idx_row is None and idx_col is None:
            scores = coo_array(self._all(spectra_1, second))
        else:
            places = np.asarray(idx_row, int), np.asarray(idx_col, int)
            scores = coo_array((self.scores(spectra_1, second, *places), places), (len(spectra_1), len(second)))
        if score_filter:
            scores.data *= np.array([bool(score_filter(score)) for score in scores.data])
        scores.eliminate_zeros()
        return matchms.Scores({"score": scores})


class _SimilarityOfVersion0(BatchedSimilarity):
    def matrix(
        self,
        references: Any,
        queries: Any,
        array_type: str = "numpy",
        is_symmetric: bool = False,
        progress_bar: bool = True,
    ) -> Any:
        scores = self._all(references, queries)
        if array_type == "numpy":
            return scores
        stack = import_module("sparsestack").StackedSparseArray(*scores.shape)
        stack.add_sparse_data(*scores.nonzero(), scores[scores != 0], "")
        return stack

    def sparse_array(
        self,
        references: Any,
        queries: Any,
        idx_row: Ints,
        idx_col: Ints,
        is_symmetric: bool = False,
        progress_bar: bool = True,
    ) -> Floats:
        return self.scores(references, queries, idx_row, idx_col)


Similarity: Any = _SimilarityOfVersion1 if IS_VERSION_1 else _SimilarityOfVersion0
