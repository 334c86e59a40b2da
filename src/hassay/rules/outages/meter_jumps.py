"""A meter counts what was never used when its source drops out and comes back.

`float(0)` turns an outage into a reading of 0, so the return looks like the whole total being
used again, to a utility meter and to the energy dashboard alike. Give the template an
`availability` template, so that it is unavailable while its source is.
"""

from hassay.rules.base import STRESS, Rule

RULE = Rule("meter-jumps", tier=STRESS, severity="warning")
