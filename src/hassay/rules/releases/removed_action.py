"""An action that the home calls, and that the new release no longer has.

The automation fails at that step. Where the release no longer lists the action but its code still
names it, the call may go on working for a while, and this is a warning.
"""

from hassay.rules.base import UPGRADE, Rule

RULE = Rule("removed-action", tier=UPGRADE)
