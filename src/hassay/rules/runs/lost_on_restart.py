"""A restart during a `for:`, delay or wait leaves something on, open, unlocked or cold.

Home Assistant keeps none of these across a restart, nor across a reload that follows an edit to
the automation. A timer is lost too, unless it has `restore: true`. Start such a timer and close on
`timer.finished`, give the closing action a time or sun trigger of its own, or check again on a
`homeassistant` start trigger.
"""

from hassay.rules.base import STRESS, Rule

RULE = Rule("lost-on-restart", tier=STRESS, severity="warning")
