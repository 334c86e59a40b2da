"""Rule pages, for `hassay explain` and, through `make docs`, docs/rules.md."""

from collections.abc import Iterable

from hassay.rules.base import GROUPS, Rule
from hassay.rules.registry import built_in_rules


def page(rule: Rule) -> str:
    return (
        f"## {rule.id}\n\nTier {rule.tier} ({GROUPS[rule.tier]}), {rule.severity}.\n\n{rule.page}"
    )


def index(rules: Iterable[Rule]) -> str:
    return "\n".join(f"{r.tier}  {r.severity:8}{r.id:28}{r.summary}" for r in _in_order(rules))


def reference() -> str:
    rules = _in_order(built_in_rules().values())
    rows = [f"| [{r.id}](#{r.id}) | {r.tier} | {r.severity} | {r.summary} |" for r in rules]
    table = "\n".join(["| Rule | Tier | Severity | Finds |", "|---|---|---|---|", *rows])
    note = "`make docs` writes this page from the rules' own files."
    return "\n\n".join(["# Rules", note, table, *map(page, rules)]) + "\n"


def _in_order(rules: Iterable[Rule]) -> list[Rule]:
    return sorted(rules, key=lambda rule: (rule.tier, rule.id))
