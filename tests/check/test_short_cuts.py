"""Where a check rules most cases out cheaply, it finds what the long way finds."""

from random import Random

from yamllint import linter
from yamllint.config import YamlLintConfig

from hassay.base.wording import slips_of
from hassay.project.project import Project
from hassay.rules.files import yaml_style

NUMBERS = ["010", "0", "08", "'010'", '"06:00:00"', "06:00:00", "1.05", "a010", "-010", "100"]
LINES = ["k{}: {}", "k{}: [{}]", 'k{}: {{"a":{}}}', "k{}:\n  - {}", "k{}: {{{}: 1}}", "k{}: {} # x"]
ENDS = ["", "", "", " ", "  # yamllint disable-line "]


def test_every_slip_of_a_name_is_found():
    for name in ("ab", "hall", "light.porch", "sensor.rates"):
        cuts = [(name[:at], name[at:]) for at in range(len(name) + 1)]
        slips = {f"{start}x{end}" for start, end in cuts}
        slips |= {start + new + end[1:] for start, end in cuts[:-1] for new in ("", "x")}
        slips |= {start + end[1::-1] + end[2:] for start, end in cuts}
        assert set(slips_of(name.upper(), [*slips, f"xx{name}", f"xx{name[2:]}"])) == slips


def test_style_is_as_yamllint_finds_it(tmp_path):
    random, names = Random(0), [f"{number}.yaml" for number in range(150)]
    (tmp_path / "all").mkdir()
    (tmp_path / "configuration.yaml").write_text("script: !include_dir_named all\n")
    expected = set()
    for name in names:
        lines = [random.choice(LINES).format(at, random.choice(NUMBERS)) for at in range(2)]
        text = "".join(f"{line}{random.choice(ENDS)}\n" for line in lines)
        (tmp_path / "all" / name).write_text(text)
        found = list(linter.run(text, YamlLintConfig(yaml_style._RELAXED)))
        first = {p.rule: (p.line, p.column) for p in reversed(found)}
        expected |= {(f"all/{name}", *place, kind) for kind, place in first.items()}
    problems = yaml_style.check.check(Project(tmp_path))
    assert {(*problem.location, problem.subject) for problem in problems} == expected
    assert {kind for *_, kind in expected} == {"octal-values", "trailing-spaces"}
