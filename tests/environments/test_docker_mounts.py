"""The container's view of hassay's own files. A script stands in for Docker."""

import os
import sys

import pytest

from hassay.base.errors import CannotRun
from hassay.environments.docker import Container
from support import LATEST, write


def test_a_daemon_that_cannot_see_the_package_is_named(tmp_path, monkeypatch):
    """The probe runs here, where nothing is mounted."""
    script = f"""\
        #!/bin/sh
        [ "$1" = run ] || exit 0
        echo "$@" >{tmp_path}/options
        for code; do :; done
        exec {sys.executable} -c "$code"
        """
    (write(tmp_path, {"docker": script}) / "docker").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setenv("HASSAY_CACHE", str(tmp_path / "cache"))
    with pytest.raises(CannotRun, match=r'containers cannot see .* set runner = "local"'):
        Container(LATEST)
    options = (tmp_path / "options").read_text()
    assert "--cap-add DAC_OVERRIDE" in options and "--security-opt label=disable" in options
