import warnings

import pytest

from socialpref.base.errors import SocialprefWarning


@pytest.fixture(autouse=True)
def _warnings_are_read_from_the_fit():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SocialprefWarning)
        warnings.simplefilter("error", RuntimeWarning)
        yield
