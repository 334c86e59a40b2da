"""The settings on the page about deploying. The tests in live/ run its commands."""

import re
import tomllib

import pytest

from hassay.project.settings import Deploy, GrafanaDeploy, parse_settings
from support import ROOT

PAGE = (ROOT / "docs/deploy.md").read_text()


def test_the_example_settings_work_together(tmp_path):
    deploy = parse_settings(tmp_path, "".join(re.findall(r"```toml\n(.*?)```", PAGE, re.S))).deploy
    assert deploy.url and deploy.ssh and deploy.dashboards and deploy.grafana.through_ssh


@pytest.mark.parametrize(
    ("table", "model"), [("deploy", Deploy), ("deploy.grafana", GrafanaDeploy)]
)
def test_every_setting_is_listed_with_its_default(table, model):
    rows = PAGE.partition(f"| `[{table}]` |")[2].partition("\n\n")[0].splitlines()[2:]
    listed = {
        key: row.split("|")[2].strip(" `")
        for row in rows
        for key in re.findall(r"`(\w+)`", row.split("|")[1])
    }
    defaults = model().model_dump(exclude={"dashboards", "grafana"})
    assert listed.keys() == defaults.keys()
    for key, default in defaults.items():
        assert default is None or tomllib.loads(f"x = {listed[key]}")["x"] == default
