import json

import numpy as np
import pytest

from tests.golden.cases import CASES, FOLDER, figures

STORED = dict(map(json.loads, (FOLDER / "fits.jsonl").read_text(encoding="utf-8").splitlines()))


@pytest.mark.parametrize("case", CASES)
def test_a_fit_is_as_it_was_stored(case):
    found, stored = figures(case), STORED[case]
    assert found.keys() == stored.keys()
    for name, expected in stored.items():
        if "bayes" in case and "league" not in case:
            # Another processor rounds differently, and its particles then take another path.
            gaps = np.abs(np.subtract(found[name], expected)) / np.maximum(np.abs(expected), 1)
            assert np.nan_to_num(gaps).sum() <= (0.5 if name == "precision" else 0.05) * len(gaps)
        else:
            np.testing.assert_allclose(found[name], expected, rtol=1e-4, atol=1e-5, err_msg=name)
