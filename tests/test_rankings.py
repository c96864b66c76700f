import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import mutual_info_score
from statsmodels.regression.linear_model import OLS

from p2plib.comparators.rankings import SCORES, top_columns
from p2plib.errors import InputError

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.integers(3, size=(200, 3)), columns=list("abc")).assign(flat=1)
y = -2 * X["b"] + rng.integers(2, size=200)


def test_scores_equal_their_oracles():
    varying = X.drop(columns="flat")
    oracles = {
        "correlation": varying.corrwith(y).abs(),
        "regression": OLS(y, X).fit().tvalues.abs().iloc[:3],
        "information": [mutual_info_score(varying[name], y) for name in varying],
    }
    for method, expected in oracles.items():
        assert_allclose(SCORES[method](X, y), [*expected, 0], atol=1e-10)


@pytest.mark.parametrize("method", [*SCORES, "alignment"])
def test_the_signal_is_first_and_the_constant_last(method):
    ranking = top_columns(method, X, y, 4)
    assert ranking[0] == "b" and ranking[-1] == "flat"


def test_an_unknown_method_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match=r"'lasso'.*Fisher"):
        top_columns("lasso", X, y, 1)


def test_a_ranking_that_would_mean_nothing_is_refused():
    with pytest.raises(InputError, match="too few for a regression"):
        top_columns("regression", X[:2], y[:2], 1)
    with pytest.raises(InputError, match="size is -1"):
        top_columns("correlation", X, y, -1)
