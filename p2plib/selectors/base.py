"""What the selectors share: scikit-learn's conventions, for tables with text."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.validation import check_is_fitted, validate_data

from p2plib.errors import InputError


class TableSelector(SelectorMixin, BaseEstimator):
    """A selector that takes DataFrames with text and missing values.

    `fit` calls `_read_table` and `_read_target`, and ends with `_choose`.
    """

    n_features_to_select: int | None

    def _read_table(self, X: Any, min_rows: int) -> pd.DataFrame:
        """`X` as a DataFrame whose columns are named as scikit-learn names them."""
        if not isinstance(X, pd.DataFrame):
            X = pd.DataFrame(check_array(X, dtype=None, ensure_all_finite=False))
        if X.columns.has_duplicates:
            name = X.columns[X.columns.duplicated()][0]
            raise InputError(f"Two columns are named {name!r}. Rename one of them.")
        validate_data(self, X, skip_check_array=True)
        n_rows, n_columns = X.shape
        if n_columns == 0:
            raise InputError("The table has no columns to choose from. Add some.")
        if n_rows < min_rows:
            raise InputError(
                f"Too few rows: n_samples={n_rows}. Give at least {min_rows}."
            )
        size = self.n_features_to_select
        if size is not None and not (
            isinstance(size, Integral) and 1 <= size <= n_columns
        ):
            raise InputError(
                f"Cannot select {size!r} columns from n_features={n_columns}. "
                f"Ask for a whole number from 1 to {n_columns}."
            )
        numbered = [f"x{place}" for place in range(n_columns)]
        names = getattr(self, "feature_names_in_", numbered)
        return X.set_axis(names, axis=1).reset_index(drop=True).infer_objects()

    def _read_target(self, y: Any, table: pd.DataFrame) -> pd.Series:
        if y is None:
            raise InputError(
                f"{type(self).__name__} requires y to be passed, "
                "but the target y is None."
            )
        if not isinstance(y, pd.Series):
            y = pd.Series(column_or_1d(y))
        check_consistent_length(table, y)
        return y.reset_index(drop=True).infer_objects()

    def _choose(self, table: pd.DataFrame, factors: list[str]) -> None:
        self.factors_ = factors
        self.support_ = table.columns.isin(factors)

    def transform(self, X: Any) -> Any:
        """Keep the chosen columns. A DataFrame stays a DataFrame, with its types."""
        support = self.get_support()
        if isinstance(X, pd.DataFrame):
            validate_data(self, X, skip_check_array=True, reset=False)
            return X.loc[:, support]
        # Unlike scikit-learn we do not warn of an empty choice: it can be right.
        X = validate_data(self, X, dtype=None, ensure_all_finite=False, reset=False)
        return X[:, support]

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        tags.target_tags.required = True
        return tags
