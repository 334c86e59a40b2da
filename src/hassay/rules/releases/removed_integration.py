"""An integration that the home uses, and that the new release no longer has.

Its entities become unavailable and its actions go, whether it was set up in YAML or in the UI.
Some are left in place, disabled or only to raise a repair issue, and count as removed too.
"""

from hassay.rules.base import UPGRADE, Rule

RULE = Rule("removed-integration", tier=UPGRADE)
