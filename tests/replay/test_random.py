from hassay.project.project import Project
from hassay.replay.history.sources import Source
from hassay.replay.run import Options, replay
from support import LATEST, write

ROLL = """
  - alias: {0}
    triggers: {{trigger: state, entity_id: sensor.a}}
    actions:
      - delay: "{{{{ range(5, 900) | random }}}}"
      - {{action: notify.phone, data: {{message: "{0} {{{{ range(999) | random }}}}"}}}}
"""


def test_a_new_automation_does_not_change_anothers_random_choices(tmp_path):
    rows = "".join(f"sensor.a,{n},2026-06-15T1{n}:00:00Z\n" for n in range(4))
    write(tmp_path, {"h.csv": f"entity_id,state,last_changed\n{rows}"})
    texts = ("automation:" + "".join(map(ROLL.format, names)) for names in ("A", "BA"))
    folders = (write(tmp_path / str(len(text)), {"configuration.yaml": text}) for text in texts)
    report = replay(*(Project(f, LATEST) for f in folders), Options(Source(tmp_path / "h.csv"), ""))
    assert [effect.name for effect in report.effects] == ["B"]
