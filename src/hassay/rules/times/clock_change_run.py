"""A nightly run is skipped when the clocks go forward, or doubled when they go back.

The tier 2 rule `clock-change` reads literal times. This one runs both nights, so it also finds
times that come from a helper, a pattern or a template. Choose a time outside the hour of the
change.
"""

from hassay.rules.base import STRESS, Rule

RULE = Rule("clock-change-run", tier=STRESS, severity="warning")
