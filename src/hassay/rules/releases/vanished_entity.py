"""An entity that the configuration makes on one Home Assistant release is missing on the other.

The release has usually dropped the syntax that defines it. Its release notes say what to write
instead.
"""

from hassay.rules.base import REPLAY, Rule

RULE = Rule("vanished-entity", tier=REPLAY, severity="warning")
