"""Whether what a test checks could be otherwise in a live home, for something hassay made up."""

from collections.abc import Callable, Collection, Iterator, Mapping
from fnmatch import filter as matching

from hassay.client.engines import Engines
from hassay.client.home import Home
from hassay.ha.domains import ENTITY_DOMAINS, domain_of
from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.logic.steps import Command
from hassay.protocol import Guess
from hassay.source.nodes import Node
from hassay.testing.expectations import Unmet
from hassay.testing.made_up.attributes import Attribute
from hassay.testing.made_up.reach import Reach, decided_by
from hassay.testing.made_up.unknowns import Unknowns, unknowns_of
from hassay.testing.model import Step, WrittenState

_NO_PLACES = "areas, labels or devices, which no snapshot describes", "run `hassay snapshot`"
Doubt = tuple[str, str, Node | None, Reach]  # what was made up, its cure, where, and its effects


class MadeUp:
    """Follows one test. A guess fails it only if it can reach what the test checks."""

    def __init__(self, engines: Engines) -> None:
        self._engines = engines
        self._supplied: set[str] = set()
        self._attributes: set[Attribute] = set()  # those that the test has given
        self._changed: set[str] = set()
        self._has_waited = False

    def given(self, states: Mapping[str, WrittenState]) -> None:
        self._supplied.update(states)
        self._attributes.update(
            Attribute(e, n) for e, one in states.items() for n in one.attributes
        )

    def performed(self, step: Step) -> None:
        self._changed.update(step.set or ())
        self.given(step.set or {})
        self._has_waited |= step.verb.startswith("wait")

    def check(self, home: Home, step: Step) -> None:
        if step.expect:
            self.check_entities(home, step.expect)
        elif step.expect_template:
            self.check_template(home, step.expect_template)
        elif step.expect_calls is not None:
            calls = step.expect_calls
            named = [*(step.only or ()), *(n for call in calls for n in call.entity_id or ())]
            self.check_calls(home, named, not step.only, [c.action for c in calls if c.data])

    def check_entities(self, home: Home, entity_ids: Collection[str]) -> None:
        for what, supply, node, reach in self._doubts(home):
            if touched := sorted(reach.entities.intersection(entity_ids)):
                raise _unmet(touched[0], what, supply, node)

    def check_template(self, home: Home, text: str) -> None:
        node = self._engines.project.configuration.root.holding(text)
        node.keys = None
        if self._unknowns.reads_places(node):
            raise _unmet("the template", *_NO_PLACES, None)
        for attribute in self._unknowns.attributes.within(node):
            if attribute not in self._attributes:
                raise _unmet("the template", *attribute.doubt, None)
        self.check_entities(home, self._engines.project.graph.named_in(node))

    def check_calls(
        self, home: Home, named: list[str], is_whole: bool, with_data: Collection[str] | None
    ) -> None:
        """`with_data` are the actions whose data is looked at; None for all."""
        for what, supply, node, reach in self._doubts(home):
            data = reach.data if with_data is None else reach.data.intersection(with_data)
            if (
                data
                or (is_whole and reach.actions and not reach.is_remote)
                or any(matching([*reach.commanded, *reach.actions], name) for name in named)
            ):
                raise _unmet("the list of calls", what, supply, node)

    @property
    def _unknowns(self) -> Unknowns:
        return unknowns_of(self._engines, self._engines.project)

    def _doubts(self, home: Home) -> Iterator[Doubt]:
        unknowns = self._unknowns
        of_places = unknowns.parts or unknowns.entities
        of_attributes = unknowns.attributes.of_parts or unknowns.attributes.of_entities
        if not (home.guesses or unknowns.has_helpers or of_places or of_attributes):
            return
        routines = self._engines.project.routines
        ran = {(routines[position], path) for position, path in home.covered()}

        def reach() -> Reach:
            return Reach(unknowns, ran, self._supplied)

        for guess in home.guesses:
            node = None if guess["node"] is None else self._engines.node(guess["node"])
            yield guess["what"], guess["supply"], node, self._of_guess(guess, node, reach())
        yield from self._of_places(ran, reach)
        for name in home.unsettled() if unknowns.has_helpers else ():
            what = f"{name}, whose definition is not known"
            supply = f"give {name} a state, or define it in YAML"
            yield what, supply, None, self._of_helper(name, reach())
        yield from self._of_attributes(ran, reach)

    def _of_places(
        self, ran: set[tuple[Routine, str]], reach: Callable[[], Reach]
    ) -> Iterator[Doubt]:
        """A change that the home answers by name is seldom also meant to reach it by a place."""
        unknowns = self._unknowns
        is_by_name = all(self._is_heeded(name, ran) for name in self._changed)
        for routine, part in unknowns.parts:
            if self._has_mattered(routine, part, ran):
                effects = self._of_part(routine, part, reach())
                effects.is_remote = is_by_name and self._is_blind_trigger(part)
                yield *_NO_PLACES, part.node if part else routine.heading, effects
        for name, node in unknowns.entities.items():
            if name not in self._supplied:
                is_named = not self._changed.isdisjoint(unknowns.graph.upstream([name]))
                may_have_moved = is_named or (
                    bool(self._changed) and (self._has_waited or not unknowns.has_triggers(name))
                )
                effects = reach().of_entities([name], triggers=may_have_moved)
                effects.is_remote = is_by_name and not is_named
                yield *_NO_PLACES, node, effects

    def _is_heeded(self, entity_id: str, ran: set[tuple[Routine, str]]) -> bool:
        names = (entity_id, *self._unknowns.computed_from.get(entity_id, ()))
        return any(
            use.how == "triggers" or _has_run(use.routine, use.part, ran)
            for name in names
            for use in self._unknowns.graph.users(name, "reads", "triggers")
        )

    def _is_blind_trigger(self, part: Part | None) -> bool:
        """One that names nothing which the test has changed."""
        if not part or part.role != "trigger":
            return False
        graph = self._unknowns.graph
        return self._changed.isdisjoint(graph.upstream(graph.named_in(part.node)))

    def _of_attributes(
        self, ran: set[tuple[Routine, str]], reach: Callable[[], Reach]
    ) -> Iterator[Doubt]:
        reads = self._unknowns.attributes
        for attribute, routine, part in reads.of_parts:
            if attribute in self._attributes:
                continue
            if part and part.role == "trigger":
                has_mattered = self._may_have_moved(part.node)
            else:
                has_mattered = _has_run(routine, part, ran)
            if has_mattered:
                effects = reach()
                if isinstance(part, Command):
                    effects.data.add(part.name)
                    effects.of_parts(routine, [part], is_made=True)
                else:
                    effects.of_parts(routine, decided_by(routine, part))
                yield *attribute.doubt, part.node if part else routine.heading, effects
        for attribute, name, node in reads.of_entities:
            if attribute not in self._attributes and name not in self._supplied:
                effects = reach().of_entities([name], triggers=self._may_have_moved(node))
                yield *attribute.doubt, node, effects

    def _may_have_moved(self, node: Node) -> bool:
        """Whether the test has changed anything that its templates follow."""
        graph = self._unknowns.graph
        if self._has_waited and graph.reads(node, "time"):
            return True
        return not self._changed.isdisjoint(graph.upstream(graph.named_in(node)))

    def _of_guess(self, guess: Guess, node: Node | None, reach: Reach) -> Reach:
        for position in guess.get("routines", ()):
            routine = self._engines.project.routines[position]
            part = next((part for part in routine.walk() if part.node is node), None)
            reach.of_parts(routine, decided_by(routine, part))
        names = {n for glob in guess.get("entities", ()) for n in reach.matching(glob)}
        names.discard(guess.get("spared", ""))
        reach.commanded |= names
        return reach.of_entities(names)

    def _has_mattered(
        self, routine: Routine, part: Part | None, ran: set[tuple[Routine, str]]
    ) -> bool:
        if part and part.role == "trigger":  # it has not fired, and that is what is in doubt
            domain = part.node["domain"].text or domain_of(part.type)
            changed = self._changed - self._unknowns.invented
            return any(domain not in ENTITY_DOMAINS or domain_of(n) == domain for n in changed)
        if part and self._supplied.intersection(self._engines.project.graph.targets(part)):
            return False
        return _has_run(routine, part, ran)

    def _of_part(self, routine: Routine, part: Part | None, reach: Reach) -> Reach:
        if not isinstance(part, Command):
            return reach.of_parts(routine, decided_by(routine, part))
        if not self._unknowns.reads_places(
            part.node["target"], part.node["entity_id"], part.data["entity_id"]
        ):
            reach.data.add(part.name)
            return reach.of_parts(routine, [part], is_made=True)
        aimed = reach.matching(f"{domain_of(part.name)}.*".replace("homeassistant.", ""))
        reach.commanded.update(aimed)
        return reach.of_entities(aimed)

    def _of_helper(self, name: str, reach: Reach) -> Reach:
        """Its sources are not known. One is likely to be an entity that nothing else reads."""
        if self._unknowns.is_timed(name):
            reach.is_remote = self._has_waited
            return reach.of_entities([name], triggers=self._has_waited)
        graph = self._unknowns.graph
        members = {*graph.members(name), *graph.upstream([name])[1:]}
        may_have_moved = self._unknowns.follows_others(name) and any(
            changed in members or not (members or self._unknowns.is_read(changed))
            for changed in self._changed
        )
        return reach.of_entities([name], triggers=may_have_moved)


def _has_run(routine: Routine, part: Part | None, ran: set[tuple[Routine, str]]) -> bool:
    return (routine, part.path) in ran if part else any(r is routine for r, _ in ran)


def _unmet(subject: str, what: str, supply: str, node: Node | None) -> Unmet:
    place = f" ({node.location})" if node else ""
    return Unmet(f"not checked: {subject} hangs on {what}{place}\nfix: {supply}")
