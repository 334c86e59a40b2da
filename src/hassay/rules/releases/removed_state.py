"""A state that the home waits for or tests, and that the new release no longer has.

The trigger never fires, or the condition never holds. It is an error for an entity of a built-in
integration that still gives the state on the home's release. For any other it is a warning.
"""

from hassay.rules.base import UPGRADE, Rule

RULE = Rule("removed-state", tier=UPGRADE)
