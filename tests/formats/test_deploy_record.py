"""Every release can undo the deploy that an earlier one made.

The sample is a target's folder after two deploys. The second changed automations.yaml and a
dashboard, removed packages/fan.yaml and added packages/pump.yaml.
"""

import shutil
from pathlib import Path

import pytest

from hassay.deploy.lovelace import fingerprint
from hassay.deploy.session import open_session
from hassay.deploy.target import records
from hassay.deploy.target.folder import checksum
from site_under_test import contents
from support import hassay, write

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture
def live(tmp_path):
    settings = '[deploy]\nfolder = "live"\nrestart_command = "touch ../restarted"'
    write(tmp_path, {"hassay.toml": settings})
    return shutil.copytree(SAMPLES / "deploy-record-1", tmp_path / "live")


def recorded(repository, part, kind):
    with open_session(repository) as session:
        return records.load(session.target(part), records.RECORD, kind)


def checksums(folder):
    return {name: checksum(content) for name, content in contents(folder).items()}


def test_format_1_of_the_files(tmp_path, live):
    assert recorded(tmp_path, "ha", records.Record).checksums == checksums(live)
    run = hassay("deploy", tmp_path, "--rollback", "--only", "ha")
    assert run.status == 0, run.out + run.err
    assert "alias: Welcome\n" in (live / "automations.yaml").read_text()
    assert [path.name for path in live.glob("packages/*")] == ["fan.yaml"]
    assert recorded(tmp_path, "ha", records.Record).checksums == checksums(live)


def test_format_1_of_the_dashboards(tmp_path, live):
    old, new = ({"views": [{"title": title}]} for title in ("Old", "New"))
    record = recorded(tmp_path, "lovelace", records.DashboardRecord)
    assert (record.replaced, record.created) == ({"dashboard-wall": old}, [])
    assert record.before.checksums == {"dashboard-wall": fingerprint(old)}
    assert record.checksums == {"dashboard-wall": fingerprint(new)}
    assert record.is_finished and not record.about.is_rollback


@pytest.mark.parametrize("name", ["ha/last/about.json", "lovelace/record.json"])
def test_a_later_format_is_refused(tmp_path, live, name):
    path, before = live / ".hassay" / name, contents(live)
    path.write_text(path.read_text().replace('"format": 1', '"format": 2'))
    run = hassay("deploy", tmp_path, "--rollback")
    assert run.status == 2
    assert f"{name}: format is 2, and this hassay reads 1" in run.err
    assert contents(live) == before
