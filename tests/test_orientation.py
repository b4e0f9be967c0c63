import numpy as np
import pytest

from socialpref import InputError, orientation


def test_the_presets_are_the_published_matrices():
    assert orientation.selfish(2).tolist() == [[1, 0], [0, 1]]
    assert orientation.paranoid(3, 0).tolist() == [[1, 0, 0], [-1, 0, 0], [-1, 0, 0]]
    assert orientation.offensive(3, 0, 2).tolist() == [[0, 0, -1], [0, 1, 0], [0, 0, 1]]


def test_unit_rows_keep_what_is_unknown_or_zero():
    rows = orientation.unit([[3, 4, np.nan], [0, 0, 0]])
    np.testing.assert_allclose(rows, [[0.6, 0.8, np.nan], [0, 0, 0]])


def test_angles_ignore_scale_and_if_asked_an_added_constant():
    assert orientation.angle([1, 0], [5, 5]) == pytest.approx(45)
    assert orientation.angle([1, 0, 0], [8, 7, 7], centre=True) == pytest.approx(0, abs=1e-5)
    assert orientation.angle([np.nan, np.nan], [1, 0]) == 90


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (np.eye(3), "must be 2×2 for this game, but is 3×3"),
        ([[1, 0], [0]], "all of one length"),
        ([[1, "a"], [0, 1]], "rows of numbers"),
        ([[1, 0], [np.inf, 1]], "inf in row 2, column 1"),
        ([[1, None], [0, 1]], "nan in row 1, column 2"),
    ],
)
def test_an_unusable_matrix_is_refused(values, message):
    with pytest.raises(InputError, match=message):
        orientation.as_matrix(values, 2, 2)
