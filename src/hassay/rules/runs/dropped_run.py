"""A trigger is ignored because the automation is still waiting in an earlier run.

The default mode is `single`. Use `restart` if the latest trigger should win, or `queued` or
`parallel` if each one counts. If dropping it is what you want, say so with
`max_exceeded: silent`.
"""

from hassay.rules.base import STRESS, Rule

RULE = Rule("dropped-run", tier=STRESS, severity="warning")
