"""The new version raises or logs an error on recorded history, and the old version does not.

The history holds what tests seldom do: devices that are unavailable, attributes that are
missing, values out of their usual range. Give the template a default, or guard the step.
"""

from hassay.rules.base import REPLAY, Rule

RULE = Rule("new-error", tier=REPLAY)
