"""An action that the pinned Home Assistant does not provide.

This covers the built-in domains, such as `light` and `timer`, and needs no snapshot. A custom
integration can add actions to those domains, so with no snapshot a name that resembles no
built-in one is only a warning.
"""

from hassay.rules import Rule

RULE = Rule("unregistered-action", tier=1)
