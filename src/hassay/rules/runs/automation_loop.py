"""One trigger sets off runs that never end.

An automation triggers itself, two trigger each other, or a `repeat` never finishes. Narrow the
trigger with `to:`, or add a condition that is false once the work is done.
"""

from hassay.rules.base import STRESS, Rule

RULE = Rule("automation-loop", tier=STRESS)
