"""A real Home Assistant and a real OpenSSH server, in a network namespace with loopback only."""

import ctypes
import json
import os
import shlex
import shutil
import signal
import subprocess
import time
import urllib.parse
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from hassay.base.cache import cache_folder
from hassay.base.errors import CannotRun
from hassay.environments.environment import Environment
from hassay.live.home import LiveHome
from support import LATEST, unavailable, write

URL = "http://127.0.0.1:8123"
VERSION = os.environ.get("HASSAY_TEST_HA", LATEST)
_IMPORTED_AT_START = """frontend recorder backup camera conversation ffmpeg hassio image_upload
    infrared radio_frequency stream tts"""
# Listing actions imports these two voice libraries, which need a compiler and are never called.
_VOICE_STUBS = {"pymicro_vad.py": "MicroVad = None", "pyspeex_noise.py": "AudioProcessor = None"}
_CLONE_NEWNET = 0x40000000
_libc = ctypes.CDLL(None, use_errno=True)


def debian(program, package):
    """The path of a program, which is installed first if need be."""
    search = f"{os.environ['PATH']}:/usr/sbin"
    cache_folder().mkdir(parents=True, exist_ok=True)
    with FileLock(cache_folder() / "apt.lock"):
        if not shutil.which(program, path=search) and os.geteuid() == 0 and shutil.which("apt-get"):
            quiet = {"env": {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}}
            subprocess.run(["apt-get", "update", "-qq"], **quiet)
            subprocess.run(
                ["apt-get", "install", "-qqy", "--no-install-recommends", package], **quiet
            )
    return shutil.which(program, path=search) or unavailable(f"{package} is not installed")


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)
    return result


def _post(path, body):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    return json.load(opener.open(URL + path, body))


def _token_for(code):
    form = {"grant_type": "authorization_code", "code": code, "client_id": URL}
    return _post("/auth/token", urllib.parse.urlencode(form).encode())["access_token"]


class Network:
    """Within `entered`, this thread and all that it starts see only their own loopback."""

    def __init__(self):
        ip = debian("ip", "iproute2")
        self._outside = os.open("/proc/thread-self/ns/net", os.O_RDONLY)
        if _libc.unshare(_CLONE_NEWNET):
            unavailable("making a network namespace needs root")
        self._inside = os.open("/proc/thread-self/ns/net", os.O_RDONLY)
        try:
            subprocess.run([ip, "link", "set", "lo", "up"], check=True)
        finally:
            assert _libc.setns(self._outside, _CLONE_NEWNET) == 0

    @contextmanager
    def entered(self):
        assert _libc.setns(self._inside, _CLONE_NEWNET) == 0
        try:
            yield
        finally:
            assert _libc.setns(self._outside, _CLONE_NEWNET) == 0


class Sshd:
    """Like the official add-on's: BusyBox for a shell and tools, and no SFTP, rsync or Python."""

    def __init__(self, folder):
        self._program, busybox = debian("sshd", "openssh-server"), debian("busybox", "busybox")
        self.folder, self.tools = folder, folder / "bin"
        self.tools.mkdir()
        subprocess.run([busybox, "--install", "-s", self.tools], check=True)
        (self.tools / "curl").symlink_to(debian("curl", "curl"))
        for key in ("host", "client"):
            subprocess.run(
                ["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", folder / key], check=True
            )
        (folder / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:2222\nHostKey {folder}/host\nPidFile none\nStrictModes no\n"
            f"AuthorizedKeysFile {folder}/client.pub\nPasswordAuthentication no\nUsePAM yes\n"
            f"AllowTcpForwarding no\nSetEnv PATH={self.tools} HOME={folder}\n"
            "KexAlgorithms curve25519-sha256\n"
        )
        self.variables = {
            "HA_SSH": "ssh://root@127.0.0.1:2222",
            "HA_SSH_KEY": (folder / "client").read_text(),
            "HA_SSH_KNOWN_HOSTS": f"[127.0.0.1]:2222 {(folder / 'host.pub').read_text()}",
        }

    def start(self):
        Path("/run/sshd").mkdir(exist_ok=True)
        log = self.folder / "log"
        log.write_text("")
        command = [self._program, "-D", "-f", self.folder / "sshd_config", "-E", log]
        self._process = subprocess.Popen(command)
        eventually(lambda: "Server listening" in log.read_text())

    def stop(self):
        self._process.terminate()
        self._process.wait()


