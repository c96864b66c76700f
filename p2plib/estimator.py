"""What the estimators share: scikit-learn's conventions, for tables with text."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_array, column_or_1d
from sklearn.utils.validation import check_is_fitted, validate_data

from p2plib.columns import as_frame, require_same_rows
from p2plib.errors import InputError
from p2plib.reading import typed_column, typed_table


class TableEstimator(BaseEstimator):
    """An estimator that takes arrays or frames, with text and missing values."""

    def _read_table(
        self, X: Any, *, reset: bool = True, text: Iterable[str] = ()
    ) -> pd.DataFrame:
        """`X` typed as a file would be, and named as scikit-learn names columns."""
        if isinstance(X, pd.DataFrame) or hasattr(X, "to_pandas"):
            X = as_frame(X)
        else:
            array = check_array(X, dtype=None, ensure_all_finite=False)
            X = pd.DataFrame(array, copy=False)
        validate_data(self, X, skip_check_array=True, reset=reset)
        if X.empty:
            raise InputError(f"The table has shape {X.shape}. Give rows and columns.")
        numbered = [f"x{place}" for place in range(X.shape[1])]
        X = X.set_axis(getattr(self, "feature_names_in_", numbered), axis=1)
        return typed_table(X.reset_index(drop=True).infer_objects(), text=text)

    def _read_target(self, y: Any, X: Any) -> pd.Series:
        """`y`, checked against the rows of the `X` that the user gave."""
        if y is None:
            raise InputError(
                f"{type(self).__name__} requires y to be passed, "
                "but the target y is None."
            )
        if not isinstance(y, pd.Series):
            index = y.index if isinstance(y, pd.DataFrame) else None
            values = column_or_1d(y, warn=True)
            y = values if index is None else pd.Series(values, index)
        require_same_rows(X=X if hasattr(X, "__len__") else np.asarray(X), y=y)
        return pd.Series(y).reset_index(drop=True).infer_objects()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        tags.target_tags.required = True
        return tags


class TableSelector(SelectorMixin, TableEstimator):
    """A selector whose `fit` starts with `_read_candidates` and ends with `_choose`."""

    n_features_to_select: int | None

    def _read_candidates(self, X: Any) -> pd.DataFrame:
        table = self._read_table(X)
        n_rows, n_columns = table.shape
        if n_rows < 2:
            raise InputError(f"Too few rows: n_samples={n_rows}. Give at least 2.")
        size = self.n_features_to_select
        if size is not None and not (
            isinstance(size, Integral) and 1 <= size <= n_columns
        ):
            raise InputError(
                f"Cannot select {size!r} columns from n_features={n_columns}. "
                f"Ask for a whole number from 1 to {n_columns}."
            )
        return table

    def _read_target(self, y: Any, X: Any) -> pd.Series:
        return typed_column(super()._read_target(y, X))

    def _choose(self, table: pd.DataFrame, factors: list[str]) -> None:
        self.factors_ = factors
        self.support_ = table.columns.isin(factors)

    def transform(self, X: Any) -> Any:
        """Keep the chosen columns. A frame stays a frame, with its names and types."""
        support = self.get_support()
        if hasattr(X, "columns"):
            # Older scikit-learn finds the names only in a pandas frame.
            names = pd.DataFrame(columns=X.columns)
            validate_data(self, names, skip_check_array=True, reset=False)
            if isinstance(X, pd.DataFrame):
                return X.loc[:, support]
            return X.select(list(self.get_feature_names_out()))
        # Unlike scikit-learn we do not warn of an empty choice: it can be right.
        X = validate_data(self, X, dtype=None, ensure_all_finite=False, reset=False)
        return X[:, support]

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_
