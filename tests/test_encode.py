import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from p2plib.encode import Design, encode_binary, number_matrix
from p2plib.errors import InputError


def test_number_matrix_orders_labels_counts_days_and_fills_missing_values():
    table = pd.DataFrame(
        {
            "text": ["b", "a", None, "c"],
            "date": pd.to_datetime(["1970-01-02", "1970-01-04", "1970-01-09", None]),
            "number": [1, np.inf, 2, 9],
        }
    )
    assert number_matrix(table).T.tolist() == [[1, 0, 1, 2], [1, 3, 8, 3], [1, 2, 2, 9]]


def test_an_outlier_does_not_flatten_the_other_rows():
    x = np.random.default_rng(0).normal(size=1000)
    table = pd.DataFrame({"x": np.r_[x, 1e12]})
    encoded = Design.fit(table).transform(table)[:, 0]
    assert_allclose([encoded.mean(), encoded.std()], [0, 1], atol=1e-12)
    assert np.corrcoef(encoded[:-1], x)[0, 1] > 0.99


def test_a_rare_flag_survives_and_constants_do_not():
    table = pd.DataFrame({"flag": np.arange(1000) < 2, "tenth": 0.1, "word": "a"})
    table = table.assign(empty=np.nan, name=table.index.astype(str))
    design = Design.fit(table)
    assert design.names == ["flag"]
    assert [len(places) for places in design.groups.values()] == [1, 0, 0, 0, 0]


def test_missing_and_rare_and_unseen_levels():
    text = ["a"] * 50 + ["b"] * 20 + [None] * 15 + list("cdefghijklmnopq")
    design = Design.fit(pd.DataFrame({"t": text, "x": [1, 3, None, None] * 25}))
    assert design.names == [
        *["t = b", "t = (other)", "t = (missing)"],
        *["x", "x = (missing)"],
    ]
    new = pd.DataFrame({"x": [1, None, 3, np.inf], "t": ["a", None, "new", "b"]})
    expected = [[0, 0, 0, -1, 0], [0, 0, 1, 0, 1], [0, 1, 0, 1, 0], [1, 0, 0, 0, 1]]
    assert_array_equal(design.transform(new), expected)


@pytest.mark.parametrize("dtype", [object, "str", "category"])
def test_the_type_of_text_does_not_matter(dtype):
    table = pd.DataFrame({"t": ["b", "a", "c"] * 10}, dtype=dtype)
    encoded = Design.fit(table).transform(table)
    assert_array_equal(encoded, pd.get_dummies(table, drop_first=True))


def test_levels_are_capped():
    table = pd.DataFrame({"t": np.repeat(np.arange(200), 10).astype(str)})
    assert len(Design.fit(table, max_levels=5).names) == 5


def test_a_rare_level_is_no_other_spelling_of_a_common_one():
    design = Design.fit(pd.DataFrame({"age": ["none"] * 50 + ["one"] * 30 + ["<one"]}))
    encoded = design.transform(pd.DataFrame({"age": ["one", "<one", "none"]}))
    assert encoded.tolist() == [[1], [0], [0]]


def test_bad_input_names_its_cause():
    design = Design.fit(pd.DataFrame({"rate": range(30)}))
    with pytest.raises(InputError, match="no column 'rate'"):
        design.transform(pd.DataFrame({"other": [1]}))
    with pytest.raises(InputError, match="now holds text"):
        design.transform(pd.DataFrame({"rate": ["high"]}))
    with pytest.raises(InputError, match="two classes"):
        encode_binary([0, 1, 2], np.zeros(3))
    with pytest.raises(InputError, match="same rows"):
        encode_binary([0, 1], np.zeros(3))
