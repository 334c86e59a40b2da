"""Each kind of file, as people and Windows save it, is read as a clean one is."""

import pytest

from hassay.base.errors import CannotRun
from hassay.check.run import check
from hassay.privacy.masking import forget, remembered
from hassay.project.project import Project
from hassay.project.settings import parse_settings
from hassay.replay.history.exported import read_export
from hassay.testing.files import read_cases
from support import STATIC, findings, write

ACCEPTED = {"rule": "unknown-entity", "tier": 3, "file": "pièce jointe.yaml", "line": 2}
FILES = {
    "configuration.yaml": "group: !include pièce jointe.yaml\nzone: {name: !secret place}\n",
    "pièce jointe.yaml": "all:\n  - light.old\n  - light.hall\n  - light.soon\n  - light.gone\n",
    "secrets.yaml": "# privé\nplace: Crèche\n",
    "tests/fixtures/ci_secrets.yaml": "place: École\n",
    "hassay.toml": '# réglages\n[paths]\nlovelace = ["mes écrans/*.json"]\n',
    "mes écrans/a.json": {"views": [{"title": "É", "cards": [{"type": "tile", "entity": "a.b"}]}]},
    "grafana/a.json": {"title": "Énergie", "uid": "a", "panels": []},
    "tests/fixtures/entities.txt": "# à jour\nlight.hall\n",
    "tests/fixtures/entities_allow.txt": "light.soon  # bientôt\n",
    "tests/fixtures/baseline.json": {
        "format": 1,
        "findings": [{**ACCEPTED, "message": "light.old does not exist"}],
    },
    "tests/é.test.yaml": "tests:\n  - name: é\n    steps:\n      - expect: {sensor.a: café}\n",
    "history.csv": "entity_id,state,last_changed\nperson.a,Crèche,2026-06-15T10:00:00Z\n",
}
SAVED = {
    "Windows line ends": lambda data: data.replace(b"\n", b"\r\n"),
    "a byte-order mark": lambda data: b"\xef\xbb\xbf" + data,
    "blank rows": lambda data: b"\n" + data.replace(b"\n", b"\n\n  \n"),
    "no last line end": bytes.rstrip,
}


def understood(folder):
    forget()
    project = Project(folder)
    report = check(project, STATIC)
    return (
        [(f.file, f.message) for f in report.findings if f.severity == "error"],
        report.summary,
        project.configuration.root.plain(),
        sorted({known.value for known in remembered()}),
        [case.error or case.test for case in read_cases(folder, folder / "tests/é.test.yaml")],
        list(read_export(folder / "history.csv")),
    )


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    found = errors, summary, _, secrets, _, _ = understood(
        write(tmp_path_factory.mktemp("a"), FILES)
    )
    assert [file for file, _ in errors] == ["mes écrans/a.json", "pièce jointe.yaml"]
    assert summary[1:] == ["Allowlisted: light.soon", "Accepted by the baseline: 1 finding"]
    assert secrets == ["Crèche", "École"]
    return found


@pytest.mark.parametrize("way", SAVED)
def test_the_result_is_the_same(tmp_path, clean, way):
    folder = write(tmp_path / "my hôme", FILES)
    for name in FILES:
        (folder / name).write_bytes(SAVED[way]((folder / name).read_bytes()))
    assert understood(folder) == clean


@pytest.mark.parametrize("name", FILES)
def test_another_encoding_is_named_with_its_file(tmp_path, name):
    write(tmp_path, FILES)
    (tmp_path / name).write_bytes((tmp_path / name).read_text().encode("utf-16"))
    try:
        errors, *_, tests, _ = understood(tmp_path)
        told = [*map(": ".join, errors), *map(str, tests)]
    except CannotRun as error:
        told = [str(error)]
    assert any(name in line and "UTF-8" in line for line in told), told


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("hassay.toml", 'ha_version =\xa0"2026.6.1"', "no-break space"),
        ("hassay.toml", "\nha_version = “2026.6.1”\n", "curly quotes"),
        ("secrets.yaml", "place:\xa0a", "no-break space"),
        ("secrets.yaml", "place:\xa0a\nother: b", "no-break space"),
    ],
)
def test_a_pasted_character_that_breaks_a_file_is_named(tmp_path, name, text, cause):
    try:
        told = [finding.hint for finding in findings(write(tmp_path, {**FILES, name: text}), [0])]
    except CannotRun as error:
        told = [str(error)]
    assert any(cause in line for line in told), told


@pytest.mark.parametrize("text", ["", "\ufeff\r\n", "# nothing\n"])
def test_an_empty_list_of_entities_does_not_pass_for_no_list(tmp_path, text):
    write(tmp_path, {"configuration.yaml": "sun:", "tests/fixtures/entities.txt": text.encode()})
    with pytest.raises(CannotRun, match=r"entities\.txt: the file lists no entity; fill it"):
        Project(tmp_path)
    assert parse_settings(tmp_path, "", to_be_written=("snapshot", "entities"))
    snapshot = {"format": 1, "states": [{"entity_id": "light.a", "state": "on"}]}
    assert Project(write(tmp_path, {"tests/fixtures/snapshot.json": snapshot})).inventory.live
