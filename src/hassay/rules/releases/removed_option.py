"""An option or platform that this Home Assistant version no longer has.

Home Assistant starts, logs a line and carries on without it, so an entity or a connection
quietly disappears. The release notes of the integration say where the setting went.
"""

from hassay.rules import Rule

RULE = Rule("removed-option", tier=1)
