"""Configuration that the pinned Home Assistant rejects.

The message is Home Assistant's own. It would disable the automation or script, or leave the
entity or the whole integration out, and often only say so in its log.
"""

from hassay.rules import Rule

RULE = Rule("invalid-config", tier=1)
