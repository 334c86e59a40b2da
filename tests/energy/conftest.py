import pytest

from support import hassay


@pytest.fixture(scope="session")
def five(tmp_path_factory):
    """Five generated scenarios of one day."""
    path = tmp_path_factory.mktemp("scenarios") / "five.yaml"
    assert hassay("bench", "generate", "--count", 5, "--hours", 24, "--output", path).status == 0
    return path
