import pytest

from hassay.client.pool import Pool


@pytest.fixture(scope="session")
def pool():
    with Pool() as pool:
        yield pool
