"""An automation acts when a device drops out and comes back unchanged.

A flat battery or a restarted hub takes an entity through `unavailable`. A state trigger with no
`from:` takes the return for a change, and a numeric or template trigger is armed afresh. Add
`from:` or `not_from: [unavailable, unknown]`, or a condition on `trigger.from_state.state`. Where
a template in between turns the outage into a 0 or an `off`, give it an `availability` template.

With a `for:`, ignoring the return would lose the run whenever an outage falls within the wait.
Trigger instead on a template entity that keeps its last state through an outage.
"""

from hassay.rules.base import STRESS, Rule

RULE = Rule("outage-fires", tier=STRESS, severity="warning")
