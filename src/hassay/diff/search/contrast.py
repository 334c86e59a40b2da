"""What one subject did differently in one trial, less what only comes of something made up."""

from collections.abc import Hashable
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any

from hassay.diff.calls import SideCall
from hassay.diff.changes.subjects import Changes, Site, Subject
from hassay.diff.changes.version import Version
from hassay.diff.problems import kind_of
from hassay.diff.search.comparing import (
    Divergence,
    StateDifference,
    calls_that_differ,
    states_that_differ,
)
from hassay.diff.search.errors import Raised
from hassay.diff.search.stage import Seen, Stages
from hassay.ha.domains import domain_of, names, written_targets
from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.logic.steps import Call, Command, Compound, SetVariables
from hassay.protocol import Call as Recorded

_MOST_WATCHED = 40
_ONLY_A_RECORD = names("script scene button input_button notify")  # of when it was last used

ErrorKind = tuple[Routine | str, Hashable]


class Contrast:
    def __init__(self, changes: Changes, subject: Subject, stages: Stages) -> None:
        self._changes, self._subject, self._stages = changes, subject, stages
        self.followers = changes.followers(subject)
        # The subject and the scripts that it runs.
        self._own = {
            version: [routine, *version.wiring.scripts_called_by(routine)]
            for version, routine in subject.routines.items()
        }

    @cached_property
    def watched(self) -> list[str]:
        if self._subject.entity:
            return self._changes.computed_from(self._subject.entity)[:_MOST_WATCHED]
        written = (
            use.entity
            for version, routines in self._own.items()
            for routine in routines
            for use in version.wiring.uses(routine)
            if use.how == "writes" and domain_of(use.entity) not in _ONLY_A_RECORD
        )
        return list(dict.fromkeys(written))[:_MOST_WATCHED]

    def kind_of(self, error: Raised) -> ErrorKind:
        owner = error.owner
        owner = self._changes.owner(owner) if isinstance(owner, Routine) else owner
        return owner, kind_of(("", error.reason))

    def divergences(self, old: Seen, new: Seen) -> list[Divergence]:
        subject, changes = self._subject, self._changes
        before, after = ({self.kind_of(e) for e in self._halts(seen)} for seen in (old, new))
        kinds = {"base": (before, new), "head": (after, old)}
        stopped = {
            side for side, (own, other) in kinds.items() if own - {*map(self.kind_of, other.errors)}
        }
        differing = calls_that_differ(old.calls, new.calls, changes.counterparts)
        for group in (one.group for one in differing):
            # What a run did not get to says nothing.
            group.gone = [] if "head" in stopped else group.gone
            group.new = [] if "base" in stopped else group.new
            if self._is_left_to_chance:
                group.altered = [(a, b) for a, b in group.altered if a.target != b.target]
        differing = [one for one in differing if one.group.calls]
        if subject.entity:
            found = [replace(one, owner=subject.entity) for one in differing if not one.owner]
            for name in self.watched if not stopped else ():
                if states := self._states(old, new, name, name == subject.entity):
                    found.append(Divergence(name, states=states))
            return found
        owner = changes.owner(next(iter(subject.routines.values())))
        if before or after:
            differing = differing or self._attempts_that_differ(old, new)
        if differing or stopped:
            return [one for one in differing if one.owner in (owner, *self.followers)]
        # As when two calls change places, or one goes to an automation.
        ends = [replace(seen, samples=seen.samples[-1:]) for seen in (old, new)]
        states = [
            one._replace(steps=len(new.samples) - 1)
            for name in self.watched
            if name not in changes.derived and all(stage.has(name) for stage in self._stages)
            for one in states_that_differ(ends[0], ends[1], name, False)
        ]
        return [Divergence(owner, states=states, calls=[*old.calls, *new.calls])] * bool(states)

    def requests_that_differ(self, old: Seen, new: Seen) -> list[Divergence]:
        """What it asks of scripts and computed entities, whatever those then do.

        Only what both versions can ask counts, or steps that move into a script would.
        """
        before, after = map(self._requests, self._changes.versions, (old, new))
        differing = calls_that_differ(before, after, self._changes.counterparts)
        for group in (one.group for one in differing):
            group.gone = [] if self._halts(new) else group.gone
            group.new = [] if self._halts(old) else group.new
            group.altered = [] if self._is_left_to_chance else group.altered
        return [one for one in differing if one.group.calls]

    def _requests(self, version: Version, seen: Seen) -> list[SideCall]:
        found, routine = [], self._subject.routines.get(version)
        for time, action, written in seen.requests:
            targets = written_targets(written)
            if (action, *sorted(targets)) in self._asked_by_both:
                data = {key: value for key, value in written.items() if key != "entity_id"}
                if action == "script.turn_on" and len(targets) == 1:
                    action, targets, data = targets[0], [], data.get("variables", {})
                call = _call(time, action, targets, data)
                moment = datetime.fromisoformat(time).timestamp()
                found.append(SideCall(version.name, moment, call, routine))
        return found

    @cached_property
    def _asked_by_both(self) -> set[tuple[str, ...]]:
        """Each action with its targets, but for the scripts that were edited too."""
        changes, subject = self._changes, self._subject
        if subject.entity or not subject.is_edited or len(subject.routines) < 2:
            return set()
        edited = [r for one in changes.subjects if one.is_edited for r in one.routines.values()]
        old, new = (
            {
                (call.name, *sorted(version.wiring.targets(call)))
                for call in routine.find(Call)
                if call.scripts
                or any(map(version.wiring.is_computed, version.wiring.targets(call)))
                if not any(_runs(version, call, one) for one in edited if one.domain == "script")
            }
            for version, routine in subject.routines.items()
        )
        return old & new

    def parting(self, old: Seen, new: Seen) -> Site | None:
        """The first step that both versions have, and that only one of them came to."""
        steps = self._shared_steps
        came = [{steps[part][0] for part in seen.reached if part in steps} for seen in (old, new)]
        return next(
            (
                site
                for part, (form, site) in steps.items()
                if form in came[0] ^ came[1] and (part in old.reached or part in new.reached)
            ),
            None,
        )

    @cached_property
    def _shared_steps(self) -> dict[Part, tuple[Hashable, Site]]:
        found = {
            part: (forms.own(part), Site(version, routine, part))
            for version, routine in self._subject.routines.items()
            for forms in [version.forms(routine)]
            for part in routine.walk()
            if part.role == "action" and not isinstance(part, Compound | SetVariables)
        }
        base, head = (
            {form for form, site in found.values() if site.version is version}
            for version in self._changes.versions
        )
        return {part: entry for part, entry in found.items() if entry[0] in base & head}

    def _halts(self, seen: Seen) -> list[Raised]:
        """The errors that may come only of a value that hassay made up."""
        involved = {self._subject.entity, *self.followers}
        involved |= {self._changes.owner(r) for routines in self._own.values() for r in routines}
        return [e for e in seen.errors if e.cause == "made up" and self.kind_of(e)[0] in involved]

    def _attempts_that_differ(self, old: Seen, new: Seen) -> list[Divergence]:
        """A command that raised on something made up counts as made, though its data is unknown."""
        sides = dict(zip(self._changes.versions, (old, new), strict=True))
        before, after = (self._attempts(version, seen) for version, seen in sides.items())
        differing = calls_that_differ(before, after, self._changes.counterparts)
        for group in (one.group for one in differing):
            group.altered = [p for p in group.altered if all(made.target[1] for made in p)]
            for calls, other in ((group.gone, new), (group.new, old)):
                asked = {part.name for part in other.reached if isinstance(part, Command)}
                # The other side must have run to its end, and by no step that may do the same.
                is_clear = not self._halts(other) and "" not in asked
                calls[:] = [made for made in calls if is_clear and made.target[0] not in asked]
        return [one for one in differing if one.group.calls]

    def _attempts(self, version: Version, seen: Seen) -> list[SideCall]:
        routine = self._subject.routines.get(version)
        reached = [part for part in routine.walk() if part in seen.reached] if routine else []
        commands = [part for part in reached if isinstance(part, Command) and part.name]
        found: dict[tuple[Part, int], SideCall] = {}
        for error in self._halts(seen):
            if error.owner is routine:
                steps = [step for step in commands if step.node.location == error.node.location]
            else:
                steps = [step for step in commands if _runs(version, step, error.owner)]
            if len(steps) == 1 and error.time:
                targets = [] if steps[0].target.is_templated else version.wiring.targets(steps[0])
                call = _call(error.time.isoformat(), steps[0].name, targets, {})
                moment = error.time.timestamp()
                found[steps[0], round(moment)] = SideCall(version.name, moment, call, routine)
        return list(found.values())

    def _states(self, old: Seen, new: Seen, name: str, is_own: bool) -> list[StateDifference]:
        """An entity that a version no longer computes may still be there, as a stand-in."""
        versions = self._changes.versions
        for seen, version in zip((old, new), versions, strict=True):
            for _, states in seen.samples if name not in version.entities else ():
                states.pop(name, None)
        if domain_of(name) in _ONLY_A_RECORD and all(name in v.entities for v in versions):
            return []
        return states_that_differ(old, new, name, is_own)

    @cached_property
    def _is_left_to_chance(self) -> bool:
        """Whether it picks its data at random, and no step that makes the data has changed."""
        sites = [site for hunk in self._subject.hunks for site in hunk]
        nodes = (node for own in self._own.values() for r in own for node in r.body.walk())
        is_random = any(node.is_template and "random" in node.text for node in nodes)
        return is_random and all(site.part.role != "action" for site in sites)


def _call(time: str, action: str, entity_ids: list[str], data: dict[str, Any]) -> Recorded:
    return Recorded(
        time=time, action=action, entity_id=entity_ids, data=data, source=None, node=None
    )


def _runs(version: Version, step: Command, script: Routine | str) -> bool:
    called = step.scripts if isinstance(step, Call) else []
    scripts = [r for r in version.routines if called and f"{r.domain}.{r.key}" in called]
    return any(script in (one, *version.wiring.scripts_called_by(one)) for one in scripts)
