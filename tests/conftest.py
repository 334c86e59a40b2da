import gc
import signal
from contextlib import ExitStack
from itertools import count

import pytest

from hassay.check.run import check
from hassay.client.engines import Engines
from hassay.client.parallel import cores
from hassay.privacy.masking import forget
from hassay.project.project import Project
from hassay.workspace import Workspace
from support import LATEST, VERSIONS

# A run that was started in the background ignores Ctrl-C, and so would each hassay that it starts.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_xdist_auto_num_workers():
    """One more than the cores, since many tests wait for a real Home Assistant or a download."""
    return cores() + 1


class Warm:
    """One engine a version, reloaded for each test as `--watch` reloads it."""

    def __init__(self):
        self._by_version = {}

    def engines(self, folder, version=LATEST):
        project = Project(folder, version)
        engines = self._by_version.setdefault(version, Engines(project))
        engines.switch_to(project)
        return engines

    def check(self, folder, version=LATEST, tiers=(0, 1, 2, 3, 4)):
        engines = self.engines(folder, version)
        return check(engines.project, tiers, engines=engines)

    def test(self, folder, version=LATEST, **options):
        engines = self.engines(folder, version)
        return Workspace.of(engines.project, engines).test(**{"check": False, "jobs": 1, **options})

    def close(self):
        for engines in self._by_version.values():
            engines.close()


@pytest.fixture(autouse=True)
def no_private_values_of_an_earlier_test():
    forget()


@pytest.fixture(scope="module", autouse=True)
def no_search_through_what_earlier_modules_left():
    """Each run of a home's Python tests ends with a full collection, seconds long by then."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def warm():
    warm = Warm()
    yield warm
    warm.close()


@pytest.fixture(params=VERSIONS)
def version(request):
    return request.param


@pytest.fixture(scope="module")
def chromium():
    """Not for the session: while Playwright is open, no other test can run an event loop."""
    from browser import launched

    with launched() as browser:
        yield browser


@pytest.fixture
def visit(chromium, tmp_path):
    """Opens a page, given its path or its text."""
    from browser import visited

    numbers = count()

    def visit(page):
        if isinstance(text := page, str):
            page = tmp_path / f"page-{next(numbers)}.html"
            page.write_text(text)
        return tabs.enter_context(visited(chromium, page))

    with ExitStack() as tabs:
        yield visit
