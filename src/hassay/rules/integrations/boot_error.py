"""An error in the first ten minutes after Home Assistant starts.

An automation raised, or Home Assistant logged an error. The message is its own. An error that
may come from a stand-in's missing data is listed as skipped.
"""

from hassay.rules import Rule

RULE = Rule("boot-error", tier=4)
