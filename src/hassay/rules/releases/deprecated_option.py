"""Something that Home Assistant accepts with a warning.

It works today. Most such warnings are for options that a later release removes.
"""

from hassay.rules import Rule

RULE = Rule("deprecated-option", tier=1, severity="warning")
