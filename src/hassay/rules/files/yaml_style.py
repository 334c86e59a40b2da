"""YAML style, by yamllint. Never blocks.

A repository's own `.yamllint` is honoured. Without one, a relaxed set applies that leaves line
length, line ends, spacing and indentation style alone. Each of yamllint's rules is reported
once for a file. Set `yaml-style = "off"` under `[rules]` to leave style out.
"""

import re
from collections.abc import Iterator
from contextlib import chdir
from typing import Any

import yamllint
from yaml import YAMLError

from hassay.base.errors import CannotRun
from hassay.base.files import MEGABYTE
from hassay.base.wording import count
from hassay.rules import Problem, Project, Skip, rule
from hassay.source.nodes import Location

_CONFIG_FILES = (".yamllint", ".yamllint.yaml", ".yamllint.yml")
_RELAXED = """
rules:
  trailing-spaces: enable
  octal-values: {forbid-implicit-octal: true, forbid-explicit-octal: false}
"""
# Without a bare number that starts with 0, or a comment to yamllint, those need only the lines.
_NEEDS_TOKENS = re.compile(r"""0(?<![\w.'"/-]0)(?<!\d:0)\d+(?![\w.'"/-]|:\d)|yamllint""")
_REPORTED_ELSEWHERE = ("key-duplicates", "new-lines")
_DISABLED = re.compile(r"# *yamllint disable-file *$", re.MULTILINE)
# yamllint takes about five seconds a megabyte.
_LARGEST = MEGABYTE


@rule("yaml-style", tier=0, severity="note", impact="housekeeping")
def check(project: Project) -> Iterator[Problem | Skip]:
    from yamllint import linter, parser
    from yamllint.rules import trailing_spaces

    own = next((name for name in _CONFIG_FILES if (project.root / name).is_file()), None)
    config = _config(project, own)
    memo = project.memo("yamllint", repr((yamllint.__version__, config.rules)))

    def lint(text: str) -> list[tuple[int, int, str, str]]:
        try:
            if not (own or _NEEDS_TOKENS.search(text)):
                settings, lines = config.rules[trailing_spaces.ID], parser.line_generator(text)
                found = (p for line in lines for p in trailing_spaces.check(settings, line))
                return [(p.line, p.column, trailing_spaces.ID, p.desc) for p in found]
            # Not `linter.run`, which first parses the file again for its syntax.
            problems = linter.get_cosmetic_problems(text, config, None)
            return [(p.line, p.column, p.rule, p.desc) for p in problems]
        except YAMLError:
            return []  # yaml-syntax has it

    for name, text in project.sources.texts.items():
        if not name.endswith((".yaml", ".yml")) or config.is_file_ignored(name):
            continue
        if _DISABLED.match(text) or Location(name) in project.sources.withheld:
            continue
        if len(text) > _LARGEST:
            yield Skip(f"the style of {name}", "the file is over 1 MB")
            continue
        by_rule: dict[str, list[tuple[int, int, str]]] = {}
        wanted = {entry.ID for entry in config.enabled_rules(name)}
        for line, column, kind, message in memo.get(text, lint):
            if kind in wanted and kind not in _REPORTED_ELSEWHERE:
                by_rule.setdefault(kind, []).append((line, column, message))
        for kind, ((line, column, message), *rest) in by_rule.items():
            more = f", and on {count(len(rest), 'more line')}" if rest else ""
            hint = f"correct it here{more}, or turn {kind} off in .yamllint"
            yield Problem(Location(name, line, column), f"{message} ({kind})", hint, subject=kind)
    memo.save()


def _config(project: Project, name: str | None) -> Any:
    from yamllint.config import YamlLintConfig, YamlLintConfigError

    try:
        with chdir(project.root):  # `extends` and `ignore-from-file` are relative
            return YamlLintConfig(project.sources.optional(name) if name else _RELAXED)
    except (YamlLintConfigError, OSError) as error:
        raise CannotRun(f"{name}: {error}") from None
