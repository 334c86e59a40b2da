"""Who reads, writes and calls what, with places and groups resolved to their entities."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, Literal, NamedTuple, Protocol

from hassay.ha.domains import ENTITY_DOMAINS, domain_of
from hassay.logic import literals
from hassay.logic.literals import PLACES, WrittenTarget
from hassay.logic.parts import Part
from hassay.logic.places import PlaceIndex
from hassay.logic.routines import Routine
from hassay.logic.steps import Call, Command
from hassay.logic.templates import Analysis, read_template
from hassay.logic.templates.analysis import ids_in
from hassay.source.nodes import Node

How = Literal["triggers", "reads", "writes", "calls"]


class Defined(Protocol):
    """An entity that the configuration makes."""

    @property
    def node(self) -> Node: ...
    @property
    def heading(self) -> Node: ...
    @property
    def platform(self) -> str: ...


class EntityUse(NamedTuple):
    """A routine `triggers` on an entity, `reads` it, `writes` it, or `calls` a script."""

    routine: Routine
    how: How
    entity: str
    part: Part | None  # None in the routine's own variables, and in its entities' templates


class DependencyGraph:
    def __init__(
        self,
        routines: list[Routine],
        defined: Mapping[str, Defined],
        entities: Collection[str],
        snapshot: Mapping[str, Any],
        macros: Mapping[str, Node],
        analyse: Callable[[Node], Analysis],
    ) -> None:
        """`entities` are those that exist. No other is ever given."""
        self.routines = routines
        self.defined = defined
        self.analyse = analyse
        self.places = PlaceIndex(snapshot)
        self._entities = entities
        self._macros = macros
        self._by_registry_id = {
            entry["id"]: entry["entity_id"]
            for entry in snapshot.get("entities") or ()
            if "id" in entry
        }
        self._attributes = {
            state["entity_id"]: state.get("attributes", {}) for state in snapshot.get("states", ())
        }
        self._entity_by_heading = {definition.heading: name for name, definition in defined.items()}
        self._named: dict[Node, list[str]] = {}
        self._uses: dict[Routine, list[EntityUse]] = {}

    def exists(self, entity_id: str) -> bool:
        return entity_id in self._entities

    def entity_of(self, routine: Routine) -> str | None:
        return self._entity_by_heading.get(routine.heading)

    def existing(self, names: Iterable[str | None]) -> list[str]:
        """Entity ids, with each id in the registry turned into its entity's."""
        found = (self._by_registry_id.get(name, name) for name in names if name)
        return list(filter(self.exists, dict.fromkeys(found)))

    def members(self, entity_id: str) -> list[str]:
        """Those of a group, of any domain, and of the groups within it."""
        found = [entity_id]
        for name in found:
            found += [member for member in self._own_members(name) if member not in found]
        return found[1:]

    def targets(self, part: Part) -> list[str]:
        """The entities that a part is aimed at, by id or by place. A group stands for itself."""
        command = domain_of(part.name) if isinstance(part, Command) else ""
        domain = command or (domain_of(part.type) if "." in part.type else "")
        is_narrowed = domain in (ENTITY_DOMAINS if command else ENTITY_DOMAINS - {"sun", "zone"})
        left_out = self._resolved(part.target.excluded, "", True) if part.target.excluded else []
        found = self._resolved(part.target, domain if is_narrowed else "", False)
        return [name for name in found if name not in left_out]

    def affected(self, command: Part) -> list[str]:
        """Its targets, and the members of those that are groups or scenes."""
        targets = self.targets(command)
        scenes = (
            self.defined[n].node for n in targets if n in self.defined and domain_of(n) == "scene"
        )
        placed = [name for scene in scenes for name in self.named_in(scene)]
        return self.existing(m for name in (*targets, *placed) for m in (name, *self.members(name)))

    def uses(self, routine: Routine) -> list[EntityUse]:
        if routine not in self._uses:
            self._uses[routine] = list(dict.fromkeys(self._find_uses(routine)))
        return self._uses[routine]

    def users(self, entity_id: str, *how: How) -> list[EntityUse]:
        """Every use of an entity, or those of some kinds."""
        return [use for use in self._by_entity.get(entity_id, ()) if not how or use.how in how]

    def scripts_called_by(self, routine: Routine) -> list[Routine]:
        """Directly, or through other scripts."""
        found = [routine]
        for caller in found:
            called = (self._scripts.get(u.entity) for u in self.uses(caller) if u.how == "calls")
            found += [script for script in dict.fromkeys(called) if script and script not in found]
        return found[1:]

    def named_in(self, top: Node) -> list[str]:
        """Every entity that anything below a node may concern, in whatever way."""
        if top not in self._named:
            self._named[top] = self.existing(n for node in top.walk() for n in self._named_by(node))
        return self._named[top]

    def words_in(self, top: Node) -> set[str]:
        """The texts below a node, and the attributes that its templates name."""
        words: set[str] = set()
        for node in top.walk():
            files = self._files(node) if node.is_template else ()
            words.update(
                [w for file in files for w in read_template(file.text).words] or [node.text]
            )
        return words

    def reads(self, top: Node, *kinds: str) -> bool:
        """Whether a template below a node, or a macro that it imports, has such a Read."""
        analyses = (a for node in top.walk() if node.is_template for a in self._with_imports(node))
        return any(kind in kinds for analysis in analyses for kind, _ in analysis["reads"])

    def reads_unnamed(self, top: Node) -> bool:
        """Whether a template below a node reads an entity that only a run can tell."""
        analyses = (a for node in top.walk() if node.is_template for a in self._with_imports(node))
        reads = (read for analysis in analyses for read in analysis["reads"])
        return any(kind not in ("time", "attribute") and not name for kind, name in reads)

    def upstream(self, entity_ids: Iterable[str]) -> list[str]:
        """These entities, then all that they are computed from or, as scripts, make use of."""
        found = dict.fromkeys(entity_ids)
        pending = list(found)
        for name in pending:
            if self.is_computed(name) and name in self.defined and domain_of(name) != "automation":
                node = self.defined[name].node
                named = [*self.named_in(node), *self._shared_by.get(node, ())]
                pending += [other for other in named if other not in found]
                found |= dict.fromkeys(named)
        return list(found)

    def is_computed(self, entity_id: str) -> bool:
        return entity_id in self.defined

    def _resolved(self, target: WrittenTarget, domain: str, every: bool) -> list[str]:
        placed = [
            name
            for kind, places in target.places.items()
            for place in places
            for name in self.places.targeted(kind, place.text, every)
        ]
        placed += sorted(self._entities) if target.is_all and domain else []
        suited = (name for name in placed if not domain or domain_of(name) == domain)
        return self.existing([*(name.text for name in target.entities), *suited])

    def _own_members(self, entity_id: str) -> list[str]:
        definition = self.defined.get(entity_id)
        if definition is None:
            listed = self._attributes.get(entity_id, {}).get("entity_id")
            is_group = isinstance(listed, list) and domain_of(entity_id) != "scene"
            return self.existing(map(str, listed)) if is_group else []
        holder = definition.node["entities"] or definition.node["options"]["entities"]
        holder = holder or definition.node
        nodes = holder.as_list() if definition.platform == "group" else []
        return self.existing(name for node in nodes for name in literals.entity_ids(node))

    def _find_uses(self, routine: Routine) -> Iterator[EntityUse]:
        for part in routine.walk():
            how: How = "triggers" if part.role == "trigger" else "reads"
            named = [name for node in part.own_nodes() for name in self._named_by(node)]
            if isinstance(part, Command):
                scripts = self._scripts_of(part)
                yield from (EntityUse(routine, "calls", name, part) for name in scripts)
                written = [name for name in self.affected(part) if name not in scripts]
                yield from (EntityUse(routine, "writes", name, part) for name in written)
                named = []
            for template in part.templates.values():
                named += [read.name for read in template.reads if read.kind == "entity"]
            for node in part.templates:
                named += self._looked_up(node)
            yield from (EntityUse(routine, how, name, part) for name in self.existing(named))
        inner = {node for part in routine.parts for node in part.node.walk()}
        rest = (node for node in routine.body.walk() if node.is_template and node not in inner)
        read = self.existing(name for node in rest for name in self._named_by(node))
        yield from (EntityUse(routine, "reads", name, None) for name in read)

    def _scripts_of(self, command: Command) -> list[str]:
        if not isinstance(command, Call):
            return []
        by_key = self._script_entities.get(command.name)
        return self.existing([by_key] if by_key else command.scripts)

    def _named_by(self, node: Node) -> Iterator[str]:
        if node.is_template:
            yield from self._looked_up(node)
            named = [name for analysis in self._with_imports(node) for name in analysis["mentions"]]
        else:
            texts = (node.text, *(key for key, _ in node.items() if isinstance(key, str)))
            named = [name for text in texts for name in ids_in(text)]
        yield from (self._script_entities.get(name, name) for name in named)
        is_of_a_device = "domain" in node and "type" in node  # then it names its own entity
        if not is_of_a_device and any(f"{kind}_id" in node for kind in PLACES):
            yield from self._resolved(literals.target([], [node]), "", False)

    def _looked_up(self, template: Node) -> Iterator[str]:
        for analysis in self._with_imports(template):
            for kind, name in analysis["reads"]:
                if kind in PLACES:
                    yield from self.places.listed(kind, name)
                elif kind in ("entity", "members"):
                    yield from [name] if kind == "entity" else self.members(name)

    def _with_imports(self, template: Node) -> list[Analysis]:
        return list(map(self.analyse, self._files(template)))

    def _files(self, template: Node) -> list[Node]:
        """It, and the macro files that it imports at any remove."""
        files = [template]
        for node in files:
            imported = (self._macros.get(name) for name, _ in self.analyse(node)["imports"])
            files += [file for file in dict.fromkeys(imported) if file and file not in files]
        return files

    @cached_property
    def _scripts(self) -> dict[str, Routine]:
        scripts = (routine for routine in self.routines if routine.domain == "script")
        return {name: script for script in scripts if (name := self.entity_of(script))}

    @cached_property
    def _script_entities(self) -> dict[str, str]:
        """By the action that runs each, which stays the same when the entity is renamed."""
        return {f"script.{script.key}": name for name, script in self._scripts.items()}

    @cached_property
    def _by_entity(self) -> dict[str, list[EntityUse]]:
        found = defaultdict(list)
        for use in (use for routine in self.routines for use in self.uses(routine)):
            found[use.entity].append(use)
        return found

    @cached_property
    def _shared_by(self) -> dict[Node, list[str]]:
        """A template block's triggers, variables and actions feed each of its entities."""
        shared: dict[Node, list[str]] = defaultdict(list)
        for routine in self.routines:
            if routine.domain == "template":
                own = [part.node for part in (*routine.all_triggers, *routine.main.parts)]
                named = [
                    n for node in (*own, routine.body["variables"]) for n in self.named_in(node)
                ]
                for entries in routine.body.children():
                    for entry in entries.as_list():
                        shared[entry] += named
        return shared
