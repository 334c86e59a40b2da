"""What is wrong with the head and was not with the base, and what the history did not reach."""

from collections.abc import Collection, Iterator

from hassay.base.wording import count
from hassay.check.engine_tiers import observe
from hassay.client.parallel import in_parallel
from hassay.client.process import RequestRefused
from hassay.diff.changes.counterparts import logic_of
from hassay.diff.problems import Noticed, Seen, kind_of, not_in_base
from hassay.findings.messages import without_python
from hassay.logic.routines import Routine
from hassay.privacy.masking import mask
from hassay.project.project import Project
from hassay.replay.side import Side
from hassay.rules.base import ENGINE_TIERS
from hassay.source.problems import Problem, Skip

_RUN = ("automation", "script")


def at_start_up(base: Side, head: Side) -> Noticed:
    """What no longer validates or loads, new repair issues, and entities lost to an upgrade."""
    (old, had), (new, has) = in_parallel(_start_up, (base, head), 2)
    yield from not_in_base(base.project, old, head.project, new)
    versions = base.project.ha_version, head.project.ha_version
    for name in sorted(had - has) if versions[0] != versions[1] else ():
        definition = head.wiring.defined.get(name)
        if definition or name not in base.wiring.defined:  # else it was deleted on purpose
            node = definition.heading if definition else head.project.configuration.root
            message = f"{name} exists on Home Assistant {versions[0]} and not on {versions[1]}"
            yield "vanished-entity", Problem(node, message, "see the release notes")


def _start_up(side: Side) -> tuple[list[Seen], set[str]]:
    seen = [(r, p) for r, p in observe(side.engines, ENGINE_TIERS) if isinstance(p, Problem)]
    try:
        with side.engines.take() as engine, engine.open() as home:
            states = home.states()
    except RequestRefused:  # which `observe` has reported
        states = {}
    return seen, {n for n, state in states.items() if not state["attributes"].get("restored")}


def new_errors(base: Side, head: Side) -> Noticed:
    # An automation that is only renamed keeps its old errors.
    renamed = {
        f'{old.domain} "{old.name}"': f'{new.domain} "{new.name}"'
        for old in base.project.routines
        if (new := base.counterparts.get(old))
    }
    known = {kind_of((renamed.get(who) or who, text)) for who, text in base.errors}
    for (who, text), (node, times) in head.errors.items():
        if kind_of((who, text)) not in known:
            often = f" {count(times, 'time')}" if " " in who and times > 1 else ""
            message = mask(f"{who} raised{often}: {without_python(text)}")
            yield "new-error", Problem(node, message, "give a default, or guard the step")


def unexercised(
    base: Side, head: Side, covered: set[tuple[int, str]], differing: Collection[Routine | None]
) -> Iterator[Skip]:
    for position, routine in enumerate(head.project.routines):
        before = head.counterparts.get(routine)
        if routine.domain not in _RUN or (before and logic_of(before) == logic_of(routine)):
            continue
        what = f'"{routine.name}" at {routine.heading.location}'
        if not head.runs[routine] and not (before and base.runs[before]):
            yield Skip(
                what, f"it {'has changed' if before else 'is new'}, and the history never ran it"
            )
            continue
        old = [part.node.plain() for part in before.walk()] if before else []
        # A changed trigger that no longer fires has shown what it does.
        roles = ("action",) if routine in differing else ("action", "trigger", "condition")
        for part in routine.walk():
            is_new = part.role in roles and not part.children and part.node.plain() not in old
            if is_new and (position, part.path) not in covered:
                noun = "step" if part.role == "action" else part.role
                why = f"the history never reached its changed {noun} at {part.node.location}"
                yield Skip(what, why)
                break
    for routine in _deleted(base):
        if not base.runs[routine]:
            yield Skip(f'"{routine.name}"', "it was deleted, and the history never ran it")


def deleted_to_no_effect(base: Side, differing: Collection[Routine | None]) -> list[str]:
    """Those that ran, and made no call or only such as another makes now."""
    return [f'"{r.name}"' for r in _deleted(base) if base.runs[r] and r not in differing]


def _deleted(base: Side) -> list[Routine]:
    return [r for r in base.project.routines if r.domain in _RUN and r not in base.counterparts]


def are_the_same(old: Project, new: Project) -> bool:
    def content(project: Project) -> object:
        configuration = project.configuration
        files = {"": configuration.root, **configuration.blueprints, **project.macros}
        return project.ha_version, {name: node.plain() for name, node in files.items()}

    return content(old) == content(new)
