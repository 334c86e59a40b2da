"""A custom integration that imports on the home's release and not on the new one.

Home Assistant starts without it, or without the platform that fails. The usual cause is a name
that the release removed. Update the integration first, or wait until its author has.

It is a warning where the name is used only inside a function, which may never run in this home,
and where the home has not set the integration up.
"""

from hassay.rules.base import UPGRADE, Rule

RULE = Rule("broken-integration", tier=UPGRADE)