class HomeAssistant:
    """Started again whenever it ends, as its Supervisor would do."""

    def __init__(self, folder):
        self.environment = Environment(VERSION)
        (package,) = self.environment.folder.glob("lib/*/site-packages/homeassistant")
        for domain in _IMPORTED_AT_START.split():
            for manifest in package.glob(f"components/{domain}/manifest.json"):  # some are new
                if requirements := json.loads(manifest.read_text()).get("requirements"):
                    self.environment.install(requirements)
        self._stubs = write(folder.parent / "stubs", _VOICE_STUBS)
        self.folder = folder
        self.pid_file = folder.parent / "pid"
        self._hold = folder.parent / "hold"
        self.token = None
        pid_file, hold = shlex.quote(str(self.pid_file)), shlex.quote(str(self._hold))
        # Like `ha core restart`, this checks nothing first, and lets delayed writes finish.
        self.restart_command = (
            f"old=$(cat {pid_file}); kill $old; rm -f {hold}; "
            f'while [ "$(cat {pid_file})" = "$old" ]; do sleep 1; done'
        )

    def start(self):
        loop = """while kill -0 "$4"; do
            [ -e "$3" ] && { sleep 0.2; continue; }
            "$0" -m homeassistant --skip-pip --config "$1" &
            echo $! >"$2.new"; mv "$2.new" "$2"; wait $!
        done"""
        arguments = [self.environment.python, self.folder, self.pid_file, self._hold, os.getpid()]
        with (self.folder.parent / "log").open("w") as log:
            self._process = subprocess.Popen(
                ["sh", "-c", loop, *map(str, arguments)],
                stdout=log,
                stderr=log,
                env={"PATH": os.environ["PATH"], "PYTHONPATH": str(self._stubs)},
                cwd=self.folder,
                start_new_session=True,
            )
        self.api = LiveHome(URL, eventually(self._onboard))
        self.wait()
        self.token = self.api.ask("auth/long_lived_access_token", client_name="t", lifespan=9)
        self.api = LiveHome(URL, self.token)
        # Tokens are saved after a delay, and some tests kill the process.
        eventually(lambda: "long_lived" in self.stored("auth"))

    def stored(self, name):
        """What has reached the disk so far."""
        path = self.folder / ".storage" / name
        return path.read_text() if path.exists() else ""

    def _onboard(self):
        user = dict.fromkeys(("name", "username", "password"), "owner")
        body = json.dumps({**user, "client_id": URL, "language": "en"}).encode()
        with suppress(OSError):
            return _token_for(_post("/api/onboarding/users", body)["auth_code"])

    def token_of_a_guest(self):
        """Of a user who is no administrator."""
        user = self.api.ask("config/auth/create", name="guest", group_ids=["system-users"])
        login = {"username": f"guest{user['user']['id']}", "password": "guest"}
        create = "config/auth_provider/homeassistant/create"
        self.api.ask(create, user_id=user["user"]["id"], **login)
        start = {"client_id": URL, "handler": ["homeassistant", None], "redirect_uri": URL}
        flow = _post("/auth/login_flow", json.dumps(start).encode())["flow_id"]
        done = _post(f"/auth/login_flow/{flow}", json.dumps({**login, "client_id": URL}).encode())
        return _token_for(done["result"])

    def wait(self):
        def running():
            with suppress(CannotRun):
                return (config := self.api.config())["state"] == "RUNNING" and config

        return eventually(running)

    @property
    def pid(self):
        return int(self.pid_file.read_text())

    def restart(self):
        subprocess.run(self.restart_command, shell=True, check=True, stderr=subprocess.DEVNULL)
        return self.wait()

    def crash(self):
        """Delayed writes are lost. It stays down until `restart_command` is run."""
        self._hold.touch()
        os.kill(pid := self.pid, signal.SIGKILL)
        eventually(lambda: not Path(f"/proc/{pid}").exists())

    @property
    def is_down(self):
        return self._hold.exists()

    def stop(self):
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def state(self, entity_id):
        states = {state["entity_id"]: state for state in self.api.ask("get_states")}
        return states.get(entity_id)

    def call(self, action, **data):
        domain, service = action.split(".")
        self.api.ask("call_service", domain=domain, service=service, service_data=data)
