"""The last defence: a flexible model that predicts too well has found a leak."""

import numpy as np
import pandas as pd

from p2plib.audit.evidence import auc_low, weigh
from p2plib.audit.pairs import MIN_CORRELATION, correlations, surprising
from p2plib.audit.single import CHECK, Reasons
from p2plib.encode import number_matrix

IMPLAUSIBLE_AUC, PLAUSIBLE_AUC = 0.97, 0.92
MAX_REMOVED, N_MAINSTAYS = 5, 2
MODEL_ROWS, MIN_OF_EACH_OUTCOME = 10_000, 30


def leaks_in_model(sample: pd.DataFrame, bad: np.ndarray) -> tuple[Reasons, Reasons]:
    """Remove the columns that boosted trees lean on until the AUC is plausible.

    If a few removals do not get there, or the columns act as separate causes would,
    the target may just be easy to predict. Then they get only a note.
    """
    step = len(sample) // MODEL_ROWS + 1
    sample, bad = sample.iloc[::step], bad[::step]
    if np.bincount(bad, minlength=2).min() < MIN_OF_EACH_OUTCOME:
        return {}, {}
    removed: list = []
    start, mainstays = _fit(sample, bad)
    auc = start
    while auc > PLAUSIBLE_AUC and len(removed) < MAX_REMOVED:
        # An honest partner often has a stand-in, so the model misses the leak more.
        fits = {n: _fit(sample.drop(columns=[*removed, n]), bad) for n in mainstays}
        removed.append(min(fits, key=lambda name: fits[name][0]))
        auc, mainstays = fits[removed[-1]]
    evidence = (
        f"boosted trees reach AUC {start:.2f}, and {auc:.2f} "
        f"without {', '.join(map(str, removed))}."
    )
    sure = auc_low(start, bad[1::2]) > PLAUSIBLE_AUC
    if start >= IMPLAUSIBLE_AUC and sure and auc <= PLAUSIBLE_AUC:
        alone = [weigh(sample[name], bad).auc for name in removed]
        if surprising(start, auc, *alone) and _are_entangled(sample, removed):
            return dict.fromkeys(removed, f"Leak: {evidence}"), {}
    return {}, dict.fromkeys(removed, f"Unusually strong: {evidence} {CHECK}")


def _are_entangled(sample: pd.DataFrame, names: list) -> bool:
    """A leak that needs other columns was made from them, and so moves with them."""
    ranks = pd.DataFrame(number_matrix(sample)).rank().to_numpy()
    closeness = np.abs(correlations(ranks)) - np.eye(sample.shape[1])
    return closeness[sample.columns.get_indexer(names)].max() >= MIN_CORRELATION


def _fit(sample: pd.DataFrame, bad: np.ndarray) -> tuple[float, list]:
    """The AUC on held-out rows and, if it is high, the columns it most depends on."""
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.metrics import roc_auc_score

    if not sample.shape[1]:
        return 0.5, []
    matrix = number_matrix(sample)
    matrix = np.where(sample.isna(), matrix.min(axis=0) - 1, matrix)
    trees = HistGradientBoostingClassifier(
        learning_rate=0.3, max_iter=30, max_leaf_nodes=12, early_stopping=False
    ).fit(matrix[::2], bad[::2])
    held_out = matrix[1::2]

    def score(rows: np.ndarray) -> float:
        return round(roc_auc_score(bad[1::2], trees.decision_function(rows)), 6)

    auc = score(held_out)
    if auc <= PLAUSIBLE_AUC:
        return auc, []
    shuffled = np.random.default_rng(0).permutation(held_out)
    places = np.arange(sample.shape[1])
    without = [score(np.where(places == j, shuffled, held_out)) for j in places]
    return auc, list(sample.columns[np.argsort(without, kind="stable")[:N_MAINSTAYS]])
