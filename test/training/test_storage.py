"""The file in which training keeps its features."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from affect_sensing.training.examples import StoredRows, store_rows

MATRIX = np.arange(60, dtype=np.float32).reshape(20, 3)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("rows") / "values.npy"
    store_rows(path, len(MATRIX), [np.array([]), MATRIX[:7], np.array([]), MATRIX[7:]])
    return path


def test_numpy_reads_what_was_stored(path):
    assert np.array_equal(np.load(path), MATRIX)
    assert np.array_equal(list(StoredRows(path)), MATRIX)


@given(st.lists(st.integers(0, 19)).map(lambda rows: np.array(rows, np.int64)) | st.slices(20))
def test_any_rows_equal_those_of_the_array(path, rows):
    assert np.array_equal(StoredRows(path)[rows], MATRIX[rows])


def test_a_row_past_the_end_is_an_error(path):
    with pytest.raises(IndexError, match="no row 20"):
        StoredRows(path)[np.array([19, 20])]
