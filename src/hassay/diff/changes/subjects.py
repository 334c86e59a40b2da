"""The automations, scripts and computed entities that a change can affect."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from hassay.diff.changes.counterparts import counterparts
from hassay.diff.changes.version import RUN, Version
from hassay.ha.domains import SET_BY_PEOPLE, domain_of
from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.logic.steps import Call, FireEvent, SetVariables
from hassay.logic.triggers import EventTrigger
from hassay.project.definitions import slug
from hassay.source.nodes import Node


class Site(NamedTuple):
    """A part in one version. `via` are the calls that lead to it, if it is in another's script."""

    version: Version
    routine: Routine
    part: Part
    via: tuple[Part, ...] = ()


Hunk = list[Site]  # parts of the base, and those that the head has in their place


@dataclass(eq=False)
class Subject:
    """What a situation sets off, or looks at."""

    name: str
    versions: tuple[Version, Version]
    routines: dict[Version, Routine]
    entity: str = ""
    hunks: list[Hunk] = field(default_factory=list)  # with none, all of it is tried
    edits: list[Site] = field(default_factory=list)  # those of its own parts that were edited
    is_edited: bool = True  # if not, only something that it uses was


class Changes:
    def __init__(self, base: Version, head: Version) -> None:
        self.base, self.head = self.versions = base, head
        self.counterparts = counterparts(base.routines, head.routines)
        self._macros_differ = _texts(base) != _texts(head)

    def everything(self) -> list[Subject]:
        """For two releases, where any part may behave differently."""
        entities = (name for name in self.head.entities if self.head.holder(name))
        return [*map(self._of_entity, entities), *map(self._of_routine, self.head.routines)]

    @cached_property
    def subjects(self) -> list[Subject]:
        """Entities, then automations, then scripts, so that each can build on those before."""
        found = {self.owner(r): self._of_routine(r) for r in self._edited_routines()}
        for subject in found.values():
            subject.hunks = self._hunks(subject)
            subject.edits = [site for hunk in subject.hunks for site in hunk]

        def add(site: Site, hunk: Hunk) -> None:
            routine = self.owner(site.routine)
            if routine not in found:
                found[routine] = self._of_routine(routine)
                found[routine].is_edited = False
            found[routine].hunks.append(hunk)

        for site in self._users():
            add(site, [site])
        for script in [s for r, s in found.items() if r.domain == "script"]:
            for site, hunk in list(self._through_callers(script)):
                add(site, hunk)
        entities = list(map(self._of_entity, self.altered))
        for subject in entities:
            subject.hunks = self._hunks(subject) if len(subject.routines) == 2 else []
        return [*entities, *(s for kind in RUN for r, s in found.items() if r.domain == kind)]

    def owner(self, routine: Routine) -> Routine:
        """The head's, if it has it."""
        return self.counterparts.get(routine, routine) if routine in self._old else routine

    @cached_property
    def altered(self) -> list[str]:
        """The computed entities whose definition is new, gone or changed."""
        old, new = self.base.entities, self.head.entities
        found = [name for name in old | new if not self._is_same_entity(name)]
        # With a unique id, an entity keeps its id in a live home, whatever it is now called.
        lone = {
            name: (domain_of(name), unique_id, version.entity_form(name))
            for version, other in ((self.base, new), (self.head, old))
            for name in version.entities.keys() - other.keys()
            if (unique_id := version.wiring.defined[name].unique_id)
        }
        twins = Counter(lone.values())
        return [name for name in found if name not in lone or twins[lone[name]] == 1]

    @cached_property
    def derived(self) -> dict[str, list[str]]:
        """Each entity that is altered or computed from one that is, with those that are."""
        found: dict[str, list[str]] = {}
        for version in self.versions if self.altered else ():
            for name in version.entities:
                if behind := [n for n in version.wiring.upstream([name]) if n in self.altered]:
                    found[name] = list(dict.fromkeys([*found.get(name, ()), *behind]))
        return found

    def computed_from(self, entity_id: str) -> list[str]:
        """It, and what is computed from it and from no other altered entity."""
        behind = (name for name, altered in self.derived.items() if altered == [entity_id])
        return list(dict.fromkeys((entity_id, *behind)))

    def is_settable(self, entity_id: str) -> bool:
        """To give a state to what the change computes would hide the change."""
        return entity_id not in self.derived or domain_of(entity_id) in SET_BY_PEOPLE

    def followers(self, subject: Subject) -> list[Routine]:
        """The unchanged automations that what it does can trigger, in either version."""
        found = []
        for version, routine in subject.routines.items() if subject in self.subjects else ():
            wiring = version.wiring
            makers = [routine, *wiring.scripts_called_by(routine)]
            written = {use.entity for r in makers for use in wiring.uses(r) if use.how == "writes"}
            events = {step.event_type.text for r in makers for step in r.find(FireEvent)}
            for other in version.routines:
                heard = {n for trigger in other.triggers for n in wiring.targets(trigger)}
                kinds = {t.text for one in other.find(EventTrigger) for t in one.event_types}
                if {*heard, wiring.entity_of(other)} & written or kinds & events:
                    found.append(self.owner(other))
        return [routine for routine in dict.fromkeys(found) if routine not in self._examined]

    def others(self) -> list[str]:
        """The integrations with changes that are no part of any subject."""
        old, new = map(_other_entries, self.versions)
        return sorted(domain for domain in old | new if old.get(domain) != new.get(domain))

    @cached_property
    def _examined(self) -> set[Routine]:
        return {routine for subject in self.subjects for routine in subject.routines.values()}

    @cached_property
    def _old(self) -> set[Routine]:
        return set(self.base.routines)

    def _edited_routines(self) -> Iterator[Routine]:
        for new in self.head.routines:
            old = self.counterparts.get(new)
            is_same = old and (
                self._is_untouched(old.body, new.body)
                or self.base.forms(old).whole(old.body) == self.head.forms(new).whole(new.body)
            )
            # A script is called by its key.
            if not (old and is_same) or (new.domain == "script" and old.key != new.key):
                yield new
        yield from (old for old in self.base.routines if old not in self.counterparts)

    def _is_untouched(self, old: Node, new: Node) -> bool:
        text = repr(old.plain())
        return text == repr(new.plain()) and not (self._macros_differ and "import" in text)

    def _is_same_entity(self, name: str) -> bool:
        if not all(name in version.entities for version in self.versions):
            return False
        old, new = (h.body if (h := v.holder(name)) else v.entities[name] for v in self.versions)
        return self._is_untouched(old, new) or (
            self.base.entity_form(name) == self.head.entity_form(name)
        )

    def _of_routine(self, routine: Routine) -> Subject:
        pair = (self.counterparts.get(routine), routine)
        routines = {self.base if r in self._old else self.head: r for r in pair if r}
        return Subject(routine.name, self.versions, routines)

    def _of_entity(self, name: str) -> Subject:
        holders = {v: r for v in self.versions if (r := v.holder(name))}
        return Subject(name, self.versions, holders, name)

    def _hunks(self, subject: Subject) -> list[Hunk]:
        sites: list[list[Site]] = []
        forms: list[list[Hashable]] = []
        for version in self.versions:
            routine = subject.routines.get(version)
            # A variable counts as part of whatever reads it.
            own = [
                Site(version, routine, part)
                for part in (routine.walk() if routine else ())
                if routine and not isinstance(part, SetVariables)
            ]
            of = version.forms(routine)
            sites.append(own)
            forms.append([(_nesting(site.part), of.own(site.part)) for site in own])
        matcher = SequenceMatcher(None, forms[0], forms[1], autojunk=False)
        return [
            [*sites[1][start:end], *sites[0][old_start:old_end]]
            for tag, old_start, old_end, start, end in matcher.get_opcodes()
            if tag != "equal"
        ]

    def _users(self) -> Iterator[Site]:
        """The parts that use an altered entity or notify group. Either version's will do."""
        old, new = map(_notify_groups, self.versions)
        actions = {name for name in old | new if old.get(name) != new.get(name)}
        for routine in self.head.routines if self.derived or actions else ():
            uses = (use for use in self.head.wiring.uses(routine) if use.entity in self.derived)
            parts = [use.part or next(routine.walk(), None) for use in uses]
            parts += [call for call in routine.find(Call) if call.name in actions]
            yield from (Site(self.head, routine, part) for part in dict.fromkeys(parts) if part)

    def _through_callers(self, script: Subject) -> Iterator[tuple[Site, Hunk]]:
        """Each hunk of a script again, as each automation that runs the script comes to it."""
        ways: dict[Routine, dict[Version, tuple[Routine, tuple[Part, ...]]]] = defaultdict(dict)
        for version, routine in script.routines.items():
            chains: dict[Routine, tuple[Part, ...]] = {routine: ()}
            pending = [routine]
            for callee in pending:
                for use in version.wiring.users(version.wiring.entity_of(callee) or "", "calls"):
                    if use.part and use.routine not in chains:
                        chains[use.routine] = (use.part, *chains[callee])
                        pending.append(use.routine)
            # With no automation to run it, a script that does may still show more than it can.
            callers = [r for r in chains if r.domain == "automation"] or [
                r for r in chains if r.domain == "script" and r is not routine
            ]
            for caller in callers:
                ways[self.owner(caller)][version] = caller, chains[caller]
        for by_version in ways.values():
            version, (caller, chain) = next(reversed(by_version.items()))
            call = Site(version, caller, chain[0])
            for hunk in script.hunks or [[]]:
                led = [s._replace(via=way[1]) for s in hunk if (way := by_version.get(s.version))]
                yield call, led or [call]


def _texts(version: Version) -> dict[str, str]:
    return {name: node.text for name, node in version.project.macros.items()}


def _nesting(part: Part) -> Hashable:
    return (part.branch and part.branch.kind, part.parent and _nesting(part.parent))


def _notify_groups(version: Version) -> dict[str, Hashable]:
    entries = version.project.configuration.listed("notify")
    return {
        f"notify.{slug(entry['name'].value)}": version.forms().value(entry)
        for entry in entries
        if entry["platform"].text == "group"
    }


def _other_entries(version: Version) -> dict[str, Counter[Hashable]]:
    """Entry by entry, so that a move between files is no change."""
    found: dict[str, Counter[Hashable]] = defaultdict(Counter)
    covered, forms = set(version.entities.values()), version.forms()
    for domain, sections in version.project.configuration.by_domain.items():
        for body in (s.body for s in sections if domain not in (*RUN, "template")):
            entries = [(None, item) for item in body.as_list()] if body.is_list else body.items()
            for key, entry in entries:
                is_group = domain == "notify" and entry["platform"].text == "group"
                if key != "packages" and not is_group and covered.isdisjoint(entry.walk()):
                    found[domain][key, forms.value(entry)] += 1
    return found
