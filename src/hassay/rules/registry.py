"""Finds the built-in rules and a repository's own."""

import importlib
import inspect
import pkgutil
import runpy
import traceback
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from hassay.base.errors import CannotRun
from hassay.base.wording import did_you_mean
from hassay.project.settings import SETTINGS_FILE, Settings
from hassay.rules.base import Rule

_HERE = Path(__file__).parent


def built_in_rules() -> dict[str, Rule]:
    """From every file in each of this package's folders, by tier and then by id."""
    found = (
        rule
        for folder in pkgutil.iter_modules([str(_HERE)])
        if folder.ispkg
        for module in pkgutil.iter_modules(
            [str(_HERE / folder.name)], f"{__package__}.{folder.name}."
        )
        for rule in _rules_in(vars(importlib.import_module(module.name)))
    )
    return {rule.id: rule for rule in sorted(found, key=lambda rule: (rule.tier, rule.id))}


def all_rules(root: Path, settings: Settings) -> dict[str, Rule]:
    rules = built_in_rules()
    for name in settings.rule_files:
        for rule in _user_rules(root, name):
            if rules.setdefault(rule.id, rule) is not rule:
                raise CannotRun(f"{name}: there is already a rule called {rule.id}")
    for name in settings.rules:
        if name not in rules:
            raise CannotRun(f"{SETTINGS_FILE}: {no_such_rule(name, rules)}")
    return rules


def no_such_rule(name: str, known: Iterable[str]) -> str:
    hint = did_you_mean(name, known) or "`hassay explain` lists the rules"
    return f"there is no rule called {name}; {hint}"


def _failure_in(name: str, path: Path, error: BaseException) -> CannotRun:
    """An exception in a user's rule file, by its line there."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(path)]
    place = f"{name}:{lines[-1]}" if lines else name
    return CannotRun(f"{place}: {type(error).__name__}: {error}")


def _user_rules(root: Path, name: str) -> list[Rule]:
    path = root / name
    if not path.is_file():
        raise CannotRun(f"{SETTINGS_FILE}: rule_files: {name} does not exist")
    try:
        rules = list(_rules_in(runpy.run_path(str(path))))
    except (Exception, SystemExit) as error:
        raise _failure_in(name, path, error) from None
    if not rules:
        raise CannotRun(f"{name}: the file defines no rule; mark a function with @rule")
    return [_guarded(rule, name, path) for rule in rules]


def _guarded(rule: Rule, name: str, path: Path) -> Rule:
    def check(project: Any) -> Any:
        try:
            return list(rule.check(project) or ()) if rule.check else []
        except (Exception, SystemExit) as error:
            raise _failure_in(name, path, error) from None

    return replace(rule, check=check)


def _rules_in(namespace: Mapping[str, Any]) -> Iterator[Rule]:
    page = inspect.cleandoc(namespace.get("__doc__") or "")
    for value in namespace.values():
        if isinstance(value, Rule):
            yield replace(value, page=value.page or page)
