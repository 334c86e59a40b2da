"""An entity that will not exist.

Home Assistant accepts any well-formed id: the trigger never fires, or the action does nothing.
What exists is what the configuration defines, what the snapshot holds from elsewhere, and the
allowlist. An id is an error where only an id can stand, such as `entity_id` or `states(...)`,
and a warning where a string merely looks like one, such as a variable's value.
"""

from collections.abc import Iterator

from hassay.base.wording import count, some
from hassay.ha.domains import domain_of
from hassay.rules import Problem, Project, Skip, rule
from hassay.rules.existence import missing_entity
from hassay.rules.unread import UNREAD, may_be_unloaded


@rule("unknown-entity", tier=3)
def check(project: Project) -> Iterator[Problem | Skip]:
    inventory = project.inventory
    references = project.references.of("entity")
    for reference in references:
        yield from missing_entity(project, reference)
    provable = (
        r.name for r in references if inventory.knows_entities or domain_of(r.name) == "script"
    )
    absent = {name for name in provable if not inventory.exists(name)}
    if hidden := sorted(name for name in absent if may_be_unloaded(project, name)):
        yield Skip(some(hidden), UNREAD)
    names = {reference.name for reference in references if reference.certain}
    if not inventory.knows_entities:
        unproven = [n for n in names if not inventory.exists(n) and domain_of(n) != "script"]
        entities = count(len(unproven), "entity", "entities")
        unchecked = f"{entities} from outside the configuration" if unproven else "other names"
        yield Skip("tier 3", f"no snapshot, so {unchecked} went unchecked")
    elif not inventory.registry and (ids := [name for name in names if "." not in name]):
        yield Skip(count(len(ids), "registry id"), "no snapshot.json with an entity registry")
