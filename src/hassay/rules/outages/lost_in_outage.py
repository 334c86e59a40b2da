"""An outage during a long `for:` leaves something on, open or unlocked.

The outage ends the wait, and a trigger with `from:` or `not_from:` does not start it again on the
return. Where the automation only turns something off, closes or locks it, take those off.
"""

from hassay.rules.base import STRESS, Rule

RULE = Rule("lost-in-outage", tier=STRESS, severity="warning")
