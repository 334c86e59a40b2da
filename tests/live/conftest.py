import json
import shutil

import pytest

from realhome import URL, VERSION, HomeAssistant, Network, Sshd, eventually
from site_under_test import FILES, LIVE_SECRETS, Site, contents
from support import hassay, write


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    # A name that is text only if every remote command quotes it.
    folder = tmp_path_factory.mktemp("host") / "it's a $HOME"
    write(folder, {**FILES, "secrets.yaml": LIVE_SECRETS})
    home, sshd = HomeAssistant(folder), Sshd(tmp_path_factory.mktemp("sshd"))
    hassay("check", folder, "--ha-version", VERSION)  # fills the cache while there is a network
    network = Network()
    with network.entered():
        sshd.start()
        try:
            home.start()
        except BaseException:
            home.stop()
            sshd.stop()
            raise
    yield network, home, sshd
    home.stop()
    sshd.stop()


@pytest.fixture
def home(servers):
    """The real Home Assistant, running the small repository's first files."""
    network, home, _ = servers
    with network.entered():
        yield home
        eventually(lambda: not list(home.folder.glob(".hassay/*/lock")))
        # One that is starting would write a default configuration in place of a missing one.
        is_whole = not (home.is_down or home.wait()["recovery_mode"])
        shutil.rmtree(home.folder / ".hassay", ignore_errors=True)
        for name in contents(home.folder):
            (home.folder / name).unlink()
        write(home.folder, {**FILES, "secrets.yaml": LIVE_SECRETS})
        if not is_whole:
            home.restart()
        home.call("script.turn_off", entity_id="script.soak")
        home.call("homeassistant.reload_all")


@pytest.fixture
def sshd(servers, home):
    return servers[2]


@pytest.fixture
def site(home, sshd, tmp_path):
    variables = {**sshd.variables, "HA_URL": URL, "HA_TOKEN": home.token}
    settings = (
        f"folder = {json.dumps(str(home.folder))}\n"
        f"restart_command = {json.dumps(home.restart_command)}\ntimeout = 180"
    )
    return Site(tmp_path / "repository", home.folder, variables, settings)
