"""Two automations give one device opposite commands in answer to the same change.

Which one wins depends on the order in which they happen to run, and the device may flicker or
cycle. Give them conditions that cannot both hold, or merge them into one with `choose`.
"""

from hassay.rules.base import STRESS, Rule

RULE = Rule("automation-fight", tier=STRESS, severity="warning")
