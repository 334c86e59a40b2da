"""An automation, script or entity that is missing once Home Assistant has started.

Home Assistant leaves it unavailable or leaves it out, and carries on. Where an earlier tier
names the cause, only that finding is shown.
"""

from hassay.rules import Rule

RULE = Rule("failed-to-load", tier=4)
