"""A reading that falls to 0 or leaps makes a template raise, or is missed by a trigger.

Power, rain and light really are 0 at times, so a template that divides by one must test it first.
A trigger with both `above:` and `below:` does not fire for a reading that steps over the range:
keep only the limit that matters.
"""

from hassay.rules.base import STRESS, Rule

RULE = Rule("value-jumps", tier=STRESS, severity="warning")
