"""An action, a YAML set-up, or a name in a custom integration, that the new release deprecates.

It still works there. The finding names the release that removes it, if Home Assistant says which.
"""

from hassay.rules.base import UPGRADE, Rule

RULE = Rule("deprecated-use", tier=UPGRADE, severity="warning")
