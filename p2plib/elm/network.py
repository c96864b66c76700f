"""Extreme learning machines: a random hidden layer, then least squares."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from p2plib.columns import encode_target, require_same_rows
from p2plib.encode import Design, TextCoding
from p2plib.errors import InputError, require_count
from p2plib.estimator import TableEstimator

# Rows are encoded a batch at a time, which bounds the memory. The hidden layer
# takes them a block at a time, which stays in the processor's cache.
BATCH_ROWS = 65_536
BLOCK_ROWS = 512
ALPHAS = np.logspace(-3, 5, 17)
# Plain generalised cross-validation undersmooths small samples, so a degree of
# freedom is charged a little more than one row.
CHARGE = 1.4


@dataclass(frozen=True)
class HiddenLayer:
    """Sigmoid nodes whose weights are drawn once and never trained.

    Examples
    --------
    >>> HiddenLayer.draw(n_inputs=3, n_hidden=5).weights.shape
    (3, 5)
    """

    weights: np.ndarray
    biases: np.ndarray

    @classmethod
    def draw(
        cls,
        n_inputs: int,
        n_hidden: int,
        random_state: Any = 0,
        n_columns: int | None = None,
    ) -> "HiddenLayer":
        """Draw normal weights, so that a node's input has a variance of about 1.

        The indicators of one text column count as one of the `n_columns`.
        """
        rng = np.random.default_rng(random_state)
        weights = rng.normal(size=(n_inputs, n_hidden))
        scale = np.sqrt(n_columns or n_inputs or 1)
        return cls(weights / scale, rng.normal(size=n_hidden))

    def blocks(self, inputs: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """Blocks of H in (10.1), less 1/2 and transposed, as precise as `inputs`.

        The intercept makes up the half, and sums about zero lose fewer digits.
        """
        weights = (self.weights.T / 2).astype(inputs.dtype, order="C")
        biases = (self.biases / 2).astype(inputs.dtype)[:, None]
        for start in range(0, len(inputs), BLOCK_ROWS):
            rows = slice(start, start + BLOCK_ROWS)
            hidden = weights @ inputs[rows].T
            hidden += biases
            np.tanh(hidden, out=hidden)  # sigmoid(z) - 1/2 = tanh(z / 2) / 2
            hidden *= 0.5
            yield rows, hidden


@dataclass(frozen=True)
class Network:
    """A hidden layer with its least-squares output weights, Xia's equation 17.

    `alpha` is the ridge penalty, and `error` the typical standard error of an output.

    Examples
    --------
    >>> inputs, labels = np.array([[-1.0], [0.0], [1.0]]), np.array([0, 1, 0])
    >>> network = Network.train(HiddenLayer.draw(1, 5), [(inputs, labels)], 2, alpha=0)
    >>> network.outputs(inputs).argmax(axis=1)
    array([0, 1, 0])
    """

    layer: HiddenLayer
    beta: np.ndarray
    intercept: np.ndarray
    alpha: float
    error: float

    @classmethod
    def train(
        cls,
        layer: HiddenLayer,
        batches: Iterable[tuple[np.ndarray, np.ndarray]],
        n_classes: int,
        alpha: float | None = None,
    ) -> "Network":
        """Fit to batches of inputs and class numbers, keeping only running sums.

        Inputs in single precision are faster, but too rough for a small penalty.
        """
        if alpha is not None and not (isinstance(alpha, Real) and 0 <= alpha < np.inf):
            raise InputError(f"alpha is {alpha!r}. Give None or a number from 0 up.")
        n_hidden = len(layer.biases)
        products = np.zeros((n_hidden + n_classes,) * 2)
        for inputs, labels in batches:
            targets = np.eye(n_classes, dtype=inputs.dtype).take(labels, axis=1)
            for rows, hidden in layer.blocks(inputs):
                stacked = np.concatenate([hidden, targets[:, rows]])
                products += stacked @ stacked.T
        gram, cross = np.hsplit(products[:n_hidden], [n_hidden])  # H'H and H'T
        counts = products.diagonal()[n_hidden:]

        # Centring leaves the intercept free of the penalty.
        n_rows = counts.sum()
        means, shares = cross.sum(axis=1) / n_rows, counts / n_rows
        d_squared, vectors = np.linalg.eigh(gram - n_rows * np.outer(means, means))
        # The pseudo-inverse ignores directions that hold only rounding noise.
        kept = d_squared > np.finfo(float).eps * n_hidden * gram.diagonal().max()
        d_squared, vectors = d_squared[kept], vectors[:, kept]
        projected = vectors.T @ (cross - np.outer(means, counts))

        # One decomposition gives generalised cross-validation (10.5) at every penalty.
        alphas = (ALPHAS if alpha is None else np.array([alpha]))[:, None]
        n_weights = 1 + (d_squared / (d_squared + alphas)).sum(axis=1)
        gains = (d_squared + 2 * alphas) / (d_squared + alphas) ** 2
        explained = gains @ (projected**2).sum(axis=1)
        residual = (counts @ (1 - shares) - explained).clip(0)
        spare_rows = n_rows - CHARGE * n_weights
        scores = np.where(spare_rows > 0, residual / spare_rows.clip(1) ** 2, np.inf)
        best = int(np.argmin(scores))

        beta = vectors @ (projected / (d_squared + alphas[best])[:, None])  # (10.4)
        error = np.sqrt((1 + residual[best]) / n_classes * n_weights[best]) / n_rows
        return cls(layer, beta, shares - means @ beta, float(alphas[best, 0]), error)

    def outputs(self, inputs: np.ndarray) -> np.ndarray:
        """One output a class. They sum to 1, but may stray outside [0, 1]."""
        beta = self.beta.T.astype(inputs.dtype)
        blocks = [beta @ hidden for _, hidden in self.layer.blocks(inputs)]
        return np.hstack(blocks).T + self.intercept


class ELMClassifier(ClassifierMixin, TableEstimator):
    """An extreme learning machine for two or more classes.

    It takes arrays or DataFrames, with text and missing values, and scales them.
    Its working memory does not grow with the number of rows.

    Parameters
    ----------
    n_hidden : int
        The number of sigmoid nodes.
    alpha : float, optional
        The ridge penalty. None chooses it by generalised cross-validation, and 0
        gives the pseudo-inverse of the published method. Use 0 to fit a handful
        of rows exactly: they are too few for cross-validation.
    random_state : int
        The seed of the hidden layer.

    Attributes
    ----------
    design_ : p2plib.encode.Design
        The encoding of the columns.
    network_ : Network
        The weights, and the penalty that was used.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(500, 2))
    >>> y = X[:, 0] * X[:, 1] > 0
    >>> ELMClassifier().fit(X, y).predict([[1, 1], [1, -1]])
    array([ True, False])
    """

    def __init__(
        self, n_hidden: int = 200, *, alpha: float | None = None, random_state: Any = 0
    ) -> None:
        self.n_hidden = n_hidden
        self.alpha = alpha
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> "ELMClassifier":
        """Draw the hidden layer and solve for the output weights."""
        require_count("n_hidden", self.n_hidden)
        table, target = self._read_table(X), self._read_target(y, X)
        encode_target(target)  # refuses missing values and a single class
        y = target.to_numpy()
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        self.design_ = Design.fit(table)
        layer = HiddenLayer.draw(
            len(self.design_.names), self.n_hidden, self.random_state, table.shape[1]
        )
        batches = ((inputs, labels[rows]) for rows, inputs in self._batches(table))
        self.network_ = Network.train(layer, batches, len(self.classes_), self.alpha)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The outputs as probabilities: above 0, summing to 1, in the same order."""
        check_is_fitted(self)
        codings = self.design_.codings.items()
        text = [str(name) for name, how in codings if isinstance(how, TextCoding)]
        batches = self._batches(self._read_table(X, reset=False, text=text))
        outputs = np.concatenate([self.network_.outputs(each) for _, each in batches])
        # A smooth max(output, 0), which bends only within a standard error of zero.
        positive = outputs + np.hypot(outputs, self.network_.error)
        return positive / positive.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        """The class with the largest output."""
        places = self.predict_proba(X).argmax(axis=1)
        return self.classes_[places]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of rows whose class is predicted."""
        require_same_rows(X=X, y=y, sample_weight=sample_weight)
        return super().score(X, y, sample_weight)

    def _batches(self, table: pd.DataFrame) -> Iterator[tuple[slice, np.ndarray]]:
        for start in range(0, len(table), BATCH_ROWS):
            rows = slice(start, start + BATCH_ROWS)
            yield rows, self.design_.transform(table.iloc[rows])
