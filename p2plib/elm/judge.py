"""Judge subsets of columns by the accuracy of repeated ELMs."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from p2plib.elm.network import HiddenLayer, Network
from p2plib.encode import Design
from p2plib.errors import require_columns, require_count
from p2plib.stages import Names

N_HIDDEN = 100
REPEATS = 10
# Below this penalty, the rounding of single precision shows in the outputs.
SMALL_ALPHA = 0.1


def elm_accuracies(
    training: tuple[pd.DataFrame, np.ndarray],
    test: tuple[pd.DataFrame, np.ndarray],
    subsets: Sequence[Names],
    *,
    n_hidden: int = N_HIDDEN,
    alpha: float | None = None,
    repeats: int = REPEATS,
    random_state: int = 0,
    n_jobs: int | None = None,
) -> np.ndarray:
    """The test accuracy of each subset (rows) with each of several ELMs (columns).

    `training` and `test` each hold a table and its target of zeros and ones.
    Repeat r is `ELMClassifier` with the seed `(random_state, r)`, on the subset's
    columns in table order, in single precision where the penalty allows.

    Examples
    --------
    >>> data = pd.DataFrame({"x": range(40)}), np.arange(40) // 20
    >>> elm_accuracies(data, data, [("x",), ()], repeats=2)
    array([[1. , 1. ],
           [0.5, 0.5]])
    """
    require_count("n_hidden", n_hidden)
    require_count("repeats", repeats)
    (table, y), (test_table, test_y) = training, test
    used = set().union(*subsets)
    require_columns(used, table.columns)
    design = Design.fit(table.loc[:, table.columns.isin(used)])
    inputs = design.transform(table, np.float32)
    test_inputs = design.transform(test_table, np.float32)

    def accuracies(subset: Names) -> Iterator[float]:
        groups = [at for name, at in design.groups.items() if name in subset]
        places = [place for group in groups for place in group]
        X, test_X = inputs[:, places], test_inputs[:, places]
        for repeat in range(repeats):
            seed = random_state, repeat
            layer = HiddenLayer.draw(len(places), n_hidden, seed, len(groups))
            for precision in (np.float32, np.float64):
                batch = X.astype(precision, copy=False), np.asarray(y)
                network = Network.train(layer, [batch], 2, alpha)
                if network.alpha >= SMALL_ALPHA:
                    break
            outputs = network.outputs(test_X.astype(precision, copy=False))
            yield np.mean(outputs.argmax(axis=1) == test_y)

    # NumPy works outside the interpreter's lock, so threads serve and share the rows.
    workers = Parallel(n_jobs, backend="threading")
    return np.array(workers(delayed(list)(accuracies(each)) for each in subsets))
