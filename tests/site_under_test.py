"""A small repository, and the ways in which tests commit to it and deploy it."""

import re
import shlex
import subprocess
from contextlib import contextmanager

from hassay.deploy.checkout.staging import staged
from hassay.deploy.session import open_session
from realhome import VERSION
from support import ROOT, hassay, write

CONFIGURATION = """\
homeassistant:
  time_zone: Europe/London
  packages: !include_dir_named packages
automation: !include automations.yaml
script: !include scripts.yaml
input_boolean:
  guest:
  lamp:
"""
AUTOMATIONS = """\
- id: welcome
  alias: Welcome
  triggers:
    - trigger: state
      entity_id: input_boolean.guest
      to: "on"
  actions:
    - action: input_boolean.turn_on
      target:
        entity_id: input_boolean.lamp
"""
SCRIPTS = """\
soak:
  alias: Soak
  sequence:
    - delay: 600
"""
FILES = {
    "configuration.yaml": CONFIGURATION,
    "automations.yaml": AUTOMATIONS,
    "scripts.yaml": SCRIPTS,
    "packages/fan.yaml": "input_boolean:\n  fan:\n",
}
LIVE_SECRETS = "pause: plantedLiveValue\nphrase: plantedLivePhrase\n"


def commands_in(page, command):
    """The options of each example of a command on a page of the manual, in order."""
    text = (ROOT / "docs" / page).read_text()
    found = re.findall(rf"(?:^|\| `)hassay {command}\b([^`#\n]*)", text, re.MULTILINE)
    return [shlex.split(options) for options in found]


def git(folder, *arguments):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    done = subprocess.run(
        ["git", *identity, *arguments], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def commit(folder, files=()):
    """None deletes a file."""
    files = dict(files)
    write(folder, {name: text for name, text in files.items() if text is not None})
    for name in (name for name, text in files.items() if text is None):
        (folder / name).unlink()
    if not (folder / ".git").exists():
        git(folder, "init", "--quiet", "--initial-branch", "main")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--allow-empty", "--message", "Change")
    return git(folder, "rev-parse", "HEAD")


def contents(folder):
    """The user's files in a folder, without Home Assistant's and hassay's own."""
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    foreign = (".", "home-assistant", "blueprints/", "backups/", "tmp_backups/")
    own = (name for name in names if not name.startswith(foreign) and "__pycache__" not in name)
    return {name: (folder / name).read_bytes() for name in own}


@contextmanager
def staged_in(repository):
    """A deploy's session and stage, for tests that leave out the gate."""
    with (
        open_session(repository) as session,
        staged(session.repository, session.settings) as stage,
    ):
        yield session, stage


class Site:
    def __init__(self, repository, live, variables, deploy_settings):
        self.repository, self.live, self.variables = repository, live, variables
        self.settings = f'ha_version = "{VERSION}"\n[deploy]\n{deploy_settings}\n'
        dummies = "pause: 5\nphrase: dummy words\nother: x\n"
        self.commit(
            {**FILES, "hassay.toml": self.settings, "tests/fixtures/ci_secrets.yaml": dummies}
        )

    def commit(self, files=()):
        return commit(self.repository, files)

    def hassay(self, command, *options, status=0, **variables):
        run = hassay(command, self.repository, *options, env={**self.variables, **variables})
        assert run.status == status, run.out + run.err
        for secret in (self.variables.get("HA_TOKEN", "unset!"), "plantedLive"):
            assert secret not in run.out + run.err
        return run.out + run.err

    def deploy(self, *options, **how):
        return self.hassay("deploy", *options, **how)
