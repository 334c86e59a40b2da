"""States that a real instance is in too briefly to test, and the cost of a large home."""

import pytest

from hassay.base.errors import CannotRun
from hassay.live.home import LiveHome
from hassay.snapshot.reading.capture import capture


class Recording(LiveHome):
    def __init__(self, entities, **config):
        self.requests, self._config = 0, {"state": "RUNNING", **config}
        self._entries = {f"light.l{n}": {"entity_id": f"light.l{n}"} for n in range(entities)}

    def config(self):
        self.requests += 1
        return self._config

    def ask_all(self, commands, timeout=0):
        self.requests += len(commands)
        replies = {
            "config/entity_registry/list": list(self._entries.values()),
            "config/entity_registry/get_entries": self._entries,
        }
        return [replies.get(command["type"], []) for command in commands]


def test_the_number_of_requests_is_fixed():
    small, large = Recording(1), Recording(10_000)
    capture(small)
    assert len(capture(large)["entities"]) == 10_000
    assert small.requests == large.requests == 27


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"state": "NOT_RUNNING"}, "still starting"),
        ({"state": "STARTING"}, "still starting"),
        ({"state": "STOPPING"}, "stopping"),
        ({"safe_mode": True}, "safe mode"),
    ],
)
def test_a_partial_home_is_refused(config, message):
    home = Recording(1, **config)
    home.url = "http://home"
    with pytest.raises(CannotRun, match=message):
        capture(home)


@pytest.mark.parametrize("url", ["home:8123", "http://me:hunter2@home", "http://home/?t=hunter2"])
def test_a_bad_url_is_refused_and_not_repeated(url):
    with pytest.raises(CannotRun, match="the URL must") as error:
        LiveHome(url, "token")
    assert "hunter2" not in str(error.value)
