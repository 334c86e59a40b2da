"""A response that is not taken, or one that is asked of an action which gives none.

Either ends the run with an error. A script gives a response only from a `stop` that has a
`response_variable`. Without one its caller gets an empty mapping, which is a warning.

Faulty:

```yaml
actions:
  - action: light.turn_on
    target: {entity_id: light.hall}
    response_variable: reply
```

Cured:

```yaml
actions:
  - action: light.turn_on
    target: {entity_id: light.hall}
```
"""

from collections.abc import Iterator

from hassay.ha.domains import ENTITY_DOMAINS, domain_of
from hassay.ha.facts import facts_for
from hassay.rules import Problem, Project, rule
from hassay.rules.model import Call, Routine, Stop
from hassay.source.nodes import Kind


@rule("response-mismatch", tier=2)
def check(project: Project) -> Iterator[Problem]:
    facts = facts_for(project.ha_version)
    scripts = {f"script.{r.key}": r for r in project.routines if r.domain == "script"}
    for routine in project.routines:
        for call in routine.find(Call):
            described = facts.action(call.name) if domain_of(call.name) in ENTITY_DOMAINS else None
            response, taken = described and described.response, call.node["response_variable"]
            if taken and response == "none":
                is_a_script = call.name == "script.turn_on"
                hint = "call the script by its own name" if is_a_script else "remove this"
                yield Problem(taken, f"{call.name} gives no response", hint)
            elif not taken and response == "only":
                message = f"{call.name} only gives a response, so it needs a response_variable"
                yield Problem(call.action, message, "add `response_variable:`")
            elif taken and call.name in scripts and _gives_none(scripts[call.name]):
                each = (project.references.analyse(n) for n in routine.body.walk() if n.is_template)
                if any(taken.text in analysis["variables"] for analysis in each):
                    yield Problem(
                        taken,
                        f"{call.name} gives no response, so {taken.text} is always empty",
                        "end the script with a `stop` that has a `response_variable`",
                        severity="warning",
                    )


def _gives_none(script: Routine) -> bool:
    is_whole = script.main.steps and all(n.kind is not Kind.BROKEN for n in script.body.walk())
    stops = (part for part in script.every_part() if isinstance(part, Stop))
    return bool(is_whole) and not any("response_variable" in stop.node for stop in stops)
