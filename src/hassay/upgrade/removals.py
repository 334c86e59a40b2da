"""What the home uses, and only the old release has.

`check` believes a snapshot, which shows these things because it was taken on the old release.
"""

from collections.abc import Iterator

from hassay.base.wording import nearest
from hassay.diff.problems import Noticed
from hassay.ha.domains import ACTION_PER_KEY, ENTITY_DOMAINS, domain_of, names
from hassay.logic.parts import Watching
from hassay.logic.templates.template import read_template
from hassay.project.project import Project
from hassay.source.nodes import Node
from hassay.source.problems import Problem, Severity
from hassay.upgrade.release import Release
from hassay.upgrade.usage import Usage

_TARGETS = names("entity_id device_id area_id floor_id label_id")
_NOTES = "see the release notes for what takes its place"


class Removals:
    def __init__(self, project: Project, usage: Usage, old: Release, new: Release) -> None:
        self._project, self._usage, self._old, self._new = project, usage, old, new
        self._facts = old.facts, new.facts
        self._name = f"Home Assistant {new.version}"
        self.integrations = sorted(
            domain
            for domain in usage.places.keys() - project.custom_integrations
            if (old.has(domain) and not new.has(domain))
            or (old.has_working(domain) and not new.has_working(domain))
        )

    def __iter__(self) -> Noticed:
        for find in (self._of_integrations, self._of_platforms, self._of_actions, self._of_fields):
            yield from find()
        yield from self._of_yaml()
        yield from self._of_attributes()
        yield from self._of_states()

    def _of_integrations(self) -> Noticed:
        for domain in self.integrations:
            users, related = self._usage.consequences(domain)
            message = f"{self._name} no longer has the integration {domain}{users}"
            # It may have been out of action already.
            severity: Severity | None = None if self._old.has_working(domain) else "warning"
            for place in self._usage.places[domain]:
                problem = Problem(
                    place, message, _NOTES, severity, domain, related=related, cause=domain
                )
                yield "removed-integration", problem

    def _of_yaml(self) -> Noticed:
        """The engine starts no device's integration, so it would not see these issues raised."""
        for domain, node in self._usage.in_yaml():
            ends = self._new.yaml_deprecation(domain) if self._stays(domain) else None
            if ends is not None and self._old.yaml_deprecation(domain) is None:
                message = f"{self._name} deprecates setting up {domain} in YAML{_deadline(ends)}"
                hint = "upgrade first, so that the settings are imported; then follow the repair"
                yield "deprecated-use", Problem(node, message, hint, None, domain, cause=domain)

    def _of_platforms(self) -> Noticed:
        for reference in self._project.references.of("entity"):
            name, kind = reference.name, domain_of(reference.name)
            domain = self._usage.platform_of(name) or ""
            if self._stays(domain) and self._old.has_platform(
                domain, kind
            ) > self._new.has_platform(domain, kind):
                message = f"{name} will go: on {self._name}, {domain} makes no {kind} entities"
                yield (
                    "vanished-entity",
                    Problem(reference.node, message, _NOTES, None, name, cause=name),
                )

    def _of_actions(self) -> Noticed:
        for reference in self._project.references.of("action"):
            name, (domain, word) = reference.name, reference.name.partition(".")[::2]
            if not self._was_there(name):
                continue
            severity: Severity | None = None
            if self._new.fields(name) is not None:
                ends = self._new.deprecation(name)
                if ends is None or self._old.deprecation(name) is not None:
                    continue
                rule, message = "deprecated-use", f"deprecates the action {name}{_deadline(ends)}"
            elif domain not in ENTITY_DOMAINS and self._new.mentions(domain, word):
                rule, severity = "removed-action", "warning"
                message = f"no longer lists the action {name}, so it may be gone"
            else:
                rule, message = "removed-action", f"no longer has the action {name}"
            message = f"{self._name} {message}"
            yield rule, Problem(reference.node, message, _NOTES, severity, name, cause=name)

    def _was_there(self, action: str) -> bool:
        domain, _, word = action.partition(".")
        if domain in ACTION_PER_KEY or not self._stays(domain) or self._old.fields(action) is None:
            return False
        services = self._project.snapshot.services if self._project.snapshot else None
        if services and domain in services:
            return word in services[domain]
        # Descriptions outlive their actions. The engine runs these domains, and knows better.
        return domain not in ENTITY_DOMAINS or self._new.fields(action) is not None

    def _of_fields(self) -> Noticed:
        for call in self._project.calls:
            domain = domain_of(call.name)
            if domain in ENTITY_DOMAINS or not self._stays(domain):  # `check` judges the first
                continue
            had, has = self._old.fields(call.name), self._new.fields(call.name)
            for key in sorted(had - has - _TARGETS) if had and has is not None else ():
                if key not in call.data:
                    continue
                is_kept = self._new.mentions(domain, key)
                words = "no longer lists" if is_kept else "removed"
                message = f"{self._name} {words} the field {key} of {call.name}"
                meant = nearest(key, (has or set()) - (had or set()))
                hint = f"use {meant}" if meant else _NOTES
                yield (
                    "removed-field",
                    Problem(call.data.key(key), message, hint, "warning" if is_kept else None, key),
                )

    def _of_attributes(self) -> Noticed:
        before, after = self._facts
        for node, entity_id, name, others in self._attributes_read():
            domain = domain_of(entity_id)
            month = after.removed_attributes(domain).get(name)
            if (
                not month
                or name in before.removed_attributes(domain)
                or self._is_own(entity_id, name)
            ):
                continue
            meant = nearest(name.replace("mireds", "color_temp"), after.attributes(domain), 0.72)
            if meant in others:  # it reads both, to serve old and new releases
                continue
            platform = self._usage.platform_of(entity_id)
            severity: Severity | None = (
                "warning" if platform and not self._stays(platform) else None
            )
            message = f"Home Assistant {month} removed the attribute {name} of {entity_id}"
            hint = f"use {meant}, in its own unit" if meant else _NOTES
            yield "removed-attribute", Problem(node, message, hint, severity, name, cause=message)

    def _attributes_read(self) -> Iterator[tuple[Node, str, str, set[str]]]:
        """Where, of which entity, which, and what else is read there."""
        project = self._project
        templates = {node: read_template(node.text) for node in project.references.templates}
        for part in (part for routine in project.routines for part in routine.walk()):
            templates |= part.templates  # which know what their variables hold
            if isinstance(part, Watching) and part.attribute:
                for entity in part.target.entities:
                    yield part.option("attribute"), entity.text, part.attribute, set()
        for node, template in templates.items():
            reads = [read for read in template.reads if read.kind == "attribute" and read.name]
            every = {read.attribute for read in reads}
            yield from ((node, read.name, read.attribute, every) for read in reads)
        for card in (node for top in project.dashboards for node in top.walk()):
            if card["entity"].text and card["attribute"].text:
                yield card["attribute"], card["entity"].text, card["attribute"].text, set()

    def _is_own(self, entity_id: str, attribute: str) -> bool:
        definition = self._project.inventory.defined.get(entity_id)
        return definition is not None and attribute in definition.node["attributes"]

    def _of_states(self) -> Noticed:
        before, after = self._facts
        for use in self._project.references.states:
            for entity_id in use.entities:
                domain = domain_of(entity_id)
                month = after.removed_states(domain).get(use.state)
                if month and use.state not in before.removed_states(domain):
                    platform = self._usage.platform_of(entity_id) or ""
                    seen = self._project.inventory.states.get(entity_id)
                    # Most integrations stop giving a state long before it is removed.
                    is_seen = seen is not None and seen["state"] == use.state
                    is_given = is_seen or self._old.gives_state(platform, use.state)
                    message = f"Home Assistant {month} removed the state {use.state} of {entity_id}"
                    severity: Severity | None = (
                        None if is_given and self._stays(platform) else "warning"
                    )
                    yield (
                        "removed-state",
                        Problem(use.node, message, _NOTES, severity, use.state, cause=message),
                    )

    def _stays(self, domain: str) -> bool:
        """Built into both releases, and not replaced by a custom integration."""
        is_built_in = self._old.has(domain) and self._new.has_working(domain)
        return is_built_in and domain not in self._project.custom_integrations


def _deadline(ends: str) -> str:
    return f"; it stops working in {ends}" if ends else ""
