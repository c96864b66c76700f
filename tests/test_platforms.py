from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from tests.benchmarks import platforms

PAGE = Path(__file__).parents[1] / "book" / "platforms.md"


@pytest.mark.usefixtures("outside")
def test_the_page_equals_a_fresh_run():
    _, _, rest = PAGE.read_text("utf-8").partition("<!-- measured: platforms -->")
    assert rest.partition("<!-- end -->")[0].strip() == platforms.run()


def test_auc_equals_scikit_learns_with_ties():
    rng = np.random.default_rng(0)
    failed, scores = rng.random(50) < 0.3, rng.integers(5, size=50)
    assert platforms.auc(failed, scores) == pytest.approx(roc_auc_score(failed, scores))
