"""Variables that nothing sets, for the rules that tell why."""

from functools import lru_cache

from hassay.ha.domains import ENTITY_DOMAINS, names
from hassay.logic.templates import Expression
from hassay.project.project import Project
from hassay.rules.analysis.expressions import CLOCKS, consumer, is_allowed_to_be_undefined
from hassay.rules.analysis.sites import Site
from hassay.source.nodes import Kind, Node

_STEPS = ("action", "actions", "default", "else", "sequence", "then", "trigger", "triggers")
# Jinja's own, what every run has, and the names that are left unset on purpose.
_ALWAYS_SET = names(
    "context cycler dict joiner lipsum namespace range self undefined Undefined"
) | {*CLOCKS}


def unset_in(site: Site) -> list[Expression]:
    """The first use of each name that is not set there, and that the author takes to be."""
    found: dict[str, Expression] = {}
    for use in site.scope.unset(site.template):
        if use.is_reached and use.name not in _ALWAYS_SET and not is_allowed_to_be_undefined(use):
            found.setdefault(use.name, use)
    return [use for name, use in found.items() if not _may_be_set(site, name)]


def entity_written(use: Expression) -> str | None:
    """`light.hall`, where this is the `light` of it."""
    user = consumer(use)
    is_dotted = user is not None and user.kind == "attribute" and use.name in ENTITY_DOMAINS
    return f"{use.name}.{user.name}" if user and is_dotted else None


def _may_be_set(site: Site, name: str) -> bool:
    sites = site.owner.sites
    if any(node.kind in (Kind.BROKEN, Kind.INPUT, Kind.MADE_UP) for node in _blocks(site)):
        return True
    uses = (use for other in sites for use in other.template.variables if use.name == name)
    if any(map(_is_tested, uses)):
        return True
    passed = _passed(site.owner.project)
    domain = site.routine.domain if site.routine else "script"
    return not {name, "*" if domain == "automation" else name}.isdisjoint(passed.get(domain, ()))


def _is_tested(use: Expression) -> bool:
    """`x != undefined` works too, because one unset variable equals another."""
    parent = use.parent
    if parent and parent.kind in ("==", "!="):
        return any(
            one.kind == "variable" and one.name.lower() == "undefined" for one in parent.operands
        )
    return parent is not None and parent.callee in ("defined", "undefined")


def _blocks(site: Site) -> list[Node]:
    """Where variables may be set out of sight: what did not load, a secret, or an input."""
    nodes = list(site.owner.top.walk())
    blocks = [node[key] for node in nodes for key in ("variables", "trigger_variables")]
    # In a blueprint by itself, an input may stand for whole steps.
    steps = (s for node in nodes for key in _STEPS for s in (node[key], *node[key].as_list()))
    return [*blocks, *steps, *(node for node in nodes if node.kind is Kind.BROKEN)]


@lru_cache(maxsize=1)
def _passed(project: Project) -> dict[str, set[str]]:
    """The names that may reach an automation or a script in ways that the model does not follow."""
    to_automations, to_scripts = set(), set()
    for call in project.calls:
        given = call.data["variables"]
        if call.name == "automation.trigger":
            to_automations |= {"*"} if given.is_template else {str(key) for key, _ in given.items()}
        elif not call.name or (call.name.startswith("script.") and not call.scripts):
            to_scripts |= {str(key) for holder in (call.data, given) for key, _ in holder.items()}
    callers = [*project.dashboards, *project.configuration.bodies("alexa")]
    for node in (node for top in callers for node in top.walk() if node.is_mapping):
        for holder in (node[key] for key in ("data", "service_data", "variables") if key in node):
            to_scripts |= {str(key) for key, _ in holder.items()}
    return {"automation": to_automations, "script": to_scripts}
