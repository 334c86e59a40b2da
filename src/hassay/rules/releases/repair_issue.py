"""A repair issue that the configuration raises.

These appear under Settings, Repairs. Most announce that something stops working in a later
release.
"""

from hassay.rules import Rule

RULE = Rule("repair-issue", tier=4, severity="warning")
