"""An attribute that the home reads, and that the new release no longer writes.

It reads as none, so a trigger on it never fires. A custom integration may keep it, so for the
entities of one this is a warning.
"""

from hassay.rules.base import UPGRADE, Rule

RULE = Rule("removed-attribute", tier=UPGRADE)
