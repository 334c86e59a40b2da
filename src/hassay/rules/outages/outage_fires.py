"""An outage of a device brings a toggle, a press or a false alert, or turns something on.

A flat battery or a restarted hub takes an entity through `unavailable`. A state trigger with no
`from:` takes the return for a change, and a numeric or template trigger is armed afresh. Add
`from:` or `not_from: [unavailable, unknown]`, or a condition on `trigger.from_state.state`. Where
`float(0)` turns the outage into a reading, test `has_value()` first, or give the template entity
an `availability` template.

Ignoring the return also loses a real change that came in an outage, and a run whose `for:` was
under way. If the automation turns something off, trigger instead on a template entity that keeps
its last state through an outage.
"""

from hassay.rules.base import STRESS, Rule

RULE = Rule("outage-fires", tier=STRESS, severity="warning")
