"""A template raises while a device that it reads is unavailable.

The automation stops at that step, or the entity logs an error at each update. Give the entity an
`availability` template, guard the automation with `has_value()`, or give the filter a default.
"""

from hassay.rules.base import STRESS, Rule

RULE = Rule("outage-raises", tier=STRESS, severity="warning")
