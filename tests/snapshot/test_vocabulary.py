import subprocess

from hassay.project.settings import Paths
from hassay.project.vocabulary import words_in
from support import write


def test_only_what_may_be_committed_makes_an_id_public(tmp_path):
    files = {
        ".gitignore": "private/\nmy notes.txt\n",
        "automations.yaml": "entity_id: switch.plug_a4cf129b07e1",
        "packages/my notes.txt": "switch.plug_b4cf129b07e1",
        "private/a.yaml": "entity_id: switch.plug_c4cf129b07e1",
    }
    subprocess.run(["git", "init", "-q", write(tmp_path, files)], check=True)
    ids = {word for word in words_in(tmp_path, Paths()) if word.startswith("switch.")}
    assert ids == {"switch.plug_a4cf129b07e1"}
