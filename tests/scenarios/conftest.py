import pytest

from hassay.scenarios.subjects import Subjects
from scenario_support import INTEGRATION, example


@pytest.fixture(scope="session")
def subjects():
    """The example integration, on one warm engine."""
    with Subjects(str(INTEGRATION)) as subjects:
        yield subjects


@pytest.fixture
def sunny(tmp_path):
    return example(tmp_path, "sunny_day") / "sunny_day"
