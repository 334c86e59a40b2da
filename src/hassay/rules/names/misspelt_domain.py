"""An entity id whose domain is a slip for a real one.

Home Assistant accepts any word before the dot, so the trigger never fires, or the template reads
`unknown`. This needs no snapshot. With one, `unknown-entity` reports the id.

Faulty:

```yaml
conditions: "{{ states.lights | selectattr('state', 'eq', 'on') | list | count > 1 }}"
```

Cured:

```yaml
conditions: "{{ states.light | selectattr('state', 'eq', 'on') | list | count > 1 }}"
```
"""

from collections.abc import Iterator

from hassay.base.wording import nearest, slip_of
from hassay.ha.domains import ENTITY_DOMAINS, ENTITY_ID, domain_of
from hassay.ha.facts import facts_for
from hassay.rules import Problem, Project, rule


@rule("misspelt-domain", tier=3, severity="warning")
def check(project: Project) -> Iterator[Problem]:
    references, inventory = project.references, project.inventory
    named = [
        (node, name, name)
        for node, analysis in references.templates.items()
        for kind, name in analysis["reads"]
        if kind == "domain" and name
    ]
    if not inventory.knows_entities:
        ids = (r for r in references.of("entity") if r.certain and ENTITY_ID.fullmatch(r.name))
        named += [(r.node, domain_of(r.name), r.name) for r in ids]
    others = {*inventory.by_domain, *project.custom_integrations, *project.configuration.by_domain}
    for node, domain, name in named:
        if domain in ENTITY_DOMAINS or domain in others or node.secret:
            continue
        meant = slip_of(domain, ENTITY_DOMAINS) or _cut_or_padded(domain)
        if meant and not facts_for(project.ha_version).is_built_in(domain):
            hint = f"did you mean {meant}{name.removeprefix(domain)}?"
            yield Problem(
                node, f"there is no domain called {domain}", hint, subject=name, cause=name
            )


def _cut_or_padded(domain: str) -> str | None:
    """`input_bool` and `switches`. pyscript is an integration, and no slip for script."""
    alike = (known for known in ENTITY_DOMAINS if known[:4] == domain[:4])
    return nearest(domain, alike, cutoff=0.85)
